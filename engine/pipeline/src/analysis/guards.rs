//! A Guard judges only what the steps before it desire.

use tenon_value::Diagnostic;

use crate::Composition;
use crate::steps::Builtin;

/// Warns of a step that follows the last Guard.
pub fn unguarded_step(composition: &Composition) -> Option<Diagnostic> {
    let steps = composition.steps();
    let last = steps.iter().rposition(|step| Builtin::is_guard(step.input.as_ref()))?;
    let (guard, next) = (&steps[last], steps.get(last + 1)?);
    let message = format!("this Guard is not the last step, so it does not see what `{}` does", next.name);
    let warning = Diagnostic::warning("guard-not-last", message).at(guard.origin.field(&["step"]));
    Some(warning.help("move it to the end of the pipeline"))
}
