//! Writes the findings of `check` and `validate` to standard output, a module for each format for programs.

mod github;
pub mod json;
mod sarif;

use std::io::{self, BufWriter, Write};

use clap::{Args, ValueEnum};
use tenon_fleet::{LoadError, Report};
use tenon_value::{Diagnostic, Location, Severity};

use crate::Status;
use crate::report::{Reporter, render};

#[derive(Args)]
pub struct Reporting {
    /// How to write the findings.
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Exit with 1 for warnings too.
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// For people, with the lines in question.
    #[default]
    Text,
    /// One JSON object.
    Json,
    /// SARIF 2.1.0, for code scanning and editors.
    Sarif,
    /// Annotations for GitHub Actions.
    Github,
}

impl Reporting {
    /// Input that is too broken to be checked is a finding like any other, so that CI shows it in place.
    pub fn finish(&self, outcome: Result<Report, LoadError>) -> Status {
        let mut reporter = Reporter::default();
        let report = match outcome {
            Ok(report) => report,
            Err(LoadError::Invalid(errors)) => Report::of(errors),
            Err(unusable) => return reporter.abort(unusable),
        };
        let written = self.write(&report);
        reporter.note(&summary(&report));
        let least = if self.deny_warnings { Severity::Warning } else { Severity::Error };
        match reporter.finish(written) {
            Status::Fine if report.findings.iter().any(|finding| finding.severity >= least) => Status::Errors,
            status => status,
        }
    }

    fn write(&self, report: &Report) -> io::Result<()> {
        let lines = |line: fn(&Diagnostic) -> String| report.findings.iter().map(line).collect();
        let text: String = match self.format {
            Format::Text => lines(|finding| render(finding) + "\n\n"),
            Format::Github => lines(github::annotation),
            Format::Json => tenon_value::json::to_string_pretty(&json::document(report).into()) + "\n",
            Format::Sarif => tenon_value::json::to_string_pretty(&sarif::log(report).into()) + "\n",
        };
        let mut stdout = BufWriter::new(anstream::stdout().lock());
        stdout.write_all(text.as_bytes())?;
        stdout.flush()
    }
}

fn summary(report: &Report) -> String {
    let some = |count: usize, noun: &str| match count {
        0 => None,
        1 => Some(format!("1 {noun}")),
        _ => Some(format!("{count} {noun}s")),
    };
    let list = |parts: [Option<String>; 2]| Vec::from_iter(parts.into_iter().flatten()).join(" and ");
    let found = list([
        some(report.count(Severity::Error), "error"),
        some(report.count(Severity::Warning), "warning"),
    ]);
    let checked = list([some(report.compositions, "Composition"), some(report.objects, "object")]);
    let mut summary = if found.is_empty() { "no errors or warnings".to_owned() } else { found };
    summary.extend((!checked.is_empty()).then(|| format!(" in {checked}")));
    summary.extend(some(report.allowed, "finding").map(|allowed| format!("; {allowed} allowed")));
    summary
}

/// A severity's name in JSON and SARIF.
fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

/// The lines and columns where a location starts and where it has ended.
fn corners(location: &Location) -> [(usize, usize); 2] {
    let end = location.span().end;
    [location.line_and_column(), Location::new(location.source(), end..end).line_and_column()]
}

/// The message, the notes and the help, a line each.
fn full_text(finding: &Diagnostic) -> String {
    let main = finding.labels.first().map(|label| &label.text).filter(|text| !text.is_empty());
    let lines = std::iter::once(&finding.message).chain(main).chain(&finding.notes).chain(&finding.help);
    Vec::from_iter(lines.map(|line| crate::report::printable(line))).join("\n")
}
