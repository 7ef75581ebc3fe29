//! Kubernetes' schemas as JSON Schemas of draft 7, for editors.
//!
//! The result describes an object as it is written, before defaults. What JSON Schema cannot say, such as a CEL
//! rule, is left out.

use tenon_value::{Map, Value, map};

const DRAFT: &str = "http://json-schema.org/draft-07/schema#";

const SAME_KEYWORDS: [&str; 12] = [
    "default",
    "description",
    "enum",
    "maxItems",
    "maxLength",
    "maxProperties",
    "minItems",
    "minLength",
    "minProperties",
    "multipleOf",
    "title",
    "type",
];
/// Others are unknown to editors, or mean something else to them, as `duration` does.
const SAME_FORMATS: [&str; 4] = ["date", "date-time", "ipv4", "ipv6"];
/// Parts of Go's regular expressions that JavaScript's lack, or read otherwise.
const GO_ONLY: [&str; 7] = [r"\A", r"\z", r"\p", r"\P", r"\Q", r"\x{", "[:"];

/// The JSON Schema of one version of a kind, given its [whole schema](crate::Crd::schema).
pub fn json_schema(api_version: &str, kind: &str, open_api: &Value) -> Value {
    let mut root = open_api.clone();
    root.make_map().insert("x-kubernetes-embedded-resource", true);
    let mut schema = structure(&root, false);
    for (field, value) in [("apiVersion", api_version), ("kind", kind)] {
        schema.child("properties").child(field).insert("const", value);
    }
    schema.merge(&map! {"$schema" => DRAFT, "title" => format!("{kind} ({api_version})")});
    schema.into()
}

/// One schema that applies each result of [`json_schema`] to the objects of its kind, and lets others be.
pub fn json_schema_by_kind(schemas: &[Value]) -> Value {
    let identity = |schema: &Value, field: &str| schema["properties"][field]["const"].clone();
    let cases = schemas.iter().map(|schema| {
        let is = |field| map! {"const" => identity(schema, field)};
        let condition = map! {
            "type" => "object",
            "properties" => map! {"apiVersion" => is("apiVersion"), "kind" => is("kind")},
            "required" => Value::from_iter(["apiVersion", "kind"]),
        };
        let mut then = schema.clone();
        then.make_map().remove("$schema");
        map! {"if" => condition, "then" => then}
    });
    // Editors offer the names, though any other is allowed.
    let offered = |field| {
        let mut names: Vec<_> = schemas.iter().map(|schema| identity(schema, field)).collect();
        names.sort_by(|a, b| a.text().cmp(b.text()));
        names.dedup();
        map! {"anyOf" => Value::from_iter([map! {"enum" => Value::from_iter(names)}, map! {"type" => "string"}])}
    };
    Value::from(map! {
        "$schema" => DRAFT,
        "properties" => map! {"apiVersion" => offered("apiVersion"), "kind" => offered("kind")},
        "allOf" => Value::from_iter(cases),
    })
}

/// A schema that says which fields there are. A list that preserves unknown fields passes that to its items.
fn structure(node: &Value, is_preserved: bool) -> Map {
    let is_preserved = is_preserved || is_set(node, "x-kubernetes-preserve-unknown-fields");
    let mut schema = constraints(node, node);
    for (name, property) in node["properties"].entries() {
        schema.child("properties").insert(name.clone(), structure(property, false));
    }
    if let Some(items) = node.get("items") {
        schema.insert("items", structure(items, is_preserved));
    }
    match &node["additionalProperties"] {
        values @ Value::Map(_) => schema.insert("additionalProperties", structure(values, false)),
        Value::Bool(true) => {}
        _ if node["type"].text() == "object" && !is_preserved => schema.insert("additionalProperties", false),
        _ => {}
    }
    if is_set(node, "x-kubernetes-embedded-resource") {
        let lacks_default = |field: &&str| node["properties"][field]["default"].is_null();
        require(&mut schema, ["apiVersion", "kind"].into_iter().filter(lacks_default));
    }
    if node["x-kubernetes-list-type"].text() == "set" {
        schema.insert("uniqueItems", true);
    }
    if is_set(node, "x-kubernetes-int-or-string") {
        let number = if node["format"].text() == "quantity" { "number" } else { "integer" };
        schema.insert("type", Value::from_iter([number, "string"]));
    }
    if is_set(node, "nullable") {
        allow_null(&mut schema);
    }
    schema
}

