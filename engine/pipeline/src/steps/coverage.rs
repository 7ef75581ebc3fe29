//! Which branches of their templates steps have taken, over any number of calls on any threads.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use tenon_template::safe::{Arm, Branch};
use tenon_template::{Decisions, Program, Span};
use tenon_value::{Diagnostic, Location, Origin, Path};

use super::template::Plan;
use super::{Builtin, written_templates};
use crate::{PipelineStep, TemplateFiles};

/// Counts the ways that conditions go. [`Builtins::cover`](super::Builtins::cover) starts one.
#[derive(Debug, Default)]
pub struct Coverage(Mutex<HashMap<String, Tally>>);

/// What one step has done.
#[derive(Clone, Debug, Default)]
struct Tally {
    calls: u64,
    ways: HashMap<(Span, bool), u64>,
}

/// One way that a template can go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CoveredBranch {
    /// The condition, or what is looped over, where its author wrote it.
    pub location: Location,
    /// The way. With none, this is a step that has no branches, and is covered by being run.
    pub arm: Option<Arm>,
    /// How often it was taken.
    pub taken: u64,
    /// How often the condition was evaluated.
    pub reached: u64,
}

impl Coverage {
    /// Counts one call of the step whose input was written at `origin`.
    pub(super) fn record(&self, origin: Option<&Origin>, decisions: &Decisions) {
        let Some(step) = origin.map(identity) else { return };
        let mut steps = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let tally = steps.entry(step).or_default();
        tally.calls += 1;
        decisions.ways().for_each(|way| *tally.ways.entry(way).or_default() += 1);
    }

    /// Every branch of a step, whether or not it has run. A step with no templates of its own has none.
    pub fn of_step(
        &self,
        step: &PipelineStep,
        builtin: Builtin,
        files: &dyn TemplateFiles,
    ) -> Result<Vec<CoveredBranch>, Diagnostic> {
        let origin = step.origin.child(&Path::of(&["input"]));
        let branches = match builtin {
            Builtin::ByRequest => match &step.input {
                Some(input) => Some(Builtin::by_input(input).unwrap_or(Builtin::GoTemplate)),
                None => files.default_folder().map(|_| Builtin::GoTemplate),
            },
            known => Some(known),
        };
        let branches = match branches {
            Some(Builtin::Template) => Some(of_template(step, files, &origin)?),
            Some(Builtin::GoTemplate) => of_go_template(step, files, &origin)?,
            _ => None,
        };
        let Some(branches) = branches else { return Ok(Vec::new()) };
        let steps = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Tally { calls, ways } = steps.get(&identity(&origin)).cloned().unwrap_or_default();
        if branches.is_empty() {
            let location = step.origin.field(&["step"]);
            return Ok(vec![CoveredBranch { location, arm: None, taken: calls, reached: calls }]);
        }
        let covered = |(Branch { condition, arm }, location): Located| {
            let count = |ran: bool| ways.get(&(condition, ran)).copied().unwrap_or_default();
            let (taken, reached) = (count(matches!(arm, Arm::Then | Arm::Body)), count(true) + count(false));
            Some(CoveredBranch { location: location?, arm: Some(arm), taken, reached })
        };
        Ok(branches.into_iter().filter_map(covered).collect())
    }
}

type Located = (Branch, Option<Location>);

/// Compiled templates are shared by steps with the same text, so a step is known by its place.
fn identity(origin: &Origin) -> String {
    origin.field(&[]).to_string()
}

fn of_template(
    step: &PipelineStep,
    files: &dyn TemplateFiles,
    origin: &Origin,
) -> Result<Vec<Located>, Diagnostic> {
    let plan = Plan::of_step(step, files)?;
    let blocks = plan.status.iter().chain(&plan.connection_details).chain(&plan.context);
    let conditions = (plan.resources.iter().map(|entry| &entry.when))
        .chain(plan.lookups.iter().map(|lookup| &lookup.when))
        .chain(blocks.map(|block| &block.when))
        .chain(plan.events.iter().map(|event| &event.when))
        .chain(plan.conditions.iter().map(|condition| &condition.when))
        .flat_map(|when| [(when, Arm::Then), (when, Arm::Else)]);
    let loops = plan.resources.iter().map(|entry| (&entry.for_each, Arm::Body));
    let of_fields = conditions.chain(loops).filter_map(|(expression, arm)| {
        Some(Branch { condition: plan.suite.span_of(expression.as_ref()?.piece?), arm })
    });
    let all = plan.suite.branches_to_cover().into_iter().chain(of_fields);
    Ok(all.map(|branch| (branch, plan.pieces.locate(branch.condition, Some(origin)))).collect())
}

fn of_go_template(
    step: &PipelineStep,
    files: &dyn TemplateFiles,
    origin: &Origin,
) -> Result<Option<Vec<Located>>, Diagnostic> {
    let Some((source, delimiters)) = written_templates(step, files)? else { return Ok(None) };
    let program = Program::compile(source.text(), &delimiters)
        .map_err(|error| source.diagnose(&error, Some(origin)))?;
    let located = |branch: Branch| (branch, source.locate(branch.condition.range(), Some(origin)));
    Ok(Some(program.branches_to_cover().into_iter().map(located).collect()))
}
