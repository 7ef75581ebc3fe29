//! function-go-templating. Its odd habits are kept, since clusters depend on them, and warned of.

mod desired;
mod documents;
mod input;
mod programs;
mod run;
mod source;
mod special_kinds;

use std::rc::Rc;
use std::sync::Arc;

use tenon_template::{Decisions, Delimiters};
use tenon_value::{Diagnostic, Path};

pub use programs::Programs;
pub use run::TemplateRun;
pub use source::{TemplateSource, diagnose_template};

use super::Builtins;
use crate::offline_host::offline_host;
use crate::protocol::{Request, Response};
use crate::{Call, PipelineStep, TemplateFiles};
use desired::Desired;
use documents::Output;
use input::Input;

/// A step's templates, if they can be known without a request.
pub fn written_templates(
    step: &PipelineStep,
    files: &dyn TemplateFiles,
) -> Result<Option<(Arc<TemplateSource>, Delimiters)>, Diagnostic> {
    let request = Request { input: step.input.clone(), ..Request::default() };
    let (mut host, origin) = (offline_host([0; 32], None), step.origin.child(&Path::of(&["input"])));
    let mut call = Call::new(&mut host);
    call.input_origin = Some(&origin);
    let input: Input<'_> = super::input::read(&request, &call)?;
    input.missing_key(&[], &call)?;
    if input.reads_the_environment() {
        return Ok(None);
    }
    Ok(Some((input.source(&request, files, &mut call)?, input.delimiters(&mut call))))
}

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
    let mut decisions = Decisions::default();
    let record = call.findings.is_some().then_some(&mut decisions);
    let rendered = program.render_and_record(&request.to_value(), aliases, missing_key, call.host, record);
    builtins.coverage().into_iter().for_each(|coverage| coverage.record(origin, &decisions));
    let rendered = rendered.map_err(failed)?;

    let output = Rc::new(Output { rendered, decisions, source, input_origin: origin.cloned() });
    if let Some(findings) = &mut call.findings {
        findings.template_files.push(output.source.text().clone());
        findings.template = Some(TemplateRun::new(Rc::clone(&output)));
    }
    let mut desired = Desired::new(request, input.ttl(request, builtins.settings.ttl, call), &output);
    for document in output.documents(call)? {
        desired.add(document, call)?;
    }
    Ok(desired.finish(call))
}
