//! The folder that the `path` of a `Wasm` step is relative to, and may not leave.

use std::path::{Path, PathBuf};

use tenon_value::Diagnostic;

use crate::StartError;

pub struct ModuleRoot(Option<PathBuf>);

impl ModuleRoot {
    pub fn new(folder: Option<&Path>) -> Result<Self, StartError> {
        let real =
            folder.map(|folder| folder.canonicalize().map_err(|error| StartError::file(folder, error)));
        real.transpose().map(Self)
    }

    pub fn file(&self, path: &str) -> Result<PathBuf, Diagnostic> {
        let Some(root) = &self.0 else {
            return Err(Diagnostic::error("module-root", "this server takes no modules from files")
                .help("start it with `--module-root DIR`, or give the module as `inline` or `oci`"));
        };
        // One message for all refusals, so that it does not tell what exists outside the root.
        let real =
            root.join(path).canonicalize().ok().filter(|real| real.starts_with(root) && real.is_file());
        real.ok_or_else(|| Diagnostic::error("module-root", "it is not a file inside the module root"))
    }
}
