use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use tenon_registry::{Destination, Error, InputCrds, Package};

use crate::Status;
use crate::report::Reporter;

const DEFAULT_FILE: &str = "function-tenon.xpkg";

/// Build the function-tenon package for Crossplane, and print its digest.
///
/// Needs no Docker. The same binaries give the same bytes.
#[derive(Args)]
pub struct PackageCommand {
    /// The file to write. Without --push, the default is function-tenon.xpkg.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Push to REGISTRY/REPOSITORY:TAG, with the credentials of `docker login`.
    #[arg(long, value_name = "REF")]
    push: Option<String>,

    /// A Linux build of tenon to package instead of this one. Repeat it for several architectures.
    #[arg(long, value_name = "PATH")]
    binary: Vec<PathBuf>,

    /// Leave out the GoTemplate CRD, for a Crossplane in which function-go-templating already owns it.
    #[arg(long)]
    no_input_crds: bool,
}

impl PackageCommand {
    pub fn run(&self) -> Status {
        match self.deliver() {
            Ok(package) => Reporter::default().finish(writeln!(io::stdout(), "{}", package.digest())),
            Err(error) => Reporter::default().cannot_run("cannot-package", error.to_string()),
        }
    }

    fn deliver(&self) -> Result<Package, Error> {
        let destination: Option<Destination> = self.push.as_deref().map(str::parse).transpose()?;
        let crds = if self.no_input_crds { InputCrds::Omitted } else { InputCrds::Included };
        let binaries = self.binaries()?;
        let package = Package::build(&binaries, crds)?;
        if let Some(file) = self.output.clone().or_else(|| destination.is_none().then(|| DEFAULT_FILE.into()))
        {
            let is_the_file = |binary: &PathBuf| binary.canonicalize().ok() == file.canonicalize().ok();
            if binaries.iter().any(is_the_file) {
                return Err(Error::Write {
                    path: file,
                    source: io::Error::other("it is the binary to package"),
                });
            }
            package.write(&file)?;
        }
        if let Some(destination) = destination {
            package.push(&destination)?;
        }
        Ok(package)
    }

    fn binaries(&self) -> Result<Vec<PathBuf>, Error> {
        if !self.binary.is_empty() {
            return Ok(self.binary.clone());
        }
        let own =
            std::env::current_exe().map_err(|source| Error::Read { path: "this program".into(), source })?;
        Ok(vec![own])
    }
}
