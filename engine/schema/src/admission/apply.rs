//! Server-side apply: the body is held to the schema on its own, and then merged into the stored object.

use tenon_value::{List, Map, Value};

use super::lists;
use super::report::{Report, Trail};
use crate::node::{Additional, ListType, Node, Type};
use crate::resource;

fn field_of<'n>(map: &'n Node, name: &str, is_root: bool) -> Option<&'n Node> {
    let common = if is_root || map.is_embedded { resource::common_field(name) } else { None };
    common.or_else(|| map.field(name))
}

/// Checks what a merge needs, even of parts that are then ignored or unchanged: the shape of each value, and items
/// that can be told apart. Fields that would be pruned are left to decoding.
pub(super) fn check_body(value: &Value, node: &Node, at: &Trail<'_>, report: &mut Report) {
    match value {
        Value::Null => {}
        _ if !is_mergeable(value, node) => report.wrong_type(at, node.kind, value),
        Value::Map(map) => {
            for (name, value) in map {
                if let Some(field) = field_of(node, name, at.is_root()) {
                    check_body(value, field, &at.field(name), report);
                } else if matches!(node.additional, Additional::Allowed(false)) {
                    report.unknown_field(at, name, node.names.keys().map(|name| name.as_str()));
                }
            }
        }
        Value::List(items) => {
            lists::check_unique(items, node, at, report);
            let Some(item_node) = node.item() else { return };
            for (index, item) in items.iter().enumerate() {
                check_identifiable(item, node, item_node, &at.index(index), report);
                check_body(item, item_node, &at.index(index), report);
            }
        }
        _ => {}
    }
}

/// A merge does not tell whole numbers from others, and takes any scalar where a string has a format.
fn is_mergeable(value: &Value, node: &Node) -> bool {
    match (node.kind, value) {
        (kind, _) if kind.allows(value) => true,
        (_, Value::Map(_) | Value::List(_)) => false,
        (Type::Integer, Value::Float(_)) | (Type::IntOrString, _) => true,
        (kind, _) => kind == Type::String && !matches!(node.schema["format"].text(), "" | "byte"),
    }
}

fn check_identifiable(item: &Value, list: &Node, node: &Node, at: &Trail<'_>, report: &mut Report) {
    match (&list.list_type, item) {
        (ListType::Atomic, _) => {}
        (_, Value::Null) => report.wrong_type(at, node.kind, item),
        (ListType::Map(keys), Value::Map(item)) => {
            let has_default = |key: &str| node.property(key).is_some_and(|key| key.default.is_some());
            if let Some(first) = keys.first()
                && !keys.iter().any(|key| item.contains_key(key) || has_default(key))
            {
                report.missing_field(&at.field(first));
            }
        }
        (ListType::Set, Value::Map(_) | Value::List(_)) if node.kind.allows(item) => {
            report.error(
                "invalid-value",
                at,
                "cannot be applied: server-side apply takes only sets of scalars",
            );
        }
        _ => {}
    }
}

/// The server overwrites the time before anything reads it.
pub(super) fn without_creation_time(body: &Map) -> Map {
    let mut body = body.clone();
    if body["metadata"].get("creationTimestamp").is_some() {
        body.child("metadata").remove("creationTimestamp");
    }
    body
}

pub(super) fn merge(stored: &Map, body: &Map, root: &Node) -> Map {
    merge_maps(stored, body, Some(root), true)
}

fn merge_maps(stored: &Map, body: &Map, node: Option<&Node>, is_root: bool) -> Map {
    let merged = body.iter().map(|(name, value)| {
        let node = node.and_then(|node| field_of(node, name, is_root));
        (name.clone(), merge_values(&stored[name], value, node))
    });
    let mut both = stored.clone();
    both.extend(merged);
    both
}

fn merge_values(stored: &Value, body: &Value, node: Option<&Node>) -> Value {
    let is_granular = !node.is_some_and(|node| node.is_atomic_map);
    let keyed = node.filter(|node| !matches!(node.list_type, ListType::Atomic));
    match (stored, body, keyed) {
        (Value::Map(stored), Value::Map(body), _) if is_granular => {
            merge_maps(stored, body, node, false).into()
        }
        (Value::List(stored), Value::List(body), Some(list)) => Value::List(merge_lists(stored, body, list)),
        // Null says nothing of the entries that others have written.
        (Value::Map(map), Value::Null, _) if is_granular && !map.is_empty() => stored.clone(),
        (Value::List(items), Value::Null, Some(_)) if !items.is_empty() => stored.clone(),
        _ => body.clone(),
    }
}

/// The body's items keep their order, and a stored item that it lacks stays before the shared one that followed it.
fn merge_lists(stored: &[Value], body: &[Value], list: &Node) -> List {
    let (in_stored, in_body) = (lists::places(stored, list), lists::places(body, list));
    let places: Vec<_> =
        body.iter().map(|item| in_stored.get(&lists::identity(item, list)).copied()).collect();
    let mut shared = places.iter().flatten().peekable();
    let mut rest = stored.iter().enumerate().peekable();
    let mut merged = List::new();
    let mut keep_until = |place: Option<usize>, merged: &mut List| {
        while let Some((_, item)) = rest.next_if(|(index, _)| Some(*index) != place) {
            if !in_body.contains_key(&lists::identity(item, list)) {
                merged.push(item.clone());
            }
        }
    };
    for (item, place) in body.iter().zip(&places) {
        keep_until(shared.peek().map(|&&place| place), &mut merged);
        shared.next_if(|_| place.is_some());
        merged.push(
            place.map_or_else(|| item.clone(), |place| merge_values(&stored[place], item, list.item())),
        );
    }
    keep_until(None, &mut merged);
    merged
}
