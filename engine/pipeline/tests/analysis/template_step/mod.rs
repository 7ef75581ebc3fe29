//! The `Template` step, in both dialects.

mod fields;
mod injection;
mod limits;
mod names;
mod ordering;
mod paths;

use tenon_value::Diagnostic;

use crate::support::{expect_in_steps, findings_in_steps, spelt_out};

/// The resources that [`jinja`] and [`go`] put beside the one that they test.
const OTHERS: &str = "- {name: bucket, template: '{apiVersion: example.org/v1, kind: Bucket}'}\n\
                      - {name: queue, template: '{apiVersion: example.org/v1, kind: Queue}'}";

/// A step with some fields in its input.
fn step(input: &str) -> String {
    let head = "apiVersion: tenon.fn.crossplane.io/v1alpha1\nkind: Template";
    let input = format!("{head}\n{input}").replace('\n', "\n    ");
    format!("- step: s\n  functionRef: {{name: function-tenon}}\n  input:\n    {input}\n")
}

/// A template as the value of a key that is indented by two.
fn block(template: &str) -> String {
    format!("|2\n    {}", spelt_out(template).replace('\n', "\n    "))
}

/// The input for a resource `own` with this body.
fn jinja(body: &str) -> String {
    format!("resources:\n{OTHERS}\n- name: own\n  template: {}", block(body))
}

fn go(body: &str) -> String {
    format!("dialect: Go\n{}", jinja(body))
}

/// Asserts that each input has findings at just the places «between marks», all of this code.
#[track_caller]
fn expect<S: AsRef<str>>(code: &str, inputs: impl IntoIterator<Item = S>) {
    for input in inputs {
        expect_in_steps(code, &step(input.as_ref()));
        assert!(findings(input.as_ref()).iter().all(|finding| finding.code == code), "{}", input.as_ref());
    }
}

fn findings(input: &str) -> Vec<Diagnostic> {
    findings_in_steps(&step(&input.replace(['«', '»'], "")))
}

/// The severity, the message and the help of an input's one finding.
#[track_caller]
fn said(input: &str) -> String {
    let [found] = &findings(input)[..] else { panic!("not one finding: {:#?}", findings(input)) };
    format!("{:?}: {}; {}", found.severity, found.message, found.help.as_deref().unwrap_or("no help"))
}

#[test]
fn a_step_that_cannot_be_read_gives_its_error() {
    for (input, code) in [
        ("resorces: []".to_owned(), "invalid-input"),
        ("resources: [{name: a, file: absent.j2}]".to_owned(), "template-file"),
        (jinja("{% if %}"), "template-syntax"),
        (jinja("{% if false %}{{ 1 | uper }}{% endif %}"), "template-syntax"),
        (jinja("{{ 1 is evn }}"), "template-syntax"),
        (go("{{ qoute 1 }}"), "template-syntax"),
    ] {
        assert_eq!(Vec::from_iter(findings(&input).iter().map(|finding| finding.code)), [code], "{input}");
    }
}
