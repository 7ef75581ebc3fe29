//! `Wasm`: a sandboxed module as a whole step. It gets the request, and what it returns is the response.

mod input;
mod last_words;
mod response;
mod sandbox;

use std::cell::LazyCell;

use tenon_value::{Diagnostic, Path, Value};

pub use sandbox::{Module, ModuleLimits, ModuleRun, Sandbox};

use super::Builtins;
use super::input_field::InputField;
use crate::offline_host::offline_host;
use crate::protocol::{Request, Response};
use crate::{Call, PipelineStep, TemplateFiles};
use input::Input;
use last_words::last_words;
use response::Returned;

/// Finds what is wrong with a step's input, as far as that can be known without a request.
pub fn check(step: &PipelineStep, files: &dyn TemplateFiles, most: ModuleLimits) -> Result<(), Diagnostic> {
    let mut request = Request { input: step.input.clone(), ..Request::default() };
    let passed = step.credentials.iter().map(|each| (each.name.as_str().into(), Some(Default::default())));
    request.credentials = passed.collect();
    let (mut host, origin) = (offline_host([0; 32], None), step.origin.child(&Path::of(&["input"])));
    let call = Call { input_origin: Some(&origin), ..Call::new(&mut host) };
    prepare(&request, files, most, &call).map(drop)
}

pub fn run(
    builtins: &Builtins,
    request: &Request,
    files: &dyn TemplateFiles,
    call: &mut Call<'_>,
) -> Result<Response, Diagnostic> {
    let no_sandbox = || Diagnostic::error("module-failed", "there is no sandbox to run modules in");
    let sandbox = builtins.sandbox.as_deref().ok_or_else(no_sandbox)?;
    let (input, module, limits) = prepare(request, files, sandbox.limits(), call)?;
    let ModuleRun { response, mut output } = sandbox
        .run(module, &for_guest(request, &input).encode(), limits, call.host)
        .map_err(|error| unloadable(error, &input, call))?;

    let stores = call.stores;
    let secrets = LazyCell::new(|| crate::Secrets::of(request).with_stored(stores));
    let returned = response.and_then(|bytes| accept(bytes, request, builtins.settings.ttl));
    if returned.is_err() || call.module_log.is_some() {
        output.iter_mut().for_each(|line| secrets.redact_text(line));
    }
    call.module_log.iter_mut().for_each(|log| log.extend_from_slice(&output));
    let Returned { mut response, other_fields, .. } = returned.map_err(|mut error| {
        let said = last_words(&output).map(|words| format!("; it last said: {words}"));
        error.message = format!("{} {}{}", input.name(), error.message, said.unwrap_or_default());
        error.at(call.input_field(input.source_field()))
    })?;
    response.results.iter_mut().for_each(|result| secrets.redact_text(&mut result.message));
    call.other_response_fields = other_fields;
    Ok(response)
}

fn prepare<'r>(
    request: &'r Request,
    files: &dyn TemplateFiles,
    most: ModuleLimits,
    call: &Call<'_>,
) -> Result<(Input<'r>, Module, ModuleLimits), Diagnostic> {
    let input = Input::read(request, call)?;
    let limits = input.limits(request, most, call)?;
    let module = input.module(request, files).map_err(|error| unloadable(error, &input, call))?;
    if let (Some(name), Module::Oci { login: None, .. }) = (input.registry_credentials(), &module) {
        let message = format_args!("the step passes no credentials named `{name}`");
        return Err(InputField::of(&["module", "oci", "credentials"]).invalid(message, call));
    }
    Ok((input, module, limits))
}

fn unloadable(mut error: Diagnostic, input: &Input<'_>, call: &Call<'_>) -> Diagnostic {
    error.message = format!("cannot load {}: {}", input.name(), error.message);
    error.at(call.input_field(input.source_field()))
}

/// The request without what is only the host's business: the registry's credentials, and the module itself.
fn for_guest(request: &Request, input: &Input<'_>) -> Request {
    let mut request = request.clone();
    if let Some(name) = input.registry_credentials() {
        request.credentials.remove(name);
    }
    if let Some(input) =
        request.input.as_mut().filter(|input| matches!(input["module"]["inline"], Value::String(_)))
    {
        input.child("module").remove("inline");
    }
    request
}

fn accept(bytes: Vec<u8>, request: &Request, ttl: i64) -> Result<Returned, Diagnostic> {
    let invalid = |message: String| Diagnostic::error("invalid-response", message);
    let returned = Returned::read(&bytes.into(), request, ttl).map_err(|problem| {
        invalid(format!("returned garbage, which does not decode as a response: {problem}"))
    })?;
    if returned.forgets_resources(request) {
        let error =
            invalid("returned a response without `desired`, which would delete composed resources".into());
        return Err(error.help("start from the request's `desired`, or return an empty one if that is meant"));
    }
    Ok(returned)
}
