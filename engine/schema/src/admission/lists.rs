//! Lists whose items have an identity: sets, and maps with key fields.

use std::collections::HashMap;

use tenon_value::{Value, json};

use super::report::{Report, Trail};
use crate::node::{ListType, Node};

/// What tells an item from the others, as text. An absent key field counts as its default.
pub(super) fn identity(item: &Value, list: &Node) -> String {
    let ListType::Map(keys) = &list.list_type else { return json::to_string(item) };
    let default = |key: &str| list.item()?.property(key)?.default.as_ref();
    let text = |key: &str| item.get(key).or_else(|| default(key)).map(json::to_string).unwrap_or_default();
    keys.iter().map(|key| text(key) + "\n").collect()
}

/// The place of the first item of each identity.
pub(super) fn places(items: &[Value], list: &Node) -> HashMap<String, usize> {
    items.iter().enumerate().rev().map(|(index, item)| (identity(item, list), index)).collect()
}

pub(super) fn check_unique(items: &[Value], list: &Node, at: &Trail<'_>, report: &mut Report) {
    if items.len() < 2 || matches!(list.list_type, ListType::Atomic) {
        return;
    }
    let mut seen = HashMap::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        // Only the first repeat of an item is reported.
        let (first, times) = seen.entry(identity(item, list)).or_insert((index, 0));
        *times += 1;
        let (first, 2) = (*first, *times) else { continue };
        let problem = match &list.list_type {
            ListType::Map(keys) => format!("has the same `{}` as {}", keys.join("` and `"), at.index(first)),
            _ => format!("repeats {}", at.index(first)),
        };
        report.error("duplicate-item", &at.index(index), problem);
    }
}