/// A schema below `allOf` and its like, which only adds demands to the structure that it stands beside.
fn branch(node: &Value, beside: &Value) -> Map {
    let mut schema = constraints(node, beside);
    for (name, property) in node["properties"].entries() {
        schema.child("properties").insert(name.clone(), branch(property, &beside["properties"][name]));
    }
    if let Some(items) = node.get("items") {
        schema.insert("items", branch(items, &beside["items"]));
    }
    schema
}

fn constraints(node: &Value, beside: &Value) -> Map {
    let same = SAME_KEYWORDS.iter().filter_map(|&keyword| Some((keyword.into(), node.get(keyword)?.clone())));
    let mut schema: Map = same.filter(|(_, value)| !value.is_null()).collect();
    for (bound, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
        if node[bound].as_f64().is_some() {
            schema.insert(if is_set(node, exclusive) { exclusive } else { bound }, node[bound].clone());
        }
    }
    if SAME_FORMATS.contains(&node["format"].text()) {
        schema.insert("format", node["format"].clone());
    }
    if let Some(pattern) = node["pattern"].as_str().filter(|pattern| is_portable(pattern)) {
        schema.insert("pattern", pattern);
    }
    if let Some(example) = node.get("example") {
        schema.insert("examples", Value::from_iter([example.clone()]));
    }
    let lacks_default = |name: &&Value| beside["properties"][name.text()]["default"].is_null();
    require(&mut schema, node["required"].items().iter().filter(lacks_default).map(Value::text));
    for junctor in ["allOf", "anyOf", "oneOf"].into_iter().filter(|junctor| !node[junctor].items().is_empty())
    {
        schema
            .insert(junctor, Value::from_iter(node[junctor].items().iter().map(|each| branch(each, beside))));
    }
    if let Some(negated) = node.get("not") {
        schema.insert("not", branch(negated, beside));
    }
    // A branch that lost a demand matches more, which these two would turn into refusing more.
    for junctor in ["oneOf", "not"].into_iter().filter(|junctor| loses_demands(&node[junctor])) {
        schema.remove(junctor);
    }
    schema
}

fn loses_demands(node: &Value) -> bool {
    node["pattern"].as_str().is_some_and(|pattern| !is_portable(pattern))
        || node["format"].as_str().is_some()
        || node.items().iter().chain(node.entries().map(|(_, inner)| inner)).any(loses_demands)
}

fn require<'a>(schema: &mut Map, names: impl Iterator<Item = &'a str>) {
    let mut required = schema["required"].items().to_vec();
    for name in names.map(Value::from) {
        if !required.contains(&name) {
            required.push(name);
        }
    }
    if !required.is_empty() {
        schema.insert("required", Value::from_iter(required));
    }
}

/// As in Kubernetes, a null must still be in an `enum`, but need not satisfy `allOf` and its like.
fn allow_null(schema: &mut Map) {
    if let Some(only_or_several) = schema.remove("type") {
        let types = only_or_several.as_list().unwrap_or(std::slice::from_ref(&only_or_several));
        schema.insert("type", Value::from_iter(types.iter().cloned().chain(["null".into()])));
    }
    let junctors = ["allOf", "anyOf", "oneOf", "not"].into_iter();
    let junctors: Map =
        junctors.filter_map(|junctor| Some((junctor.into(), schema.remove(junctor)?))).collect();
    if !junctors.is_empty() {
        schema.merge(&map! {"if" => map! {"type" => "null"}, "else" => junctors});
    }
}

fn is_portable(pattern: &str) -> bool {
    let has_flags = pattern.split("(?").skip(1).any(|group| !group.starts_with(':'));
    !has_flags && !GO_ONLY.iter().any(|part| pattern.contains(part))
}

fn is_set(node: &Value, keyword: &str) -> bool {
    node[keyword].as_bool() == Some(true)
}
