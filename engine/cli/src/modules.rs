//! `tenon modules`: publishing WebAssembly modules, and fetching them for the commands that stay offline.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Subcommand};
use tenon_fleet::{LoadError, Project, read_module};
use tenon_pipeline::steps::ModuleLimits;
use tenon_registry::{
    Destination, Error, ModuleArtifact, ModuleCache, PackageReference, cache_folder, push_module,
};
use tenon_value::Diagnostic;

use crate::Status;
use crate::arguments::go_duration;
use crate::report::Reporter;
use crate::schemas::{is_path, lower};

/// Publish the WebAssembly modules of Wasm steps, or fetch them for use offline.
#[derive(Args)]
pub struct ModulesCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Fetch modules into the cache, and print the references that pin them.
    ///
    /// With no arguments, this fetches those of the project's Compositions. Registries get the credentials of
    /// `docker login`.
    Pull {
        /// REGISTRY/REPOSITORY@sha256:DIGEST, REGISTRY/REPOSITORY:TAG, or a file or folder with Compositions.
        #[arg(value_name = "MODULE")]
        modules: Vec<String>,
    },
    /// Publish a module, and print the reference that pins it.
    Push {
        /// The .wasm file.
        file: PathBuf,
        /// REGISTRY/REPOSITORY:TAG.
        #[arg(value_name = "REF")]
        destination: String,
    },
}

/// The limits of modules. The commands that stay offline take them too, to judge a step as the server would.
#[derive(Args)]
pub struct ModuleFlags {
    /// How long one call of a Wasm step's module may run. A step may set less.
    #[arg(long, env = "TENON_MODULE_TIMEOUT", value_name = "DURATION", default_value = "30s", value_parser = go_duration)]
    module_timeout: Duration,

    /// How much memory one call of a module may take, in MiB. A step may set less.
    #[arg(long, env = "TENON_MODULE_MEMORY_LIMIT", value_name = "MIB", default_value = "512")]
    module_memory_limit: NonZero<u16>,
}

impl ModuleFlags {
    pub fn limits(&self) -> ModuleLimits {
        let mut limits = ModuleLimits::default();
        limits.time = self.module_timeout;
        limits.memory_bytes = usize::from(self.module_memory_limit.get()) << 20;
        limits
    }
}

impl ModulesCommand {
    pub fn run(&self) -> Status {
        let mut written = Ok(());
        let mut print = |reference: &PackageReference| {
            if written.is_ok() {
                written = writeln!(io::stdout(), "{reference}");
            }
        };
        let result = match &self.action {
            Action::Pull { modules } => pull(modules, print),
            Action::Push { file, destination } => push(file, destination).map(|pinned| print(&pinned)),
        };
        match result {
            Ok(()) => Reporter::default().finish(written),
            Err(error) => Reporter::default().abort(error),
        }
    }
}

fn pull(arguments: &[String], mut done: impl FnMut(&PackageReference)) -> Result<(), LoadError> {
    let cache = ModuleCache::at(&cache_folder().ok_or_else(|| lower(Error::NoCache))?);
    let once: BTreeMap<_, _> =
        references(arguments)?.into_iter().map(|each| (each.to_string(), each)).collect();
    for reference in once.values() {
        let download = || ModuleArtifact::pull(reference, None).and_then(|new| cache.add(&new).map(|()| new));
        let artifact = cache.get(reference).map_or_else(download, Ok).map_err(lower)?;
        let pinned = artifact.reference.clone();
        artifact.into_module().map_err(lower)?;
        done(&pinned);
    }
    Ok(())
}

fn references(arguments: &[String]) -> Result<Vec<PackageReference>, LoadError> {
    let (paths, named): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| is_path(argument));
    let mut references =
        named.into_iter().map(|text| text.parse()).collect::<Result<Vec<_>, Diagnostic>>()?;
    if arguments.is_empty() || !paths.is_empty() {
        let paths = Vec::from_iter(paths.into_iter().map(PathBuf::from));
        references.extend(tenon_fleet::pinned_modules(&paths)?.ok_or_else(|| {
            let help = format!(
                "name references, files or folders, or run this in a project with a {}",
                Project::FILE
            );
            LoadError::Unusable(Diagnostic::error("invalid-reference", "no module is given").help(help))
        })?);
    }
    Ok(references)
}

fn push(file: &Path, destination: &str) -> Result<PackageReference, LoadError> {
    let failed = |error: Error| LoadError::Unusable(Diagnostic::error("cannot-push", error.to_string()));
    let named = |mut error: Diagnostic| {
        error.message = format!("cannot push `{}`: {}", file.display(), error.message);
        error
    };
    let destination: Destination = destination.parse().map_err(failed)?;
    let module = read_module(file).map_err(|error| LoadError::Unusable(named(error)))?;
    if !module.starts_with(b"\0asm") {
        return Err(named(Diagnostic::error("invalid-module", "it is not a WebAssembly binary")).into());
    }
    push_module(module, &destination).map_err(failed)
}
