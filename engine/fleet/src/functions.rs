use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use tenon_pipeline::protocol::{Request, Response};
use tenon_pipeline::steps::{Builtin, Builtins};
use tenon_pipeline::{Call, Functions, PipelineStep};
use tenon_value::{Diagnostic, Manifest, Object};

use crate::catalog::Catalog;
use crate::template_folders::TemplateFolders;

const RUNTIME: &str = "render.crossplane.io/runtime";
const DEVELOPMENT_TARGET: &str = "render.crossplane.io/runtime-development-target";
const DEFAULT_TARGET: &str = "localhost:9443";

/// Calls functions that run elsewhere.
pub trait Remote: Sync {
    /// Calls the function at a gRPC address.
    fn call(
        &self,
        address: &str,
        request: &Request,
        deadline: Option<Instant>,
    ) -> Result<Response, Box<dyn Error>>;
}

/// Runs the steps of one Composition without containers.
pub struct OfflineFunctions<'a> {
    pub builtins: &'a Builtins,
    pub catalog: &'a Catalog,
    pub folders: &'a TemplateFolders,
    pub composition_folder: &'a Path,
    pub addresses: &'a BTreeMap<String, String>,
    pub remote: &'a dyn Remote,
}

impl OfflineFunctions<'_> {
    /// The built-in function that stands for a step's.
    pub fn builtin(&self, step: &PipelineStep) -> Option<Builtin> {
        let function = self.catalog.functions.get(step.function.as_str());
        let package = function.and_then(|function| function.object["spec"]["package"].as_str());
        let embedded = self.folders.has_folder_for(&step.function).then_some(Builtin::GoTemplate);
        Builtin::recognise(package, step.input.as_ref(), &step.function).or(embedded)
    }
}

impl Functions for OfflineFunctions<'_> {
    fn call(
        &self,
        step: &PipelineStep,
        request: &Request,
        call: &mut Call<'_>,
    ) -> Result<Response, Diagnostic> {
        let function = self.catalog.functions.get(step.function.as_str());
        let has_folder = self.folders.has_folder_for(&step.function);
        let address = match (self.addresses.get(step.function.as_str()), self.builtin(step)) {
            (Some(address), _) => address,
            (None, Some(Builtin::GoTemplate)) if step.input.is_none() && !has_folder => {
                return Err(no_input(step));
            }
            (None, Some(builtin)) => {
                let files = self.folders.of_step(step, self.composition_folder);
                let response = self.builtins.run(builtin, request, &files, call);
                if let Some(findings) = &mut call.findings {
                    findings.warnings.extend(files.into_doubt());
                }
                return response;
            }
            (None, None) => function.and_then(development_target).ok_or_else(|| unknown_function(step))?,
        };
        self.remote.call(address, request, call.host.deadline()).map_err(|cause| {
            let mut error = Diagnostic::error(
                "remote-function",
                format!("cannot call `{}` at `{address}`: {cause}", step.function),
            );
            call.secrets(request).redact(&mut error);
            error.at(step.origin.field(&["functionRef", "name"]))
        })
    }
}

/// Where Crossplane's CLI would look for a function that a developer has started.
fn development_target(function: &Manifest) -> Option<&str> {
    let target = function.annotation(DEVELOPMENT_TARGET).filter(|target| !target.is_empty());
    (function.annotation(RUNTIME) == Some("Development")).then(|| target.unwrap_or(DEFAULT_TARGET))
}

fn no_input(step: &PipelineStep) -> Diagnostic {
    let error = Diagnostic::error("invalid-input", "this step has no `input`");
    match &step.misspelt_input {
        Some(field) => {
            error.at(step.origin.field(&[field])).help(format!("did you mean `input`, not `{field}`?"))
        }
        None => {
            error.help(format!("give it one, or give its templates with `--templates {}=DIR`", step.function))
        }
    }
}

fn unknown_function(step: &PipelineStep) -> Diagnostic {
    let name = &step.function;
    let or_templates =
        step.input.is_none().then(|| format!(", or its Go templates with `--templates {name}=DIR`"));
    Diagnostic::error("unknown-function", format!("the function `{name}` is not built in"))
        .at(step.origin.field(&["functionRef", "name"]))
        .help(format!(
            "give its address with `--function {name}=ADDRESS`{}",
            or_templates.unwrap_or_default()
        ))
}
