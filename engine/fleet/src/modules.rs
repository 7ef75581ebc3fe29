//! Fetches the modules of `Wasm` steps and runs them in the sandbox, offline and in the server.

use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use tenon_pipeline::Host;
use tenon_pipeline::protocol::SecretData;
use tenon_pipeline::steps::{Module, ModuleLimits, ModuleRun, Sandbox};
use tenon_registry::{Error, Login, MAX_MODULE_BYTES, ModuleArtifact, ModuleCache, PackageReference};
use tenon_sandbox::{Limits, Settings};
use tenon_value::go::base64;
use tenon_value::{Diagnostic, Str};

use crate::schemas::Stamp;

/// Changes when what is kept of a compiled module does.
const COMPILED: &str = "compiled-v1";

/// How modules are fetched, kept and run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModuleSettings {
    /// The limits of a step that sets none, and the highest that one may set.
    pub limits: ModuleLimits,
    /// How much memory compiled modules may take.
    pub cache_bytes: usize,
    /// Where pulled and compiled modules are kept. It need not be writable.
    pub cache_folder: Option<PathBuf>,
    /// How many threads compile one module. With none, one for each core.
    pub compile_threads: Option<NonZero<usize>>,
}

impl Default for ModuleSettings {
    fn default() -> Self {
        Self {
            limits: ModuleLimits::default(),
            cache_bytes: 1 << 30,
            cache_folder: tenon_registry::cache_folder(),
            compile_threads: None,
        }
    }
}

/// The modules of a run or of a server. It costs nothing until a step needs one.
pub struct Modules {
    sandbox: tenon_sandbox::Sandbox<Key>,
    limits: ModuleLimits,
    pulled: Option<ModuleCache>,
    is_offline: bool,
}

/// Stands for a module's content, and is known without reading, decoding or hashing that.
#[derive(PartialEq)]
enum Key {
    /// A file that has only just changed may do so again under the same stamp, so it is read once more later.
    File {
        stamp: Stamp,
        is_settled: bool,
        path: PathBuf,
    },
    Inline(Str),
    Oci(Str),
}

impl Modules {
    /// Those of a server, which pulls what its cache lacks.
    pub fn online(settings: &ModuleSettings) -> Self {
        Self { is_offline: false, ..Self::offline(settings) }
    }

    pub(crate) fn offline(settings: &ModuleSettings) -> Self {
        let folder = settings.cache_folder.as_deref();
        Self {
            sandbox: tenon_sandbox::Sandbox::new(Settings {
                cache_bytes: settings.cache_bytes,
                folder: folder.map(|folder| folder.join(COMPILED)),
                threads: settings.compile_threads,
            }),
            limits: settings.limits,
            pulled: folder.map(ModuleCache::at),
            is_offline: true,
        }
    }

    /// How many have been loaded so far.
    pub(crate) fn loaded(&self) -> usize {
        self.sandbox.loaded()
    }
}

impl Sandbox for Modules {
    fn limits(&self) -> ModuleLimits {
        self.limits
    }

    fn run(
        &self,
        module: Module,
        request: &[u8],
        limits: ModuleLimits,
        host: &mut dyn Host,
    ) -> Result<ModuleRun, Diagnostic> {
        // A command that gave up would end, and take the half-compiled module with it on every run.
        let deadline = host.deadline().filter(|_| !self.is_offline);
        let guest = match module {
            Module::File(path) => {
                let metadata = path.metadata().map_err(unreadable)?;
                let (stamp, is_settled) = (Stamp::of(&metadata), Stamp::settled(&metadata).fits(&metadata));
                self.sandbox.load(Key::File { stamp, is_settled, path: path.clone() }, deadline, move || {
                    read_module(&path)
                })
            }
            Module::Inline(text) => {
                self.sandbox.load(Key::Inline(text.clone()), deadline, move || decode(&text))
            }
            Module::Oci { reference, login } => {
                let (cache, may_pull) = (self.pulled.clone(), !self.is_offline);
                self.sandbox.load(Key::Oci(reference.clone()), deadline, move || {
                    fetch(&reference.parse()?, login.as_ref(), cache.as_ref(), may_pull)
                })
            }
        }?;
        let ModuleLimits { time, memory_bytes, concurrency, .. } = limits;
        let run = guest.run(request, Limits { time, memory_bytes, concurrency }, host);
        let response = run.response.map_err(|fault| {
            if fault.is_limit() {
                Diagnostic::error("limit", fault.to_string())
            } else {
                Diagnostic::error("module-failed", fault.to_string())
            }
        });
        Ok(ModuleRun { response, output: run.output })
    }
}

