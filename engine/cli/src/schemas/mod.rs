//! `tenon schemas`: getting the schemas of providers, and giving ours to editors.

mod cluster;
mod export;
mod packages;
mod pull;

use std::io::{self, Write};

use clap::{Args, Subcommand};
use tenon_fleet::LoadError;
use tenon_registry::Error;
use tenon_value::Diagnostic;

pub use pull::is_path;

use crate::Status;
use crate::report::Reporter;

/// Get schemas from packages and clusters, or write JSON Schemas for editors.
#[derive(Args)]
pub struct SchemasCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    Pull(pull::PullCommand),
    Export(export::ExportCommand),
}

/// Says what is done as it is done. The work goes on when nobody reads.
struct Output {
    reporter: Reporter,
    written: io::Result<()>,
}

impl SchemasCommand {
    pub fn run(&self) -> Status {
        let mut output = Output { reporter: Reporter::default(), written: Ok(()) };
        let result = match &self.action {
            Action::Pull(command) => command.run(&mut output),
            Action::Export(command) => command.run(&mut output),
        };
        match result {
            Ok(()) => output.reporter.finish(output.written),
            Err(error) => output.reporter.abort(error),
        }
    }
}

impl Output {
    fn line(&mut self, text: &str) {
        if self.written.is_ok() {
            self.written = writeln!(io::stdout(), "{text}");
        }
    }
}

fn schemas(count: usize) -> String {
    format!("{count} schema{}", if count == 1 { "" } else { "s" })
}

/// A fault of the package is bad input; any other kept the command from running.
pub fn lower(error: Error) -> LoadError {
    let diagnostic = |code| Diagnostic::error(code, error.to_string());
    match error {
        Error::NotFound { .. } | Error::NotPackage { .. } | Error::Corrupt { .. } => {
            diagnostic("invalid-package").into()
        }
        Error::NotModule { .. } => diagnostic("invalid-module").into(),
        Error::TooLarge { .. } => diagnostic("limit").into(),
        Error::Read { .. } => LoadError::Unusable(diagnostic("unreadable")),
        Error::Write { .. } => LoadError::Unusable(diagnostic("unwritable")),
        _ => LoadError::Unusable(diagnostic("cannot-pull")),
    }
}
