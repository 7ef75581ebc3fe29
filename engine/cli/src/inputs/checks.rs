use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tenon_fleet::{Allowance, MissingSchemas, Sources, Validation};

/// What objects are checked against, and what is not to be reported.
#[derive(Args)]
pub struct Checks {
    /// CRDs and XRDs: a file or a folder. Of two that define one kind, the later counts.
    #[arg(long, value_name = "PATH")]
    schemas: Vec<PathBuf>,

    /// What a kind without a schema is. Without this, the project says.
    #[arg(long, value_enum, value_name = "LEVEL")]
    missing_schemas: Option<Missing>,

    /// Do not report the findings that have this code.
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = allowance)]
    allow: Vec<Allowance>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Missing {
    /// Not checked, and listed once.
    Note,
    /// An error.
    Error,
}

impl Checks {
    pub fn sources(&self, validation: Validation) -> Sources {
        let mut sources = Sources::default();
        sources.validation = validation;
        sources.schemas.clone_from(&self.schemas);
        sources.allow.clone_from(&self.allow);
        sources.missing_schemas = self.missing_schemas.map(|level| match level {
            Missing::Note => MissingSchemas::Note,
            Missing::Error => MissingSchemas::Error,
        });
        sources
    }
}

fn allowance(code: &str) -> Result<Allowance, String> {
    Allowance::new(code).map_err(|error| error.to_string())
}
