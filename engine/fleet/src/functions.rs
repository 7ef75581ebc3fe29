use std::path::Path;

use tenon_pipeline::protocol::{Request, Response};
use tenon_pipeline::steps::{Builtin, Builtins};
use tenon_pipeline::{Call, Functions, PipelineStep};
use tenon_value::Diagnostic;

use crate::catalog::Catalog;
use crate::template_folders::TemplateFolders;

/// Runs the steps of one Composition without containers.
pub struct OfflineFunctions<'a> {
    pub builtins: &'a Builtins,
    pub catalog: &'a Catalog,
    pub folders: &'a TemplateFolders,
    pub composition_folder: &'a Path,
}

impl Functions for OfflineFunctions<'_> {
    fn call(
        &self,
        step: &PipelineStep,
        request: &Request,
        call: &mut Call<'_>,
    ) -> Result<Response, Diagnostic> {
        let function = self.catalog.functions.get(step.function.as_str());
        let package = function.and_then(|function| function.object["spec"]["package"].as_str());
        let recognised = Builtin::recognise(package, step.input.as_ref(), &step.function);
        let embedded = self.folders.has_folder_for(&step.function).then_some(Builtin::GoTemplate);
        let builtin = recognised.or(embedded).ok_or_else(|| unknown_function(step))?;
        self.builtins.run(builtin, request, &self.folders.of_step(step, self.composition_folder), call)
    }
}

fn unknown_function(step: &PipelineStep) -> Diagnostic {
    let error =
        Diagnostic::error("unknown-function", format!("the function `{}` is not built in", step.function))
            .at(step.origin.field(&["functionRef", "name"]));
    match step.input {
        None => error.help(format!(
            "if it is a folder of Go templates, say where with `--templates {}=DIR`",
            step.function
        )),
        Some(_) => error,
    }
}
