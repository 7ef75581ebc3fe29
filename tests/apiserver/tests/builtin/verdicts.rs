//! tenon's verdicts on built-in kinds, against the server's dry runs.

use std::collections::BTreeSet;

use tenon_schema::{Write, built_in, built_in_kinds};
use tenon_value::{Object, Severity, Value, map};

use crate::samples::{SAMPLES, Site, sites};
use crate::{other_version, say_skipped};

fn violations(object: &Value) -> Vec<String> {
    let object = object.as_map().expect("it is an object");
    let crd = built_in(object.group(), object.kind()).expect("its kind is built in");
    let violations = crd.admit(object, None, Write::Create).violations.into_iter();
    violations.filter(|it| it.severity == Severity::Error).map(|it| it.message).collect()
}

/// One for each field of each type; `metadata` has its own rules in every kind.
fn distinct_sites() -> Vec<Site> {
    let (mut sites, mut seen) = (sites(), BTreeSet::new());
    sites.retain(|site| {
        let place = site
            .owner
            .ends_with("ObjectMeta")
            .then(|| format!("{} {}", site.sample["kind"].text(), site.path));
        seen.insert((site.owner.clone(), site.field.clone(), place))
    });
    sites
}

fn describe(site: &Site, change: &str) -> String {
    format!("{} {}, {change}", site.sample["kind"].text(), site.path)
}

#[test]
fn every_kind_can_be_built_and_no_other() {
    for (group, kind) in built_in_kinds() {
        assert!(std::ptr::eq(built_in(group, kind).unwrap(), built_in(group, kind).unwrap()));
    }
    assert!(built_in("apps", "Deployment").is_some() && built_in("", "Deployment").is_none());
}

#[test]
fn valid_manifests_pass() {
    let refused: Vec<_> = SAMPLES.iter().flat_map(violations).collect();
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
fn every_typo_and_wrong_type_is_refused_by_both() {
    let mut missed = Vec::new();
    for site in distinct_sites() {
        let wrong = if site.value.as_bool().is_some() { Value::from("true") } else { Value::Bool(true) };
        for (change, object) in
            [("typo", site.renamed(&format!("{}x", site.field))), ("wrong type", site.with(wrong))]
        {
            if violations(&object).is_empty() || site.is_accepted(&object) {
                missed.push(describe(&site, change));
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn nothing_that_the_server_takes_is_refused() {
    if let Some(version) = other_version() {
        return say_skipped("the search for false alarms on built-in kinds", &version);
    }
    let (mut false_alarms, mut tried, mut refused) = (Vec::new(), 0, 0);
    for site in distinct_sites() {
        for (change, object) in changes(&site) {
            let violations = violations(&object);
            tried += 1;
            refused += usize::from(!violations.is_empty());
            // The server makes up a name for this one kind, which nothing can then apply to.
            let is_known =
                object["kind"].text() == "LimitRange" && object["metadata"]["name"].text().is_empty();
            if !violations.is_empty() && !is_known && site.is_accepted(&object) {
                false_alarms.push(format!("{}: {violations:?}", describe(&site, &change)));
            }
        }
    }
    println!("{tried} changes, of which tenon refused {refused}");
    assert!(refused > 500, "too few changes reach a rule");
    assert!(false_alarms.is_empty(), "{false_alarms:#?}");
}

fn changes(site: &Site) -> Vec<(String, Value)> {
    let others: Vec<Value> = match site.value {
        Value::Map(_) => vec![map! {}.into()],
        Value::List(items) => {
            let and = |item: &Value| items.iter().chain([item]).cloned().collect();
            let extras = items.first().into_iter().chain([&Value::Null]);
            extras.map(and).chain([Value::from_iter::<[Value; 0]>([])]).collect()
        }
        Value::Int(_) | Value::Float(_) => {
            vec![0.into(), (-1).into(), (1 << 40).into(), Value::number(1.5), "1".into()]
        }
        _ => vec!["".into(), "Some_Name:1".into(), "a.b".into(), "1".into(), 1.into()],
    };
    let changed =
        others.into_iter().chain([Value::Null]).map(|value| (format!("{value:?}"), site.with(value)));
    changed.chain([("left out".to_owned(), site.without())]).collect()
}
