use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use tenon_template::Host;
use tenon_value::{Diagnostic, Str};

use crate::protocol::SecretData;

/// Finds and runs the modules of `Wasm` steps.
pub trait Sandbox: Send + Sync {
    /// The limits of a step that sets none, and the highest that one may set.
    fn limits(&self) -> ModuleLimits;

    /// Calls a fresh instance of a module. An error means that the module could not be loaded, and calls it "it".
    fn run(
        &self,
        module: Module,
        request: &[u8],
        limits: ModuleLimits,
        host: &mut dyn Host,
    ) -> Result<ModuleRun, Diagnostic>;
}

/// Where a module's bytes are.
#[derive(Clone, Debug)]
pub enum Module {
    /// In a file that [`TemplateFiles::module_file`](crate::TemplateFiles::module_file) has allowed.
    File(PathBuf),
    /// In this base64, which may be that of gzip.
    Inline(Str),
    /// In a registry.
    Oci {
        /// It is pinned by a digest.
        reference: Str,
        /// The step's credentials for the registry.
        login: Option<SecretData>,
    },
}

/// What one call of a module may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleLimits {
    /// Not counting the time to fetch and compile it.
    pub time: Duration,
    /// The size of its linear memory.
    pub memory_bytes: usize,
    /// It waits while this many calls of the same module are running.
    pub concurrency: Option<NonZero<u32>>,
}

/// Those of function-wasm.
impl Default for ModuleLimits {
    fn default() -> Self {
        Self { time: Duration::from_secs(30), memory_bytes: 512 << 20, concurrency: None }
    }
}

/// What came of calling a module.
#[derive(Debug)]
pub struct ModuleRun {
    /// The bytes that it returned, or what it did instead, in words that go on from its name.
    pub response: Result<Vec<u8>, Diagnostic>,
    /// The last lines that it printed and records that it logged. They may hold secrets.
    pub output: Vec<String>,
}
