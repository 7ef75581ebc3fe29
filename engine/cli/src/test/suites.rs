//! Runs each project, or the paths, as a suite.

use std::path::PathBuf;

use clap::Args;
use tenon_fleet::testing::{Mode, Selection, Suite, TestResult};
use tenon_fleet::{Fleet, LoadError, Validation};
use tenon_pipeline::steps::CoveredBranch;
use tenon_server::RemoteFunctions;
use tenon_value::{Diagnostic, Severity};

use super::targets::Target;
use crate::inputs::{Inputs, Verb};
use crate::progress;
use crate::report::{Reporter, inert};

/// The flags that say which tests run.
#[derive(Args)]
pub struct Suites {
    /// Run only the tests whose name holds this text, or any of several.
    #[arg(short, long, value_name = "TEXT")]
    filter: Vec<String>,

    /// The folder of snapshots, in place of the project's. Paths with no project need one.
    #[arg(long, value_name = "DIR")]
    pub(super) snapshots: Option<PathBuf>,

    /// Test files, or a folder of them, besides the project's.
    #[arg(long, value_name = "PATH")]
    pub(super) tests: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) inputs: Inputs,
}

/// What came of one project, or of the paths.
#[derive(Default)]
pub struct Run {
    /// The project's folder; empty if it is the working directory, or there is none.
    pub project: String,
    /// What is wrong with its files, apart from any test.
    pub errors: Vec<Diagnostic>,
    pub results: Vec<TestResult>,
    /// How many tests were not selected.
    pub left_out: usize,
    /// The branches of its templates, if they were counted.
    pub branches: Vec<CoveredBranch>,
}

impl Suites {
    /// Runs the tests, and reports their errors. What differs from the snapshots is for the caller to show.
    pub fn run(&self, mode: Mode, covers: bool, reporter: &mut Reporter) -> Result<Vec<Run>, LoadError> {
        let targets = self.targets()?;
        let runs =
            targets.iter().map(|target| self.run_one(target, mode, covers, targets.len() == 1, reporter));
        let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
        if let Some(error) = self.nothing_ran(&runs) {
            reporter.report(&error);
            runs[0].errors.push(error);
        }
        Ok(runs)
    }

    fn run_one(
        &self,
        target: &Target,
        mode: Mode,
        covers: bool,
        is_alone: bool,
        reporter: &mut Reporter,
    ) -> Result<Run, LoadError> {
        let (mut run, mut said) = (Run { project: target.project.clone(), ..Run::default() }, Vec::new());
        match self.load_and_run(target, mode, covers, is_alone, &mut run, &mut said) {
            Err(LoadError::Invalid(errors)) => said.extend(errors.into_iter().map(as_no_tests)),
            other => other?,
        }
        said.iter().for_each(|each| reporter.report(each));
        run.errors.extend(said.into_iter().filter(|each| each.severity == Severity::Error));
        for result in &run.results {
            for each in result.warnings.iter().chain(&result.errors) {
                reporter.report_for(&inert(&result.name), disarmed(each.clone()));
            }
        }
        Ok(run)
    }

    fn load_and_run(
        &self,
        target: &Target,
        mode: Mode,
        covers: bool,
        is_alone: bool,
        run: &mut Run,
        said: &mut Vec<Diagnostic>,
    ) -> Result<(), LoadError> {
        let mut sources = self.inputs.sources_at(&target.paths, Validation::Strict, Verb::Check)?;
        sources.reach.converge = true;
        sources.tests.extend_from_slice(&self.tests);
        let mut selection = Selection::default();
        // A test file may name any claim, so the whole fleet is loaded.
        (selection.names, selection.paths, selection.shard) =
            (self.filter.clone(), target.only.clone(), sources.shard.take());
        let fleet = Fleet::load_to_check(&sources, Box::new(RemoteFunctions::default()), said)?;
        let suite = Suite::new(&fleet, &target.layout, &selection, said)?;
        said.retain(|each| each.severity == Severity::Error || !fleet.allows(each));
        let count = is_alone.then(|| progress::counter(suite.selected(), "Testing")).flatten();
        if covers {
            fleet.cover();
        }
        run.results = suite.run(self.inputs.timeout, mode, || count.iter().for_each(|count| count()));
        progress::finish();
        run.left_out = suite.left_out();
        for branches in if covers { fleet.branches() } else { Vec::new() } {
            branches.map_or_else(|error| said.push(error), |branches| run.branches.extend(branches));
        }
        said.extend(fleet.closing_notes().filter(|note| note.severity == Severity::Error));
        Ok(())
    }

    /// A shard may be empty, if the fleet is not.
    fn nothing_ran(&self, runs: &[Run]) -> Option<Diagnostic> {
        let left_out: usize = runs.iter().map(|run| run.left_out).sum();
        let is_empty = |run: &Run| run.results.is_empty() && run.errors.is_empty();
        if let Some(run) = runs.iter().find(|run| is_empty(run) && run.left_out == 0) {
            let place = if run.project.is_empty() { String::new() } else { format!(" in `{}`", run.project) };
            return Some(no_tests(&place));
        }
        let is_only_sharded = self.inputs.is_sharded() && self.filter.is_empty();
        (runs.iter().all(is_empty) && !is_only_sharded).then(|| {
            Diagnostic::error("no-tests", format!("no test is selected, of {left_out}"))
                .help("a filter is a part of `KIND NAMESPACE/NAME` or `FILE: NAME`, and a path holds claims or tests")
        })
    }
}

/// A template may have put a claim's text in its message.
fn disarmed(mut diagnostic: Diagnostic) -> Diagnostic {
    let details = &mut *diagnostic;
    details.notes.iter_mut().chain([&mut details.message]).for_each(|text| *text = inert(text.trim_end()));
    diagnostic
}

fn no_tests(place: &str) -> Diagnostic {
    Diagnostic::error("no-tests", format!("no test was found{place}")).help("add a claim or a test file")
}

fn as_no_tests(error: Diagnostic) -> Diagnostic {
    if error.code == "nothing-to-check" { no_tests(", nor any XRD or Composition") } else { error }
}
