use tenon_fleet::Report;
use tenon_value::{Diagnostic, Label, Map, Severity, Value, map};

use super::{corners, level};

/// Raised only if a field is removed or changes its meaning.
const VERSION: i64 = 1;

pub fn document(report: &Report) -> Map {
    let summary = map! {
        "errors" => report.count(Severity::Error) as i64,
        "warnings" => report.count(Severity::Warning) as i64,
        "allowed" => report.allowed as i64,
        "compositions" => report.compositions as i64,
        "objects" => report.objects as i64,
    };
    let findings: Value = report.findings.iter().map(finding).collect();
    map! { "version" => VERSION, "findings" => findings, "summary" => summary }
}

pub fn finding(finding: &Diagnostic) -> Map {
    map! {
        "code" => finding.code,
        "severity" => level(finding.severity),
        "message" => finding.message.as_str(),
        "location" => finding.labels.first().map_or(Value::Null, |label| place(label).into()),
        "related" => finding.labels.iter().skip(1).map(place).collect::<Value>(),
        "notes" => finding.notes.iter().map(String::as_str).collect::<Value>(),
        "help" => finding.help.as_deref().map_or(Value::Null, Value::from),
    }
}

fn place(Label { location, text }: &Label) -> Map {
    let [(line, column), (end_line, end_column)] = corners(location);
    map! {
        "file" => location.source().name(), "label" => text.as_str(),
        "line" => line as i64, "column" => column as i64, "endLine" => end_line as i64, "endColumn" => end_column as i64,
    }
}
