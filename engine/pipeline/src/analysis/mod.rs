//! Finds faults in a Composition's templates without running them.

use tenon_template::Program;
use tenon_value::{Diagnostic, Path, Value};

use crate::steps::{Builtin, written_templates};
use crate::{Composition, PipelineStep, TemplateFiles};

/// What the analysis needs to know besides the Composition.
pub trait Project {
    /// The whole OpenAPI schema of a kind, if it is known: with `apiVersion`, `kind`, `metadata` and
    /// Crossplane's own fields spelt out, and with no `$ref`.
    fn schema(&self, api_version: &str, kind: &str) -> Option<Value>;

    /// The built-in function that runs a step, if one does.
    fn builtin(&self, step: &PipelineStep) -> Option<Builtin>;

    /// The template files of a step.
    fn files<'a>(&'a self, step: &'a PipelineStep) -> Box<dyn TemplateFiles + 'a>;
}

/// The faults in a Composition's templates, step by step and in the order of the text.
pub fn analyse(composition: &Composition, project: &dyn Project) -> Vec<Diagnostic> {
    let steps = composition.steps().iter().filter(|step| project.builtin(step) == Some(Builtin::GoTemplate));
    steps
        .filter_map(|step| match written_templates(step, &*project.files(step)) {
            Ok(written) => {
                let (source, delimiters) = written?;
                let error = Program::compile(source.text(), &delimiters).err()?;
                Some(source.diagnose(&error, Some(&step.origin.child(&Path::of(&["input"])))))
            }
            Err(error) => Some(error),
        })
        .collect()
}
