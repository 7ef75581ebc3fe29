//! function-patch-and-transform. Its odd habits are kept, since clusters depend on them, and warned of.

mod composer;
mod connection;
mod draft;
mod fault;
mod input;
mod merge;
mod patch;
mod paths;
mod plan;
mod readiness;
mod transforms;
mod validate;
mod work;

use tenon_value::Diagnostic;

pub use transforms::quantity::approximate as quantity;

use crate::Call;
use crate::protocol::{Request, Response};
use composer::Composer;
use input::Input;
use plan::Plan;
use work::Work;

pub fn run(request: &Request, ttl: i64, call: &mut Call<'_>) -> Result<Response, Diagnostic> {
    let input: Input<'_> = super::input::read(request, call)?;
    let text = request.input.clone().unwrap_or_default();
    let work = Work::new(call.host.deadline(), call.findings.is_some());
    let plan = validate::validate(&input, &work.go)
        .and_then(|()| Plan::new(&input, &text))
        .map_err(|fault| fault.into_error("invalid-input", "invalid input", call.input_origin))?;

    let mut composer = Composer::new(request, ttl, &plan, work, call);
    composer.patch_environment()?;
    for index in 0..input.resources.len() {
        composer.compose(index)?;
    }
    composer.compose_secret()?;
    Ok(composer.finish())
}
