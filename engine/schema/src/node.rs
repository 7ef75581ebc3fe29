//! A structural schema in the form that is quick to walk. Each part is compiled when an object first reaches it.

use std::sync::OnceLock;

use regex_automata::meta::Regex;
use tenon_value::{Location, Map, Str, Value, go};

use crate::apply_defaults;
use crate::cel::Rules;
use crate::faults::malformed_keyword;
use crate::formats::Format;

/// The size of a compiled pattern. Counted Unicode classes, such as `\pL{1,256}`, take megabytes.
const MAX_PATTERN_BYTES: usize = 64 << 20;

/// A schema that may not have been compiled yet.
pub(crate) struct Lazy {
    pub schema: Value,
    node: OnceLock<Box<Node>>,
}

impl Lazy {
    pub fn new(schema: &Value) -> Self {
        Self { schema: schema.clone(), node: OnceLock::new() }
    }

    pub fn get(&self) -> &Node {
        self.node.get_or_init(|| Box::new(Node::new(&self.schema)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Any,
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
    /// Only in built-in kinds: a string or any number.
    Quantity,
}

impl Type {
    fn of(schema: &Value) -> Self {
        match schema["type"].text() {
            _ if is_set(schema, "x-kubernetes-int-or-string") => Self::IntOrString,
            "object" => Self::Object,
            "array" => Self::Array,
            "string" => Self::String,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "boolean" => Self::Boolean,
            _ => Self::Any,
        }
    }

    pub fn allows(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Integer | Self::IntOrString, Value::Float(number)) => {
                number.fract() == 0.0 && number.abs() <= i64::MAX as f64
            }
            (Self::Any, _)
            | (Self::Object, Value::Map(_))
            | (Self::Array, Value::List(_))
            | (Self::Boolean, Value::Bool(_))
            | (Self::String | Self::IntOrString | Self::Quantity, Value::String(_))
            | (Self::Integer | Self::IntOrString, Value::Int(_))
            | (Self::Number | Self::Quantity, Value::Int(_) | Value::Float(_)) => true,
            _ => false,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Any => "anything",
            Self::Object => "a map",
            Self::Array => "a list",
            Self::String => "a string",
            Self::Integer => "a whole number",
            Self::Number => "a number",
            Self::Boolean => "a boolean",
            Self::IntOrString => "a whole number or a string",
            Self::Quantity => "a quantity",
        }
    }
}

/// What tells the items of a list apart.
pub(crate) enum ListType {
    Atomic,
    Set,
    Map(Vec<Str>),
}

/// What a map allows besides its properties.
pub(crate) enum Additional {
    Unspecified,
    /// `additionalProperties: true` or `false`.
    Allowed(bool),
    Schema(Lazy),
}

/// The limits on a number, or on the size of a string, a list or a map.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub least: Option<f64>,
    pub most: Option<f64>,
}

/// `allOf`, `anyOf`, `oneOf` and `not`.
pub(crate) struct Logic {
    pub all_of: Vec<Lazy>,
    pub any_of: Vec<Lazy>,
    pub one_of: Vec<Lazy>,
    pub not: Option<Lazy>,
}

/// One level of a schema.
pub(crate) struct Node {
    pub schema: Value,
    pub kind: Type,
    pub is_nullable: bool,
    pub is_embedded: bool,
    pub is_atomic_map: bool,
    pub preserves_unknown: bool,
    /// The default, itself defaulted.
    pub default: Option<Value>,
    /// The properties' schemas by name; `properties` has them in the same order.
    pub names: Map,
    properties: Vec<Lazy>,
    /// The places in `properties` of those with a default.
    defaulted: Vec<usize>,
    pub additional: Additional,
    pub required: Vec<Str>,
    pub items: Option<Lazy>,
    pub list_type: ListType,
    pub choices: Vec<Value>,
    pub format: Option<&'static Format>,
    pub range: Bounds,
    pub multiple_of: Option<f64>,
    pub length: Bounds,
    pub item_count: Bounds,
    pub field_count: Bounds,
    pub logic: Option<Box<Logic>>,
    /// A keyword for which the server would refuse the CRD, and which is not followed.
    pub illegal_keyword: Option<&'static str>,
    pattern: OnceLock<Option<Result<Regex, &'static str>>>,
    rules: OnceLock<Box<Rules>>,
    /// Where each rule was written. Finding out parses the whole CRD again.
    rule_locations: Vec<OnceLock<Option<Location>>>,
    reaches_rules: OnceLock<bool>,
}

pub(crate) fn is_set(schema: &Value, flag: &str) -> bool {
    schema[flag] == Value::Bool(true)
}

