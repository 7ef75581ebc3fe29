use std::path::PathBuf;

use clap::Args;
use tenon_fleet::{Validation, validate_manifests};

use crate::Status;
use crate::findings::Reporting;
use crate::inputs::{Checks, Verb, with_paths};

const EXAMPLES: &str = "\
Examples:
  tenon validate manifests/ --schemas crds/
  tenon validate claim.yaml --schemas xrd.yaml --old claim-on-main.yaml
  helm template ./chart | tenon validate -";

/// Check any manifests against their CRDs and XRDs, as the API server would.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ValidateCommand {
    /// Files, folders, or `-` for standard input. CRDs and XRDs among them count as schemas too.
    paths: Vec<PathBuf>,

    /// The objects as they are now. A manifest for one of them is checked as an update, with transition rules.
    #[arg(long, value_name = "PATH")]
    old: Vec<PathBuf>,

    #[command(flatten)]
    checks: Checks,

    #[command(flatten)]
    reporting: Reporting,
}

impl ValidateCommand {
    pub fn run(&self) -> Status {
        let sources = with_paths(self.checks.sources(Validation::Strict), &self.paths, Verb::Check);
        self.reporting.finish(sources.and_then(|sources| validate_manifests(&sources, &self.old)))
    }
}
