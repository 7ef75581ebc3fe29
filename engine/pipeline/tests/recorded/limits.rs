//! What upstream has no answer to: inputs that crash it, and those past tenon's limits.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use tenon_pipeline::steps::{Builtin, Builtins};
use tenon_pipeline::{Call, NoTemplateFiles};
use tenon_value::json;

use super::{LiveHost, protojson};

/// The code of the error, if there is one, for a request with these fields.
fn error(builtin: Builtin, fields: &str) -> Option<&'static str> {
    let request = protojson::request(&json::parse(&format!("{{{fields}}}")).expect("it is JSON"));
    let mut host = LiveHost(ChaCha20Rng::seed_from_u64(0));
    let response = Builtins::default().run(builtin, &request, &NoTemplateFiles, &mut Call::new(&mut host));
    response.err().map(|error| error.code)
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

/// Runs the sequencer on so many resources, which are both observed and desired.
fn sequence(input: &str, resources: usize) -> Option<&'static str> {
    let state = format!(r#"{{"resources": {{{}}}}}"#, each(resources, |n| format!(r#""r{n}": {{}}"#)));
    error(Builtin::Sequencer, &format!(r#""input": {{{input}}}, "observed": {state}, "desired": {state}"#))
}

#[test]
fn inputs_that_crash_upstream_are_errors() {
    let label = r#"{"type": "Selector", "selector": {"matchLabels": [{"type": "Value"}]}}"#;
    for source in ["{}", r#"{"type": "Selector"}"#, label] {
        let input = format!(r#""input": {{"spec": {{"environmentConfigs": [{source}]}}}}"#);
        assert_eq!(error(Builtin::EnvironmentConfigs, &input), Some("invalid-input"), "{source}");
    }
    let reset = r#""input": {"resetCompositeReadiness": true, "rules": [{"sequence": ["a", "b"]}]}"#;
    for fields in [reset.to_owned(), format!(r#"{reset}, "desired": {{"resources": {{"b": {{}}}}}}"#)] {
        assert_eq!(error(Builtin::Sequencer, &fields), Some("invalid-input"), "{fields}");
    }
}

#[test]
fn usages_are_bounded() {
    let input = r#""enableDeletionSequencing": true, "rules": [{"sequence": ["r.*", "r.*"]}]"#;
    assert_eq!((sequence(input, 30), sequence(input, 200)), (None, Some("limit")));
}

#[test]
fn searches_are_bounded() {
    let input = |items| {
        let items = each(items, |_| r#""x.{1000}""#.to_owned());
        format!(r#""enableDeletionSequencing": true, "rules": [{{"sequence": [{items}]}}]"#)
    };
    assert_eq!((sequence(&input(2), 100), sequence(&input(2000), 100)), (None, Some("limit")));
}

#[test]
fn conditions_are_bounded() {
    let input = |depth| {
        let loops = "desired.resources.all(name, ".repeat(depth);
        format!(r#""rules": [{{"condition": "{loops}true{}"}}]"#, ")".repeat(depth))
    };
    assert_eq!((sequence(&input(2), 100), sequence(&input(9), 100)), (None, Some("limit")));
}

#[test]
fn what_field_paths_make_is_bounded() {
    let nest = |sources, path: &str| {
        let found = each(sources, |n| format!(r#""environment-config-{n}": {{"items": [{{}}]}}"#));
        let sources = each(sources, |_| format!(r#"{{"ref": {{}}, "toFieldPath": "a{path}"}}"#));
        let input = format!(r#""input": {{"spec": {{"environmentConfigs": [{sources}]}}}}"#);
        error(Builtin::EnvironmentConfigs, &format!(r#"{input}, "requiredResources": {{{found}}}"#))
    };
    assert_eq!((nest(1, &".a".repeat(20)), nest(1, &".a".repeat(300))), (None, Some("limit")));
    assert_eq!((nest(2, &"[1024]".repeat(5)), nest(200, &"[1024]".repeat(5))), (None, Some("limit")));
}
