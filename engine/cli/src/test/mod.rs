//! `tenon test`.

mod coverage;
pub mod diff;
mod junit;
pub mod suites;
pub mod summary;
mod targets;

use std::path::PathBuf;

use clap::Args;
use tenon_fleet::testing::Mode;

use crate::Status;
use crate::report::Reporter;
use coverage::CoverageFlags;
use suites::Suites;
use summary::Tally;

const EXAMPLES: &str = "\
Examples:
  tenon test                         (the nearest tenon.yaml, or else every project below)
  tenon test --filter acme --update
  tenon test apis/ claims/ --snapshots snapshots/";

/// Compare every claim with its snapshot, and run the test files.
///
/// A snapshot that is missing, has changed or has no test fails the run, and so does finding no test.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct TestCommand {
    /// Write the snapshots that are missing or have changed, and remove those that have no test.
    #[arg(short, long)]
    update: bool,

    /// Also write the results to this file, as JUnit XML.
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    suites: Suites,

    #[command(flatten)]
    coverage: CoverageFlags,
}

impl TestCommand {
    pub fn run(&self) -> Status {
        let (mut reporter, mode) =
            (Reporter::default(), if self.update { Mode::Update } else { Mode::Compare });
        let runs = match self.suites.run(mode, self.coverage.are_given(), &mut reporter) {
            Ok(runs) => runs,
            Err(error) => return reporter.abort(error),
        };
        let tally = Tally::of(&runs);
        let written = summary::print(&runs, &tally, mode).and(self.coverage.report(&runs, &mut reporter));
        if let Err(problem) = self.coverage.write_lcov(&runs) {
            return reporter.cannot_run("unwritable", problem);
        }
        if let Some(path) = &self.junit
            && let Err(error) = junit::write(path, &runs, mode)
        {
            return reporter.cannot_run("unwritable", format!("cannot write `{}`: {error}", path.display()));
        }
        match reporter.finish(written) {
            Status::Fine if mode == Mode::Compare && tally.changes() > 0 => Status::Errors,
            status => status,
        }
    }
}