impl Node {
    fn new(schema: &Value) -> Self {
        let names = schema["properties"].as_map().cloned().unwrap_or_default();
        let strings = |key: &str| schema[key].items().iter().map(|name| name.text().into()).collect();
        let bounds =
            |least: &str, most: &str| Bounds { least: schema[least].as_f64(), most: schema[most].as_f64() };
        let mut default = schema["default"].clone();
        apply_defaults(&mut default, schema);
        Self {
            schema: schema.clone(),
            kind: Type::of(schema),
            is_nullable: is_set(schema, "nullable"),
            is_embedded: is_set(schema, "x-kubernetes-embedded-resource"),
            is_atomic_map: schema["x-kubernetes-map-type"].text() == "atomic",
            preserves_unknown: is_set(schema, "x-kubernetes-preserve-unknown-fields"),
            default: Some(default).filter(|default| !default.is_null()),
            properties: names.iter().map(|(_, property)| Lazy::new(property)).collect(),
            defaulted: (0..names.len()).filter(|&index| !names.at(index).1["default"].is_null()).collect(),
            names,
            additional: match &schema["additionalProperties"] {
                Value::Bool(is_allowed) => Additional::Allowed(*is_allowed),
                values @ Value::Map(_) => Additional::Schema(Lazy::new(values)),
                _ => Additional::Unspecified,
            },
            required: strings("required"),
            items: schema.get("items").map(Lazy::new),
            list_type: match schema["x-kubernetes-list-type"].text() {
                "set" => ListType::Set,
                "map" => ListType::Map(strings("x-kubernetes-list-map-keys")),
                _ => ListType::Atomic,
            },
            choices: schema["enum"].items().to_vec(),
            format: Format::named(schema["format"].text()),
            range: bounds("minimum", "maximum"),
            multiple_of: schema["multipleOf"].as_f64(),
            length: bounds("minLength", "maxLength"),
            item_count: bounds("minItems", "maxItems"),
            field_count: bounds("minProperties", "maxProperties"),
            logic: Logic::of(schema),
            illegal_keyword: illegal_keyword(schema).or_else(|| malformed_keyword(schema)),
            pattern: OnceLock::new(),
            rules: OnceLock::new(),
            rule_locations: vec![OnceLock::new(); schema["x-kubernetes-validations"].items().len()],
            reaches_rules: OnceLock::new(),
        }
    }

    pub fn property(&self, name: &str) -> Option<&Node> {
        self.names.index_of(name.as_bytes()).map(|index| self.properties[index].get())
    }

    /// The schema of a key's value, be it a property or not.
    pub fn field(&self, name: &str) -> Option<&Node> {
        self.property(name).or_else(|| match &self.additional {
            Additional::Schema(values) => Some(values.get()),
            _ => None,
        })
    }

    pub fn item(&self) -> Option<&Node> {
        self.items.as_ref().map(Lazy::get)
    }

    /// The properties that have defaults.
    pub fn defaults(&self) -> impl Iterator<Item = (&Str, &Value)> {
        let default =
            |&index: &usize| Some((self.names.at(index).0, self.properties[index].get().default.as_ref()?));
        self.defaulted.iter().filter_map(default)
    }

    /// The pattern, or why it cannot be used.
    pub fn pattern(&self) -> Option<&Result<Regex, &'static str>> {
        let compile = |pattern| {
            let config = Regex::config().nfa_size_limit(Some(MAX_PATTERN_BYTES));
            let compiled = Regex::builder().configure(config).build(&go::regex::translate(pattern)?.pattern);
            compiled.map_err(|_| "it is invalid or too large")
        };
        self.pattern.get_or_init(|| self.schema["pattern"].as_str().map(compile)).as_ref()
    }

    /// The CEL rules of this level, if it has any.
    pub fn rules(&self, is_root: bool) -> Option<&Rules> {
        let compile = || Box::new(Rules::compile(&self.schema, is_root || self.is_embedded));
        (!self.rule_locations.is_empty()).then(|| self.rules.get_or_init(compile).as_ref())
    }

    pub fn rule_location(&self, rule: usize, find: impl FnOnce() -> Option<Location>) -> Option<Location> {
        self.rule_locations.get(rule)?.get_or_init(find).clone()
    }

    /// Whether there are CEL rules here or further in.
    pub fn reaches_rules(&self) -> bool {
        *self.reaches_rules.get_or_init(|| reaches_rules(&self.schema))
    }
}

fn illegal_keyword(schema: &Value) -> Option<&'static str> {
    match schema {
        _ if !schema["type"].is_null() && Type::of(schema) == Type::Any => Some("type"),
        _ if schema["items"].as_list().is_some() => Some("items"),
        _ if is_set(schema, "uniqueItems") => Some("uniqueItems"),
        _ => ["$ref", "dependencies", "patternProperties"].into_iter().find(|key| schema.get(key).is_some()),
    }
}

fn reaches_rules(schema: &Value) -> bool {
    let inner = ["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key));
    let properties = schema["properties"].entries().map(|(_, property)| property);
    !schema["x-kubernetes-validations"].items().is_empty() || inner.chain(properties).any(reaches_rules)
}

impl Logic {
    fn of(schema: &Value) -> Option<Box<Self>> {
        let list = |key: &str| schema[key].items().iter().map(Lazy::new).collect();
        let not = schema.get("not").filter(|not| !not.is_null()).map(Lazy::new);
        let is_used = ["allOf", "anyOf", "oneOf", "not"].iter().any(|key| schema.get(key).is_some());
        is_used.then(|| {
            Box::new(Self { all_of: list("allOf"), any_of: list("anyOf"), one_of: list("oneOf"), not })
        })
    }
}
