//! SARIF 2.1.0. It holds no excerpts, which could show secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use tenon_fleet::{Report, codes};
use tenon_value::go::url::{Part, escape};
use tenon_value::{Diagnostic, Label, Map, Value, map};

use super::{corners, full_text, level};

pub fn log(report: &Report) -> Map {
    let used: BTreeSet<_> = report.findings.iter().map(|finding| finding.code).collect();
    let mut meanings = BTreeMap::<_, Vec<_>>::new();
    codes().for_each(|(code, meaning)| meanings.entry(code).or_default().push(meaning));
    let rule = |code: &str| {
        let meaning = meanings.get(code).map_or_else(|| code.to_owned(), |meanings| meanings.join(" "));
        map! { "id" => code, "shortDescription" => map! { "text" => without_links(&meaning) } }
    };
    let rules: Value = used.into_iter().map(rule).collect();
    let run = map! {
        "tool" => map! { "driver" => map! { "name" => "tenon", "version" => env!("CARGO_PKG_VERSION"), "rules" => rules } },
        "columnKind" => "unicodeCodePoints",
        "results" => report.findings.iter().map(result).collect::<Value>(),
    };
    map! {
        "$schema" => "https://json.schemastore.org/sarif-2.1.0.json", "version" => "2.1.0",
        "runs" => Value::from_iter([run]),
    }
}

fn result(finding: &Diagnostic) -> Map {
    let related = (1..).zip(finding.labels.iter().skip(1)).map(|(id, label): (i64, _)| {
        let mut place = place(label);
        place.insert("id", id);
        place.insert("message", message(&label.text));
        place
    });
    map! {
        "ruleId" => finding.code,
        "level" => level(finding.severity),
        "message" => message(&full_text(finding)),
        "locations" => finding.labels.first().map(place).into_iter().collect::<Value>(),
        "relatedLocations" => related.collect::<Value>(),
    }
}

/// In SARIF's text `[a](b)` is a link and `{0}` a placeholder. Names from a claim must make neither.
fn message(text: &str) -> Map {
    map! { "text" => text.replace("](", "] (").replace('{', "{{").replace('}', "}}") }
}

fn place(Label { location, .. }: &Label) -> Map {
    let [(line, column), (end_line, end_column)] = corners(location);
    let region = map! {
        "startLine" => line as i64, "startColumn" => column as i64, "endLine" => end_line as i64, "endColumn" => end_column as i64,
    };
    let artifact = map! { "uri" => uri(location.source().name()) };
    map! { "physicalLocation" => map! { "artifactLocation" => artifact, "region" => region } }
}

fn uri(file: &str) -> String {
    let path = escape(file.replace(std::path::MAIN_SEPARATOR, "/").as_bytes(), Part::Path);
    let scheme = if Path::new(file).has_root() { "file://" } else { "" };
    // Before the first `/`, a colon would end a scheme.
    format!("{scheme}{}", String::from_utf8_lossy(&path).replace(':', "%3A"))
}

/// The manual's links lead nowhere from a log.
fn without_links(markdown: &str) -> String {
    let Some((before, after)) = markdown.split_once("](") else { return markdown.to_owned() };
    let (start, label) = before.rsplit_once('[').unwrap_or(("", before));
    format!("{start}{label}{}", without_links(after.split_once(')').map_or("", |(_, rest)| rest)))
}
