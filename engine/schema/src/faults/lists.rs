//! What a list's schema needs: items, and a way to tell them apart that works.

use tenon_value::{Path, Value};

use super::Faults;
use crate::node::is_set;

const LIST_TYPE: &str = "x-kubernetes-list-type";
const KEYS: &str = "x-kubernetes-list-map-keys";

impl Faults<'_> {
    pub(super) fn check_list(&mut self, schema: &Value, at: &Path) {
        let (items, keys) = (&schema["items"], schema[KEYS].items());
        if schema["type"].text() == "array" && items.as_map().is_none() {
            let error = self.refusal("an array needs one schema as its `items`, such as `{type: string}`");
            return self.add_at_key(&at.field("items"), error);
        }
        self.check_merging(schema, at, LIST_TYPE, "array", &["atomic", "set", "map"]);
        let is_granular =
            items["type"].text() == "object" && items["x-kubernetes-map-type"].text() != "atomic";
        match schema[LIST_TYPE].text() {
            "map" if keys.is_empty() => {
                self.error(&at.field(LIST_TYPE), format!("a list of type `map` needs `{KEYS}`"));
            }
            "map" if self.is_legible(items) => self.check_list_keys(keys, items, &at.field(KEYS)),
            "map" => {}
            _ if !keys.is_empty() => self.error(&at.field(KEYS), format!("keys need `{LIST_TYPE}: map`")),
            "set" if is_granular && self.is_legible(items) => {
                self.error(&at.field(LIST_TYPE), "the objects in a set need `x-kubernetes-map-type: atomic`");
            }
            _ => {}
        }
    }

    /// A keyword that says how values of one type are merged.
    pub(super) fn check_merging(&mut self, schema: &Value, at: &Path, key: &str, of: &str, ways: &[&str]) {
        let Some(way) = schema[key].as_str() else { return };
        if !ways.contains(&way) {
            let error = self.refusal(format!("`{key}` must be one of `{}`", ways.join("`, `")));
            self.add(&at.field(key), error.suggest(way, ways.iter().copied()));
        } else if schema["type"].text() != of {
            self.error(&at.field(key), format!("`{key}` needs `type: {of}`"));
        }
    }

    fn check_list_keys(&mut self, keys: &[Value], items: &Value, at: &Path) {
        for (index, key) in keys.iter().enumerate() {
            let (name, at) = (key.text(), at.index(index));
            let Some(property) = items["properties"].get(name) else {
                let known = items["properties"].entries().map(|(name, _)| name.as_str());
                let error = self.refusal(format!("the key `{name}` is not a property of the items"));
                self.add(&at, error.suggest(name, known));
                continue;
            };
            let may_be_absent = property["default"].is_null() && !items["required"].items().contains(key);
            let problem = match property["type"].text() {
                _ if keys[..index].contains(key) => "is listed twice",
                "object" | "array" => "must be a string, a number or a boolean",
                _ if is_set(property, "nullable") => "cannot be `nullable`",
                _ if may_be_absent && self.is_legible(property) => "must be required or have a default",
                _ => continue,
            };
            self.error(&at, format!("the key `{name}` {problem}"));
        }
    }
}
