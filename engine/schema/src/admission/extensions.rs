//! What Kubernetes checks beyond OpenAPI: list types, embedded resources and the `scale` subresource.

use tenon_value::{Map, Value};

use super::report::{Report, Trail};
use super::{lists, metadata};
use crate::names::NameRule;
use crate::node::{Node, Type};

/// Visits each map and list that has a schema.
fn walk(value: &Value, node: &Node, at: &Trail<'_>, visit: &mut impl FnMut(&Value, &Node, &Trail<'_>)) {
    let is_nested = |value: &Value| matches!(value, Value::Map(_) | Value::List(_));
    visit(value, node, at);
    for (name, value) in value.entries().filter(|(_, value)| is_nested(value)) {
        if let Some(field) = node.field(name) {
            walk(value, field, &at.field(name), visit);
        }
    }
    for (index, item) in value.items().iter().enumerate().filter(|(_, item)| is_nested(item)) {
        if let Some(item_node) = node.item() {
            walk(item, item_node, &at.index(index), visit);
        }
    }
}

/// If the `old` object has a duplicate in any list, all are forgiven.
pub(super) fn check_lists(object: &Value, root: &Node, old: Option<&Value>, report: &mut Report) {
    let check = |object: &Value, report: &mut Report| {
        walk(object, root, &Trail::Root, &mut |value, node, at| {
            lists::check_unique(value.items(), node, at, report)
        });
    };
    let before = report.count();
    check(object, report);
    if let Some(old) = old.filter(|_| report.count() > before) {
        let mut earlier = Report::default();
        check(old, &mut earlier);
        if earlier.count() > 0 {
            report.retract(before).for_each(drop);
        }
    }
}

pub(super) fn check_embedded(object: &Value, root: &Node, report: &mut Report) {
    walk(object, root, &Trail::Root, &mut |value, node, at| {
        if let Some(resource) = value.as_map().filter(|_| node.is_embedded) {
            check_type_names(resource, at, report);
            metadata::check(&resource["metadata"], NameRule::PathSegment, &at.field("metadata"), report);
        }
    });
}

fn check_type_names(resource: &Map, at: &Trail<'_>, report: &mut Report) {
    for name in ["apiVersion", "kind"].into_iter().filter(|name| !resource.contains_key(name)) {
        report.missing_field(&at.field(name));
    }
    if resource["apiVersion"].as_str().is_some_and(|text| text.is_empty() || text.matches('/').count() > 1) {
        report.error(
            "invalid-value",
            &at.field("apiVersion"),
            "must be a version, or a group, `/` and a version",
        );
    }
    if resource["kind"].as_str().is_some_and(|kind| !NameRule::Dns1035Label.allows(&kind.to_lowercase())) {
        let problem = "must be at most 63 letters, digits and `-`, with a letter first and no `-` last";
        report.error("invalid-value", &at.field("kind"), problem);
    }
}

/// The schema that a resource of a built-in kind can be held to after decoding: its required fields.
pub(super) fn check_required(object: &Value, root: &Node, report: &mut Report) {
    walk(object, root, &Trail::Root, &mut |value, node, at| {
        let is_absent = |name: &str| value.as_map().is_some_and(|map| !map.contains_key(name));
        for name in node.required.iter().filter(|name| is_absent(name)) {
            report.missing_field(&at.field(name));
        }
    });
}

/// Checks the count of replicas that a dotted `path` of the `scale` subresource leads to.
pub(super) fn check_replicas(value: &Value, path: &str, at: &Trail<'_>, report: &mut Report) {
    if let Some(path) = path.strip_prefix('.') {
        let (name, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
        return value
            .get(name)
            .into_iter()
            .for_each(|value| check_replicas(value, rest, &at.field(name), report));
    }
    match value {
        _ if at.is_root() => {}
        Value::Int(count) if i32::try_from(*count).is_ok_and(|count| count >= 0) => {}
        _ if Type::Integer.allows(value) => {
            report.error(
                "invalid-value",
                at,
                format_args!("counts replicas, so must be from 0 to {}", i32::MAX),
            );
        }
        _ => report.wrong_type(at, Type::Integer, value),
    }
}