/// Reads a module's file, unless that is past the limit. An error calls the module "it".
pub fn read_module(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_MODULE_BYTES {
        return Err(too_large());
    }
    read_bounded(file).map_err(unreadable)?.ok_or_else(too_large)
}

fn read_bounded(source: impl Read) -> std::io::Result<Option<Vec<u8>>> {
    let mut module = Vec::new();
    let length = source.take(MAX_MODULE_BYTES + 1).read_to_end(&mut module)?;
    Ok((length as u64 <= MAX_MODULE_BYTES).then_some(module))
}

fn decode(text: &str) -> Result<Vec<u8>, Diagnostic> {
    let invalid = |problem| Diagnostic::error("invalid-module", problem);
    // A folded scalar of YAML has spaces where its lines ended.
    let text: Vec<_> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let bytes = base64::decode(&text).map_err(|_| invalid("it is not base64"))?;
    let module = match bytes[..] {
        [0x1f, 0x8b, ..] => read_bounded(GzDecoder::new(&bytes[..])),
        _ => read_bounded(&bytes[..]),
    };
    module.map_err(|_| invalid("its gzip is damaged"))?.ok_or_else(too_large)
}

fn fetch(
    reference: &PackageReference,
    login: Option<&SecretData>,
    cache: Option<&ModuleCache>,
    may_pull: bool,
) -> Result<Vec<u8>, Diagnostic> {
    let artifact = match cache.and_then(|cache| cache.get(reference)) {
        Some(artifact) => artifact,
        None if may_pull => {
            let artifact =
                ModuleArtifact::pull(reference, login.map(login_of).transpose()?).map_err(lower)?;
            // The cache only saves time, and a pod's file system may well be read-only.
            _ = cache.map(|cache| cache.add(&artifact));
            artifact
        }
        None => {
            let error = Diagnostic::error("module-not-pulled", "it is not in the cache");
            return Err(error.help("run `tenon modules pull` with this reference or this Composition"));
        }
    };
    artifact.into_module().map_err(lower)
}

fn login_of(SecretData(data): &SecretData) -> Result<Login<'_>, Diagnostic> {
    match [".dockerconfigjson", "username", "password"].map(|key| data.get(key)) {
        [Some(config), ..] => Ok(Login::DockerConfig(config)),
        [_, Some(user), Some(password)] => Ok(Login::Password { user, password }),
        _ => Err(Diagnostic::error(
            "invalid-credentials",
            "its credentials have neither `.dockerconfigjson` nor `username` and `password`",
        )),
    }
}

fn lower(error: Error) -> Diagnostic {
    match error {
        Error::NotModule { .. } => Diagnostic::error("invalid-module", error.to_string()),
        Error::TooLarge { .. } => Diagnostic::error("limit", error.to_string()),
        _ => Diagnostic::error("cannot-pull", error.to_string()),
    }
}

fn unreadable(error: std::io::Error) -> Diagnostic {
    Diagnostic::error("unreadable", format!("it cannot be read: {error}"))
}

fn too_large() -> Diagnostic {
    Diagnostic::error("limit", format!("it is larger than the limit of {} MiB", MAX_MODULE_BYTES >> 20))
}
