//! The results as JUnit XML, which CI systems show.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tenon_fleet::testing::{ChangeKind, Mode, TestResult};
use tenon_value::Diagnostic;

use super::diff;
use super::suites::Run;
use crate::report::render;

/// How many lines of a diff a test case holds.
const MAX_LINES: usize = 200;

/// Why a test case did not pass.
struct Problem {
    kind: &'static str,
    message: String,
    details: String,
}

pub fn write(path: &Path, runs: &[Run], mode: Mode) -> io::Result<()> {
    let suites: String = runs.iter().map(|run| suite(run, mode)).collect();
    let xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tenon\">\n{suites}</testsuites>\n"
    );
    write_report(path, &xml)
}

/// Writes a file whole or not at all, unless it is no plain file.
pub fn write_report(path: &Path, text: &str) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, text);
    }
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    std::fs::create_dir_all(&folder)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

fn suite(run: &Run, mode: Mode) -> String {
    let (mut cases, mut failures) = (String::new(), 0);
    let loading = of_errors(&run.errors);
    if let Some(problem) = &loading {
        cases += &format!(
            "    <testcase name=\"loading\" classname=\"tenon\">{}</testcase>\n",
            element("error", problem)
        );
    }
    for result in &run.results {
        let problem =
            of_errors(&result.errors).or_else(|| of_change(result).filter(|_| mode == Mode::Compare));
        failures += usize::from(problem.is_some());
        let (name, file, time) =
            (attribute(&result.name), attribute(&result.file), result.elapsed.as_secs_f64());
        let failure = problem.map(|problem| element("failure", &problem)).unwrap_or_default();
        cases += &format!(
            "    <testcase name=\"{name}\" classname=\"{file}\" file=\"{file}\" time=\"{time:.3}\">{failure}</testcase>\n"
        );
    }
    let name = attribute(if run.project.is_empty() { "tenon" } else { &run.project });
    let errors = usize::from(loading.is_some());
    let (tests, time) = (
        run.results.len() + errors,
        run.results.iter().map(|each| each.elapsed).sum::<std::time::Duration>(),
    );
    let counts = format!(
        "tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{:.3}\"",
        time.as_secs_f64()
    );
    format!("  <testsuite name=\"{name}\" {counts}>\n{cases}  </testsuite>\n")
}

fn of_errors(errors: &[Diagnostic]) -> Option<Problem> {
    let first = errors.first()?;
    let details = Vec::from_iter(errors.iter().map(render)).join("\n\n");
    Some(Problem { kind: first.code, message: first.to_string(), details })
}

fn of_change(result: &TestResult) -> Option<Problem> {
    let change = result.change.as_ref()?;
    let (kind, state) = match change.kind() {
        ChangeKind::Changed => ("snapshot-changed", "has changed"),
        ChangeKind::Missing => ("snapshot-missing", "is missing"),
        ChangeKind::Orphaned => ("snapshot-orphaned", "has no test"),
    };
    let mut lines = if change.kind() == ChangeKind::Changed { diff::lines(change) } else { Vec::new() };
    if lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES);
        lines.push("…".to_owned());
    }
    lines.push("Run `tenon review` or `tenon test --update`.".to_owned());
    Some(Problem {
        kind,
        message: format!("`{}` {state}", change.path().display()),
        details: lines.join("\n"),
    })
}

fn element(name: &str, Problem { kind, message, details }: &Problem) -> String {
    let details = text(&anstream::adapter::strip_str(details).to_string());
    format!("<{name} type=\"{kind}\" message=\"{}\">{details}</{name}>", attribute(message))
}

fn attribute(value: &str) -> String {
    text(value).replace('\n', "&#10;")
}

/// XML has no way to write most control characters, so they are spelt out.
fn text(value: &str) -> String {
    let mut escaped = String::with_capacity(value.len());
    for c in value.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\n' => escaped.push(c),
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => escaped.extend(c.escape_default()),
            _ => escaped.push(c),
        }
    }
    escaped
}
