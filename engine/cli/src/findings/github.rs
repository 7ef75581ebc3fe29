//! Workflow commands, which GitHub Actions shows beside the lines of a pull request.

use tenon_value::{Diagnostic, Severity};

use super::{corners, full_text};
use crate::report::printable;

pub fn annotation(finding: &Diagnostic) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let place = finding.location().map(|location| {
        let [(line, column), (end_line, end_column)] = corners(location);
        let file = escape(&printable(location.source().name())).replace(':', "%3A").replace(',', "%2C");
        // GitHub takes columns only within one line.
        let columns = (line == end_line).then(|| format!("col={column},endColumn={end_column},"));
        format!("file={file},line={line},endLine={end_line},{}", columns.unwrap_or_default())
    });
    format!(
        "::{command} {}title={}::{}\n",
        place.unwrap_or_default(),
        finding.code,
        escape(&full_text(finding))
    )
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
