use tenon_pipeline::protocol::{Capability, Match, Ready, RequestMeta};
use tenon_value::Value;

use crate::support::{Step, managed, names, object, status, waiting, xr};

const BY_LABEL: &str = "
lookups: [{name: maps, apiVersion: v1, kind: ConfigMap, matchLabels: {app: '{{ xr.metadata.name }}'}, WHERE}]
status: 'found: {{ lookups.maps | map(attribute=\"metadata.namespace\") | list }}'";

fn found(place: &str, xr: &str) -> Value {
    let mut step = Step::new(&BY_LABEL.replace("WHERE", place)).xr(xr);
    let map = |namespace| {
        object(&format!("{{kind: ConfigMap, metadata: {{name: m, namespace: {namespace}}}}}")).into()
    };
    step.0.extra_resources.insert("maps".into(), ["theirs", "ours"].map(map).into());
    status(&step.run())["found"].clone()
}

#[test]
fn a_lookup_honours_its_namespace_whatever_crossplane_sends() {
    assert_eq!(found("namespace: ours", "{}"), Value::from_iter(["ours"]));
    assert_eq!(found("", "metadata: {namespace: ours}"), Value::from_iter(["ours"]));
    assert_eq!(
        found("allNamespaces: true", "metadata: {namespace: ours}"),
        Value::from_iter(["ours", "theirs"])
    );
}

#[test]
fn it_asks_in_the_field_that_its_crossplane_reads() {
    let mut step = Step::new(&BY_LABEL.replace("WHERE", "namespace: ours"));
    let old = step.run().requirements.unwrap();
    step.0.meta = Some(RequestMeta { capabilities: Capability::all(), ..RequestMeta::default() });
    let new = step.run().requirements.unwrap();
    assert_eq!((&old.extra_resources, &old.resources), (&new.resources, &new.extra_resources));
    let selector = &new.resources["maps"];
    assert_eq!(
        (&selector.matching, selector.namespace.as_deref()),
        (&Match::Labels(object("app: shop")), Some("ours"))
    );
}

#[test]
fn an_empty_selector_is_refused() {
    let step = |selector| {
        Step::new(&format!(
            "{{status: 'a: 1', lookups: [{{name: a, apiVersion: v1, kind: Secret, {selector}}}]}}"
        ))
        .xr("spec: {blank: ''}")
    };
    for selector in ["", "matchLabels: {}"] {
        step(selector).fails("invalid-input", "this selector is empty");
    }
    for selector in [
        "matchName: '{{ spec.blank }}'",
        "matchLabels: {a: '{{ spec.blank }}'}",
        "matchName: a, namespace: '{{ spec.blank }}'",
    ] {
        step(selector).fails("template-error", "comes out empty");
    }
}

#[test]
fn a_lookup_may_read_an_earlier_one() {
    let mut step = Step::new(
        "status: 'a: 1'
lookups:
  - {name: first, apiVersion: v1, kind: ConfigMap, matchName: start}
  - {name: second, apiVersion: v1, kind: ConfigMap, matchName: '{{ lookups.first.data.next }}'}",
    );
    assert_eq!(Vec::from_iter(step.run().requirements.unwrap().extra_resources.keys()), ["first"]);
    step.0.extra_resources.insert("first".into(), vec![object("data: {next: end}").into()]);
    assert_eq!(
        step.run().requirements.unwrap().extra_resources["second"].matching,
        Match::Name("end".into())
    );
}

#[test]
fn a_resource_waits_for_a_lookup_and_outlasts_it() {
    let run = |found: &[&str], exists: bool| {
        let mut step = Step::new(
            "lookups: [{name: net, apiVersion: a.example.org/v1, kind: Thing, matchName: net}]
resources: [{name: a, dependsOn: [lookups.net], template: BODY}]",
        );
        step.0
            .extra_resources
            .insert("net".into(), found.iter().map(|ready| managed("net", ready).into()).collect());
        if exists { step.with("a", "True").run() } else { step.run() }
    };
    assert_eq!((names(&run(&["True"], false)), waiting(&run(&["True"], false))), (vec!["a"], None));
    assert!(names(&run(&["False"], false)).is_empty());
    assert_eq!(
        (names(&run(&[], true)), waiting(&run(&[], true))),
        (vec!["a"], Some("a waits for lookups.net"))
    );
}

#[test]
fn a_status_that_waits_for_a_lookup_keeps_the_xr_unready() {
    let mut step = Step::new(
        "{lookups: [{name: net, apiVersion: v1, kind: ConfigMap, matchName: net}], status: {dependsOn: [lookups.net], template: 'a: 1'}}",
    )
    .xr("metadata: {namespace: ours}");
    step.0.extra_resources.insert("net".into(), Vec::new());
    let response = step.run();
    assert_eq!(
        (waiting(&response), xr(&response).ready),
        (Some("status waits for lookups.net"), Ready::False)
    );
    assert_eq!(response.requirements.unwrap().extra_resources["net"].namespace.as_deref(), Some("ours"));
}
