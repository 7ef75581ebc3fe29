//! `--junit`.

use std::fs;

use super::{recorded, says};
use crate::output_dir::claim;

#[test]
fn every_result_is_a_case_and_text_stays_text() {
    let project = recorded(["changed", "gone", "kept"]);
    fs::remove_file(project.path("claims/gone.yaml")).unwrap();
    project.write("claims/changed.yaml", &claim("changed").replace("0042", "]]></failure><a b='&"));
    let test = r#"{name: "<\"&\0\e[31m\uFFFF\n>", claim: kept, snapshot: false, assert: ['1 < 0']}"#;
    project.write("tests/t.test.yaml", &format!("version: 1\ntests:\n- {test}"));
    says(&project, "test --junit reports/junit.xml", 1, &[]);
    let xml = fs::read_to_string(project.path("reports/junit.xml")).unwrap();

    let tags = xml.split('<').skip(1).map(|rest| rest.split([' ', '>']).next().unwrap());
    let failing = "testcase failure /failure /testcase";
    let cases = format!("{failing} testcase /testcase {failing} {failing}");
    assert_eq!(
        Vec::from_iter(tags).join(" "),
        format!("?xml testsuites testsuite {cases} /testsuite /testsuites")
    );
    for part in [
        r#"tests="4" failures="3" errors="0""#,
        r#"name="tests/t.test.yaml: &lt;&quot;&amp;\u{0}\u{1b}[31m\u{ffff}&#10;&gt;""#,
        "]]&gt;&lt;/failure&gt;",
        r#"type="snapshot-changed""#,
        r#"type="assertion-failed""#,
        r#"type="snapshot-orphaned""#,
    ] {
        assert!(xml.contains(part), "no {part} in:\n{xml}");
    }
    assert!(!xml.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{ffff}'), "{xml:?}");
}

#[test]
fn a_run_that_cannot_load_is_an_error_there_too() {
    let project = recorded(["a"]);
    project.write("claims/a.yaml", "a: [");
    says(&project, "test --junit junit.xml", 1, &[]);
    let xml = fs::read_to_string(project.path("junit.xml")).unwrap();
    assert!(xml.contains(r#"errors="1""#) && xml.contains(r#"<error type="invalid-yaml""#), "{xml}");
    says(&project, "test --junit tenon.yaml/junit.xml", 2, &["cannot write `tenon.yaml/junit.xml`"]);
}
