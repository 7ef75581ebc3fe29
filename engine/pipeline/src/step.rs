use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use tenon_template::Host;
use tenon_value::{Diagnostic, Location, Map, Origin, Path, Source, Str};

use crate::protocol::Request;
use crate::steps::{TemplateRun, TemplateSource};
use crate::{Secrets, Store};

/// What a step may use besides its request.
#[non_exhaustive]
pub struct Call<'a> {
    /// The clock, randomness and the deadline.
    pub host: &'a mut dyn Host,
    /// Where the step's input was written, if that is known.
    pub input_origin: Option<&'a Origin>,
    /// Takes what the step notices. With none, nothing is looked for.
    pub findings: Option<&'a mut Findings>,
    /// Set by a step that needs a compiled template: whether it was in the cache.
    pub cache_hit: Option<bool>,
    /// Takes what a module prints and logs, redacted. With none, that is dropped.
    pub module_log: Option<Vec<String>>,
    /// Set by a step whose response has fields that [`Response`](crate::protocol::Response) lacks: their encoding.
    pub other_response_fields: Option<Bytes>,
    /// What stands in for the cluster. No message may show a value of its Secrets.
    pub(crate) stores: &'a [&'a Store],
}

/// What a step notices besides its response, which none of it changes.
#[derive(Default)]
pub struct Findings {
    /// What is suspicious.
    pub warnings: Vec<Diagnostic>,
    /// For each resource that the step wrote, a way to find where.
    pub(crate) authors: BTreeMap<Str, Author>,
    /// Each document that the step merged into the XR, and a way to find where it was written.
    pub(crate) composite_authors: Vec<(Map, Author)>,
    pub(crate) template: Option<TemplateRun>,
    /// For each resource of a `Template`, the field of the input that decides whether there is one.
    pub(crate) deciders: BTreeMap<Str, Origin>,
    /// The text of the templates that are not in the input.
    pub(crate) template_files: Vec<Str>,
    /// Whether no warnings are wanted.
    pub(crate) is_quiet: bool,
}

impl Findings {
    /// Past this nobody reads on, and finding each position takes time.
    pub(crate) fn has_room(&self) -> bool {
        !self.is_quiet && self.warnings.len() < 100
    }
}

/// Finds the place that wrote a field of a resource.
pub(crate) type Author = Box<dyn Fn(&Path, Focus) -> Option<Location>>;

/// Which part of a field is at fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Focus {
    Key,
    Value,
}

impl<'a> Call<'a> {
    /// A call that knows no positions and looks for no warnings.
    pub fn new(host: &'a mut dyn Host) -> Self {
        Self {
            host,
            input_origin: None,
            findings: None,
            cache_hit: None,
            module_log: None,
            other_response_fields: None,
            stores: &[],
        }
    }

    /// The values that no message about this call may show.
    pub fn secrets(&self, request: &Request) -> Secrets {
        Secrets::of(request).with_stored(self.stores)
    }

    /// Where a field of the input was written.
    pub(crate) fn input_field(&self, fields: &[&str]) -> Option<Location> {
        self.input_origin.map(|origin| origin.locate(&Path::of(fields)))
    }

    /// Builds and keeps a warning, if anyone is listening.
    pub(crate) fn warn(&mut self, warning: impl FnOnce(&Self) -> Diagnostic) {
        if let Some(warning) =
            self.findings.as_ref().is_some_and(|findings| findings.has_room()).then(|| warning(self))
            && let Some(findings) = &mut self.findings
        {
            findings.warnings.push(warning);
        }
    }
}

/// Reads the templates of a `FileSystem` source.
pub trait TemplateFiles {
    /// The templates in the folder that an input's `dirPath` names.
    fn folder(&self, dir_path: &str) -> Result<Arc<TemplateSource>, Diagnostic>;

    /// The templates for a step that names no source, as a project's embedded function has them.
    fn default_folder(&self) -> Option<Result<Arc<TemplateSource>, Diagnostic>>;

    /// Where the `path` of a `Wasm` step leads, if that is a file that the step may read.
    fn module_file(&self, _path: &str) -> Result<PathBuf, Diagnostic> {
        Err(Diagnostic::error("module-root", "modules are not taken from files here"))
    }

    /// A file of a `Template` step, by its path from the Composition's folder.
    fn file(&self, path: &str) -> Result<Arc<Source>, Diagnostic> {
        Err(Diagnostic::error("template-file", format!("`{path}` is not among the input's `files`"))
            .help("apply the Composition that `tenon package` makes, which has its files inside"))
    }

    /// What tells the folder of [`Self::file`] from those of other Compositions.
    fn folder_name(&self) -> Str {
        Str::new()
    }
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
