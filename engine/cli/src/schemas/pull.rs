use std::path::{Path, PathBuf};

use clap::Args;
use tenon_fleet::{LoadError, read_manifests};
use tenon_registry::PackageReference;
use tenon_value::{Diagnostic, Manifest, Object};

use super::cluster::ClusterFlags;
use super::{Output, packages};

/// Fetch the CRDs and XRDs of Crossplane packages, or the CRDs of a cluster.
///
/// Packages go into the cache, and tenon.lock pins their digests. With no arguments, this fetches what tenon.lock
/// pins and the cache lacks. Registries get the credentials of `docker login`.
#[derive(Args)]
pub struct PullCommand {
    /// REGISTRY/REPOSITORY:TAG, or a file or folder with Provider, Configuration and Function manifests.
    #[arg(value_name = "PACKAGE")]
    packages: Vec<String>,

    /// Look up the tags in tenon.lock again, and pin what they mean now.
    #[arg(long, conflicts_with_all = ["packages", "into"])]
    update: bool,

    /// Write the files to this folder, and leave the cache and tenon.lock as they are.
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,

    #[command(flatten)]
    cluster: ClusterFlags,
}

impl PullCommand {
    pub(super) fn run(&self, output: &mut Output) -> Result<(), LoadError> {
        match &self.into {
            Some(folder) if self.cluster.is_chosen() => self.cluster.pull(folder, output),
            Some(folder) => packages::vendor(&self.references()?, folder, output),
            None if self.update => packages::update(output),
            None if self.packages.is_empty() => packages::restore(output),
            None => packages::add(&self.references()?, output),
        }
    }

    fn references(&self) -> Result<Vec<PackageReference>, LoadError> {
        let mut references = Vec::<PackageReference>::new();
        for argument in &self.packages {
            let named = if is_path(argument) { references_in(argument)? } else { vec![argument.parse()?] };
            for reference in named {
                match references.iter().find(|earlier| earlier.repository() == reference.repository()) {
                    None => references.push(reference),
                    Some(earlier) if *earlier == reference => {}
                    Some(earlier) => {
                        let message = format!("{earlier} and {reference} are two versions of one package");
                        return Err(Diagnostic::error("invalid-reference", message)
                            .help("pull one of them")
                            .into());
                    }
                }
            }
        }
        Ok(references)
    }
}

/// Every reference has a colon, so a missing file is not mistaken for one.
pub fn is_path(argument: &str) -> bool {
    let is_manifest = [".yaml", ".yml", ".json"].iter().any(|ending| argument.ends_with(ending));
    argument == "-" || Path::new(argument).exists() || (is_manifest && !argument.contains(':'))
}

fn references_in(path: &str) -> Result<Vec<PackageReference>, LoadError> {
    let installs_package = |manifest: &&Manifest| {
        manifest.group() == "pkg.crossplane.io"
            && ["Provider", "Configuration", "Function"].contains(&manifest.kind())
    };
    let reference = |manifest: &Manifest| {
        let parsed = manifest.object["spec"]["package"].text().parse();
        parsed.map_err(|error: Diagnostic| error.at(manifest.origin.field(&["spec", "package"])))
    };
    let manifests = read_manifests(&[path.into()], false)?;
    let references =
        manifests.iter().filter(installs_package).map(reference).collect::<Result<Vec<_>, _>>()?;
    if references.is_empty() {
        let message = format!("`{path}` has no Provider, Configuration or Function of pkg.crossplane.io");
        return Err(Diagnostic::error("invalid-reference", message).into());
    }
    Ok(references)
}
