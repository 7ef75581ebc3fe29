//! Turns the table's paragraphs into OpenAPI schemas.

use std::collections::HashMap;
use std::sync::LazyLock;

use tenon_value::{Map, Value, map};

use super::TABLE;

/// The lines of each type's fields.
static PARAGRAPHS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    TABLE.split("\n\n").skip(1).filter_map(|paragraph| paragraph.split_once('\n')).collect()
});

/// Makes each type once, so that its uses share it.
#[derive(Default)]
pub struct Types {
    made: HashMap<&'static str, Map>,
}

impl Types {
    pub fn schema(&mut self, name: &'static str) -> Value {
        self.expression(name, "").into()
    }

    /// `choices` limit the strings at the bottom of it.
    fn expression(&mut self, text: &'static str, choices: &str) -> Map {
        if let Some(item) = text.strip_prefix("[]") {
            let mut items = self.expression(item, choices);
            // These kinds are decoded into Go's structs, where null is the empty value.
            items.insert("nullable", true);
            return map! {"type" => "array", "items" => items};
        }
        if let Some(value) = text.strip_prefix("{}") {
            return map! {"type" => "object", "additionalProperties" => self.expression(value, choices)};
        }
        match text {
            "string" if !choices.is_empty() => {
                map! {"type" => text, "enum" => Value::from_iter(choices.split('|'))}
            }
            "string" | "boolean" => map! {"type" => text},
            "int32" | "int64" => map! {"type" => "integer", "format" => text},
            "byte" => map! {"type" => "string", "format" => text},
            "date-time" => map! {"type" => "string", "format" => text, "nullable" => true},
            "int-or-string" => map! {"x-kubernetes-int-or-string" => true},
            "quantity" => map! {"x-kubernetes-int-or-string" => true, "format" => text},
            "object" => map! {"type" => text, "x-kubernetes-preserve-unknown-fields" => true},
            name => self.named(name),
        }
    }

    fn named(&mut self, name: &'static str) -> Map {
        if let Some(made) = self.made.get(name) {
            return made.clone();
        }
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for line in PARAGRAPHS[name].lines() {
            let words: Vec<_> = line.split_ascii_whitespace().collect();
            let [field, expression, rules @ ..] = &words[..] else { unreachable!("the table is generated") };
            properties.insert(*field, self.field(expression, rules));
            required.extend(rules.contains(&"required").then_some(*field));
        }
        let mut schema = map! {"type" => "object", "properties" => properties};
        if !required.is_empty() {
            schema.insert("required", Value::from_iter(required));
        }
        self.made.insert(name, schema.clone());
        schema
    }

    fn field(&mut self, expression: &'static str, rules: &[&str]) -> Map {
        let setting = |prefix| rules.iter().find_map(|rule| rule.strip_prefix(prefix));
        let mut schema = self.expression(expression, setting("enum=").unwrap_or_default());
        if let Some(keys) = setting("keys=") {
            schema.insert("x-kubernetes-list-type", "map");
            schema.insert("x-kubernetes-list-map-keys", Value::from_iter(keys.split(',')));
        } else if rules.contains(&"set") {
            schema.insert("x-kubernetes-list-type", "set");
        }
        schema
    }
}
