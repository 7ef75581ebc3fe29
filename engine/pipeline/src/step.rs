use std::sync::Arc;

use tenon_template::Host;
use tenon_value::{Diagnostic, Location, Origin, Path};

use crate::steps::TemplateSource;

/// What a step may use besides its request.
pub struct Call<'a> {
    /// The clock, randomness and the deadline.
    pub host: &'a mut dyn Host,
    /// Where the step's input was written, if that is known.
    pub input_origin: Option<&'a Origin>,
    /// Takes what is suspicious but does not change the response. With none, nothing is looked for.
    pub warnings: Option<&'a mut Vec<Diagnostic>>,
}

impl Call<'_> {
    /// Where a field of the input was written.
    pub(crate) fn input_field(&self, fields: &[&str]) -> Option<Location> {
        self.input_origin.map(|origin| origin.locate(&Path::of(fields)))
    }

    /// Builds and keeps a warning, if anyone is listening.
    pub(crate) fn warn(&mut self, warning: impl FnOnce(&Self) -> Diagnostic) {
        if let Some(warning) = self.warnings.is_some().then(|| warning(self))
            && let Some(warnings) = &mut self.warnings
        {
            warnings.push(warning);
        }
    }
}

/// Reads the templates of a `FileSystem` source.
pub trait TemplateFiles {
    /// The templates in the folder that an input's `dirPath` names.
    fn folder(&self, dir_path: &str) -> Result<Arc<TemplateSource>, Diagnostic>;

    /// The templates for a step that names no source, as a project's embedded function has them.
    fn default_folder(&self) -> Option<Result<Arc<TemplateSource>, Diagnostic>>;
}

/// For callers that have no files.
#[derive(Debug)]
pub struct NoTemplateFiles;

impl TemplateFiles for NoTemplateFiles {
    fn folder(&self, dir_path: &str) -> Result<Arc<TemplateSource>, Diagnostic> {
        Err(Diagnostic::error("template-folder", format!("there is no folder `{dir_path}`")))
    }

    fn default_folder(&self) -> Option<Result<Arc<TemplateSource>, Diagnostic>> {
        None
    }
}
