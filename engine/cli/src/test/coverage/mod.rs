//! `tenon test --coverage`: which branches of the templates no test takes.

mod files;
mod lcov;
mod table;

use std::io;
use std::path::PathBuf;

use clap::Args;
use tenon_value::Diagnostic;

use super::suites::Run;
use crate::report::Reporter;
use files::Files;

/// The flags that ask for coverage.
#[derive(Args)]
#[command(next_help_heading = "Coverage")]
pub struct CoverageFlags {
    /// Show how many branches of each template file the tests take, and which they do not.
    #[arg(long)]
    coverage: bool,

    /// Also write the coverage to this file, as LCOV.
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,

    /// Fail if the tests take less than this share of all branches.
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    coverage_threshold: Option<f64>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("it must be a number from 0 to 100")
}

impl CoverageFlags {
    pub fn are_given(&self) -> bool {
        self.coverage || self.lcov.is_some() || self.coverage_threshold.is_some()
    }

    /// Prints the table and judges the threshold.
    pub fn report(&self, runs: &[Run], reporter: &mut Reporter) -> io::Result<()> {
        if !self.are_given() {
            return Ok(());
        }
        let files = Files::of(runs);
        let (written, total) = (table::print(&files), files.total());
        if let Some(threshold) = self.coverage_threshold.filter(|&threshold| !total.meets(threshold)) {
            let message = format!(
                "the tests take {} of {} branches, {total}, which is below the threshold of {threshold}%",
                total.taken, total.all
            );
            let is_partial = runs.iter().any(|run| run.left_out > 0);
            let help =
                if is_partial { "run all tests, not a part" } else { "add tests that take the others" };
            reporter.report(&Diagnostic::error("low-coverage", message).help(help));
        }
        written
    }

    pub fn write_lcov(&self, runs: &[Run]) -> Result<(), String> {
        let Some(path) = &self.lcov else { return Ok(()) };
        super::junit::write_report(path, &lcov::text(&Files::of(runs)))
            .map_err(|error| format!("cannot write `{}`: {error}", path.display()))
    }
}
