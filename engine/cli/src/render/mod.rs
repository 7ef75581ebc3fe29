mod documents;
mod flags;
mod output;

use std::ops::ControlFlow;

use tenon_fleet::{Fleet, Outcome};
use tenon_server::RemoteFunctions;
use tenon_value::{Diagnostic, Severity};

pub use flags::RenderCommand;

use crate::Status;
use crate::inputs::Verb;
use crate::report::Reporter;
use output::Output;

/// What one claim or XR adds to the output.
struct Prepared {
    claim: String,
    documents: Vec<String>,
    diagnostics: Vec<Diagnostic>,
    used_clock: bool,
    used_randomness: bool,
}

impl RenderCommand {
    pub fn run(&self) -> Status {
        let (mut reporter, mut diagnostics) = (Reporter::default(), Vec::new());
        if let Some(flags) = self.unneeded_flags() {
            reporter.note(&format!(
                "ignoring {flags}: tenon runs functions itself, without Docker or Crossplane's binary"
            ));
        }
        let fleet = self.inputs.sources(self.validate.into(), Verb::Render).and_then(|mut sources| {
            sources.reach.converge = self.converge;
            Fleet::load(&sources, Box::new(RemoteFunctions::default()), &mut diagnostics)
        });
        if let Ok(fleet) = &fleet {
            diagnostics.retain(|each| each.severity == Severity::Error || !fleet.allows(each));
        }
        diagnostics.iter().for_each(|diagnostic| reporter.report(diagnostic));
        match fleet {
            Ok(fleet) => self.render(&fleet, reporter),
            Err(error) => reporter.abort(error),
        }
    }

    fn render(&self, fleet: &Fleet, mut reporter: Reporter) -> Status {
        let mut output = Output::new(self.output);
        let (mut used_clock, mut used_randomness) = (false, false);
        let consume = |prepared: Prepared| {
            prepared
                .diagnostics
                .into_iter()
                .for_each(|diagnostic| reporter.report_for(&prepared.claim, diagnostic));
            used_clock |= prepared.used_clock;
            used_randomness |= prepared.used_randomness;
            output.write(&prepared.documents).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        };
        let written =
            fleet.render(self.inputs.timeout, |outcome| self.prepare(fleet, outcome), consume).break_value();
        let written = written.map_or_else(|| output.finish(), Err);
        fleet.unchecked_kinds().iter().for_each(|note| reporter.report(note));
        if used_randomness {
            reporter.note("random values are seeded so that the output repeats: they are not secret, and a cluster's will differ");
        }
        if used_clock {
            reporter.note("the clock is fixed at 2026-01-01T00:00:00Z so that the output repeats");
        }
        reporter.finish(written)
    }

    fn prepare(&self, fleet: &Fleet, outcome: Outcome<'_>) -> Prepared {
        let mut prepared = Prepared {
            claim: outcome.subject(),
            documents: Vec::new(),
            diagnostics: outcome.warnings,
            used_clock: false,
            used_randomness: false,
        };
        match outcome.result {
            Ok(mut rendered) => {
                prepared.diagnostics.extend(rendered.report.drain(..).filter(|note| !fleet.allows(note)));
                (prepared.used_clock, prepared.used_randomness) =
                    (rendered.reconciled.used_clock, rendered.reconciled.used_randomness);
                prepared.documents = documents::of(rendered, &self.include)
                    .map(|document| self.output.encode(&document.into()))
                    .collect();
            }
            Err(error) => prepared.diagnostics.push(error),
        }
        prepared
    }
}
