//! Finding what a value was before an update.
//!
//! Values are matched through the keys of maps and of map lists, and through nothing else. An error in a value that
//! has not changed is forgiven ("ratcheting"), so that a stricter schema does not freeze existing objects.

use std::collections::HashMap;

use tenon_value::Value;

use super::lists;
use crate::node::{ListType, Node};

/// A value of the stored object, and the schema of its place.
#[derive(Clone, Copy)]
pub(super) struct Old<'a> {
    pub value: &'a Value,
    pub node: &'a Node,
}

/// The items of a stored map list.
pub(super) struct OldItems<'a> {
    list: Old<'a>,
    places: HashMap<String, usize>,
}

impl<'a> Old<'a> {
    pub fn field(self, name: &str) -> Option<Self> {
        Some(Self { value: self.value.get(name)?, node: self.node.field(name)? })
    }

    pub fn items(self) -> Option<OldItems<'a>> {
        let items = self.value.as_list().filter(|_| matches!(self.node.list_type, ListType::Map(_)))?;
        Some(OldItems { list: self, places: lists::places(items, self.node) })
    }

    /// Whether `new` is unchanged. A map list may be reordered; a field that has no schema counts as changed.
    pub fn is_same_as(self, new: &Value) -> bool {
        match (self.value, new) {
            (Value::Map(old), Value::Map(new)) => {
                let is_same = |name, value| self.field(name).is_some_and(|old| old.is_same_as(value));
                old.len() == new.len() && new.iter().all(|(name, value)| is_same(name, value))
            }
            (Value::List(old), Value::List(new)) if old.len() == new.len() => match self.items() {
                Some(items) => {
                    new.iter().all(|item| items.find(item).is_some_and(|old| old.is_same_as(item)))
                }
                None => old == new,
            },
            (old, new) => old == new,
        }
    }
}

impl<'a> OldItems<'a> {
    /// The stored item with the same keys. One that lacks a key has none.
    pub fn find(&self, item: &Value) -> Option<Old<'a>> {
        let ListType::Map(keys) = &self.list.node.list_type else { return None };
        keys.iter().try_for_each(|key| item.get(key).map(drop))?;
        let place = *self.places.get(&lists::identity(item, self.list.node))?;
        Some(Old { value: &self.list.value.items()[place], node: self.list.node.item()? })
    }
}
