//! The three fields that every resource has, whatever its schema says: `apiVersion`, `kind` and `metadata`.

use std::sync::LazyLock;

use tenon_value::{Value, map, yaml};

use crate::node::{Lazy, Node, is_set};

static COMMON: LazyLock<Lazy> = LazyLock::new(|| {
    let metadata = yaml::parse(include_str!("object_meta.yaml")).expect("the schema is valid YAML");
    let text = map! { "type" => "string" };
    let properties = map! { "apiVersion" => text.clone(), "kind" => text, "metadata" => metadata };
    Lazy::new(&map! { "properties" => properties }.into())
});

/// The schema of one of the three fields.
pub(crate) fn common_field(name: &str) -> Option<&'static Node> {
    COMMON.get().property(name)
}

/// A resource's schema with the three fields written into it, and into the resources that it embeds.
pub(crate) fn spelt_out(schema: &Value) -> Value {
    let mut schema = schema.clone();
    spell_out(&mut schema, true);
    schema
}

fn spell_out(schema: &mut Value, is_root: bool) {
    let is_resource = is_root || is_set(schema, "x-kubernetes-embedded-resource");
    let Value::Map(schema) = schema else { return };
    for (key, inner) in schema.iter_mut() {
        match (key.as_str(), inner) {
            ("items" | "additionalProperties", inner) => spell_out(inner, false),
            ("properties", Value::Map(properties)) => {
                properties.iter_mut().for_each(|(_, property)| spell_out(property, false));
            }
            _ => {}
        }
    }
    if is_resource {
        let mut properties = COMMON.get().names.clone();
        properties.merge(schema.child("properties"));
        properties.child("metadata").remove("x-kubernetes-preserve-unknown-fields");
        schema.insert("properties", properties);
    }
}
