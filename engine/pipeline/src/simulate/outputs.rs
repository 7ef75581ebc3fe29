//! Fills in a status from its schema: the inputs that it mirrors, and made-up outputs.

use tenon_value::{List, Map, Str, Value};

use super::seed::Seed;
use super::values::{self, Field};
use super::words::{singular, words};

/// `identity[0].oidc[0].issuer` is as far in as outputs are; what lies deeper echoes some configuration.
const MAX_OUTPUT_DEPTH: usize = 3;

/// Inputs that a provider fills in when they are not set.
const CHOSEN_BY_PROVIDER: [&str; 9] =
    ["arn", "availabilityZone", "engineVersion", "id", "identifier", "name", "port", "project", "version"];

/// Whether a resource that is new and well has nothing in a field of this name.
fn is_empty_when_well(name: &str) -> bool {
    const STEMS: [&str; 17] = [
        "condition",
        "delet",
        "destroy",
        "disabled",
        "error",
        "expir",
        "fail",
        "fault",
        "invalid",
        "issues",
        "message",
        "pending",
        "problem",
        "reason",
        "terminat",
        "unavailable",
        "warning",
    ];
    words(name).any(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
}

/// Whether a block lists what other resources or later events add, as a RouteTable's `route` does.
fn is_filled_by_others(name: &str) -> bool {
    const WORDS: [&str; 13] = [
        "compared",
        "egress",
        "grant",
        "history",
        "hydrator",
        "ingress",
        "lock",
        "logging",
        "operation",
        "replication",
        "route",
        "rule",
        "website",
    ];
    words(name).any(|word| WORDS.contains(&singular(&word)))
}

/// The schema of a list's items, or else the schema itself: providers wrap single blocks in lists, or do not.
pub fn element(schema: &Value) -> &Value {
    schema.get("items").unwrap_or(schema)
}

/// The schemas of one block in the status and in the spec.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    name: &'a str,
    observed: &'a Value,
    input: &'a Value,
    depth: usize,
}

impl<'a> Block<'a> {
    pub fn root(observed: &'a Value, input: &'a Value) -> Self {
        Self { name: "", observed, input, depth: 0 }
    }

    fn child(self, name: &'a str, observed: &'a Value) -> Self {
        Self { name, observed, input: &element(self.input)["properties"][name], depth: self.depth + 1 }
    }

    /// The block as it is observed, where `set` is what the spec has for it.
    pub fn observe(self, set: &Value, seed: &Seed) -> Map {
        let schema = element(self.observed);
        let field = |(name, observed): (&'a Str, &'a Value)| {
            let child = self.child(name, observed);
            let value = match &set[name.as_str()] {
                Value::Null if schema["required"].items().iter().any(|required| required.text() == name) => {
                    let is_blank = is_empty_when_well(name) && observed["enum"].is_null();
                    if is_blank {
                        empty(observed)
                    } else {
                        child.invent(self.name, seed).or_else(|| empty(observed))
                    }
                }
                Value::Null => child.unset(self.name, seed),
                set => child.mirror(set, seed),
            };
            Some((name.clone(), value?))
        };
        schema["properties"].entries().filter_map(field).collect()
    }

    fn is_structured(self) -> bool {
        element(self.observed).get("properties").is_some()
    }

    fn is_list(self) -> bool {
        self.observed["type"].text() == "array"
    }

    fn mirror(self, set: &Value, seed: &Seed) -> Option<Value> {
        if !self.is_structured() {
            let is_same_type = self.input.is_null() || self.input["type"] == self.observed["type"];
            return is_same_type.then(|| set.clone());
        }
        let mut blocks =
            set.as_list().unwrap_or(std::slice::from_ref(set)).iter().map(|set| self.observe(set, seed));
        if self.is_list() { Some(blocks.collect()) } else { blocks.next().map(Value::from) }
    }

    fn unset(self, parent: &str, seed: &Seed) -> Option<Value> {
        let is_filled = match (self.input.is_null(), self.is_structured()) {
            (true, true) => self.depth < MAX_OUTPUT_DEPTH && !is_filled_by_others(self.name),
            (true, false) => true,
            // A block of inputs may hold outputs too, such as a cluster's certificate.
            (false, true) => self.depth == 1 && !is_filled_by_others(self.name),
            (false, false) => self.depth == 1 && CHOSEN_BY_PROVIDER.contains(&self.name),
        };
        (is_filled && !is_empty_when_well(self.name)).then(|| self.invent(parent, seed)).flatten()
    }

    fn invent(self, parent: &str, seed: &Seed) -> Option<Value> {
        let value = if self.is_structured() {
            Some(self.observe(&Value::Null, seed)).filter(|block| !block.is_empty())?.into()
        } else {
            let name = if self.is_list() { singular(self.name) } else { self.name };
            values::scalar(Field { parent, name }, element(self.observed), seed)?
        };
        Some(if self.is_list() { Value::from_iter([value]) } else { value })
    }
}

fn empty(schema: &Value) -> Option<Value> {
    match schema["type"].text() {
        "array" => Some(Value::List(List::new())),
        "object" => Some(Map::new().into()),
        "string" => Some("".into()),
        "boolean" => Some(false.into()),
        "integer" | "number" => Some(0.into()),
        _ => None,
    }
}
