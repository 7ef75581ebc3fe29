//! function-go-templating. Its odd habits are kept, since clusters depend on them, and warned of.

mod desired;
mod documents;
mod input;
mod programs;
mod source;
mod special_kinds;

use std::rc::Rc;

use tenon_value::Diagnostic;

pub use programs::Programs;
pub use source::TemplateSource;

use super::Builtins;
use crate::protocol::{Request, Response};
use crate::{Call, TemplateFiles};
use desired::Desired;
use documents::Output;
use input::Input;

pub fn run(
    builtins: &Builtins,
    request: &Request,
    files: &dyn TemplateFiles,
    call: &mut Call<'_>,
) -> Result<Response, Diagnostic> {
    let input: Input<'_> = super::input::read(request, call)?;
    let source = input.source(request, files, call)?;
    let missing_key = input.missing_key(&builtins.settings.template_options, call)?;
    let (origin, delimiters) = (call.input_origin, input.delimiters(call));
    let failed = |error: Box<tenon_template::Error>| source.diagnose(&error, origin);

    let program =
        builtins.programs.compile(source.text(), delimiters, call.cache_hit.insert(false)).map_err(failed)?;
    // Templates written for Crossplane 1 read what it called extra resources.
    let aliases: &[_] =
        if request.extra_resources.is_empty() { &[("extraResources", "requiredResources")] } else { &[] };
    let rendered =
        program.render_with_aliases(&request.to_value(), aliases, missing_key, call.host).map_err(failed)?;

    let output = Rc::new(Output { rendered, source, input_origin: origin.cloned() });
    let mut desired = Desired::new(request, input.ttl(request, builtins.settings.ttl, call), &output);
    for document in output.documents(call)? {
        desired.add(document, call)?;
    }
    Ok(desired.finish(call))
}
