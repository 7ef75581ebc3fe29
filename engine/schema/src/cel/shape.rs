//! What a schema says about how a rule sees a value.

use std::borrow::Cow;
use std::sync::OnceLock;

use tenon_value::go::base64;
use tenon_value::{Map, Str, Value, map};

use super::collections::{List, Mapping};
use super::library::{duration, time::Time};
use super::meter::{Fault, Meter, Outcome};
use super::protobuf::read_in_struct;
use super::val::Val;

const RESERVED_WORDS: &str = "true false null in as break const continue else for function if import let loop package namespace return \
     var void while";
const ESCAPES: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

pub enum Shape {
    /// There is no schema: each value is what JSON makes it.
    Any,
    /// It is within a `google.protobuf.Struct`.
    InStruct,
    /// The schema gives no type, so a rule cannot name the value.
    Untyped,
    IntOrString,
    Bool,
    Int,
    Double,
    String,
    Bytes,
    Date,
    DateTime,
    Duration,
    List(Box<Shape>, ListType),
    Map(Box<Shape>),
    Object(Fields),
}

/// `x-kubernetes-list-type`, which changes what `==` and `+` do.
pub enum ListType {
    Atomic,
    Set,
    Map { keys: Vec<Str> },
}

/// An object's properties. Each is read on first use, since rules touch few of a provider's thousands.
pub struct Fields {
    schemas: Map,
    shapes: Box<[OnceLock<Shape>]>,
}

impl Shape {
    pub fn new(schema: &Value, is_resource_root: bool) -> Self {
        let is_on = |extension: &str| schema[extension] == Value::Bool(true);
        let is_resource = is_resource_root || is_on("x-kubernetes-embedded-resource");
        let inner = |keyword: &str| Box::new(Self::new(&schema[keyword], false));
        match (schema["type"].text(), schema["format"].text()) {
            _ if is_on("x-kubernetes-int-or-string") => Self::IntOrString,
            ("object", _) if !is_resource && schema["additionalProperties"].as_map().is_some() => {
                Self::Map(inner("additionalProperties"))
            }
            ("object", _) => Self::Object(Fields::new(&schema["properties"], is_resource)),
            ("array", _) => Self::List(inner("items"), ListType::new(schema)),
            ("string", "byte") => Self::Bytes,
            ("string", "date") => Self::Date,
            ("string", "date-time") => Self::DateTime,
            ("string", "duration") => Self::Duration,
            ("string", _) => Self::String,
            ("boolean", _) => Self::Bool,
            ("integer", _) => Self::Int,
            ("number", _) => Self::Double,
            _ => Self::Untyped,
        }
    }

    /// The value as a rule sees it. What lists and maps hold is left until it is asked for.
    pub fn read<'a>(&'a self, value: &'a Value, meter: &mut Meter) -> Outcome<Val<'a>> {
        Ok(match (self, value) {
            (_, Value::Null) => Val::Null,
            (Self::InStruct, _) => read_in_struct(value),
            (Self::Bool | Self::Any | Self::Untyped, Value::Bool(value)) => Val::Bool(*value),
            (Self::Int | Self::IntOrString | Self::Any | Self::Untyped, Value::Int(value)) => {
                Val::Int(*value)
            }
            (Self::Int | Self::IntOrString, Value::Float(value)) if value.fract() == 0.0 => {
                Val::Int(*value as i64)
            }
            (Self::Double, Value::Int(value)) => Val::Double(*value as f64),
            (Self::Double | Self::Any | Self::Untyped, Value::Float(value)) => Val::Double(*value),
            (Self::String | Self::IntOrString | Self::Any | Self::Untyped, Value::String(text)) => {
                Val::String(text.clone())
            }
            (Self::Bytes | Self::Date | Self::DateTime | Self::Duration, Value::String(text)) => {
                meter.build::<u8>(text.len())?;
                self.parse(text).ok_or(Fault::Error("a string is not in the format of its schema"))?
            }
            (Self::List(item, list_type), Value::List(items)) => List::data(items, item, list_type).into(),
            (Self::Any | Self::Untyped, Value::List(items)) => {
                List::data(items, self, &ListType::Atomic).into()
            }
            (Self::Map(item), Value::Map(map)) => Val::Map(Mapping::Data(map, item)),
            (Self::Any | Self::Untyped, Value::Map(map)) => Val::Map(Mapping::Data(map, self)),
            (Self::Object(fields), Value::Map(map)) => Val::Map(Mapping::Object(map, fields)),
            _ => return Err(Fault::Error("a value does not have the type of its schema")),
        })
    }

    fn parse(&self, text: &str) -> Option<Val<'static>> {
        match self {
            Self::Date => Time::parse_date(text).map(Val::Timestamp),
            Self::DateTime => Time::parse_field(text).map(Val::Timestamp),
            Self::Duration => duration::parse_field(text).map(Val::Duration),
            // The server validates the standard alphabet, yet decodes the one for URLs.
            _ if text.contains(['+', '/']) => None,
            _ => {
                let bytes = base64::decode(text.replace('-', "+").replace('_', "/").as_bytes());
                Some(Val::Bytes(bytes.ok()?.into()))
            }
        }
    }
}

impl ListType {
    fn new(schema: &Value) -> Self {
        match schema["x-kubernetes-list-type"].text() {
            "set" => Self::Set,
            "map" => Self::Map {
                keys: schema["x-kubernetes-list-map-keys"]
                    .items()
                    .iter()
                    .map(|key| key.text().into())
                    .collect(),
            },
            _ => Self::Atomic,
        }
    }
}

impl Fields {
    fn new(properties: &Value, is_resource: bool) -> Self {
        let mut schemas = properties.as_map().cloned().unwrap_or_default();
        if is_resource {
            declare_type_and_name(&mut schemas);
        }
        Self { shapes: schemas.iter().map(|_| OnceLock::new()).collect(), schemas }
    }

    pub fn get(&self, name: &str) -> Option<&Shape> {
        let index = self.schemas.index_of(name.as_bytes())?;
        Some(self.shapes[index].get_or_init(|| Shape::new(self.schemas.at(index).1, false)))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.schemas.keys().map(Str::as_str)
    }
}

fn declare_type_and_name(properties: &mut Map) {
    let metadata = &properties["metadata"]["properties"];
    let schemas =
        [&properties["apiVersion"], &properties["kind"], &metadata["name"], &metadata["generateName"]];
    if schemas.iter().all(|schema| schema["type"].text() == "string") {
        return;
    }
    let string = || map! { "type" => "string" };
    let names = map! { "name" => string(), "generateName" => string() };
    properties.insert("apiVersion", string());
    properties.insert("kind", string());
    properties.insert("metadata", map! { "type" => "object", "properties" => names });
}

fn is_reserved(word: &str) -> bool {
    RESERVED_WORDS.split(' ').any(|reserved| reserved == word)
}

/// How a rule writes a property's name.
pub fn escape(name: &str) -> String {
    if is_reserved(name) {
        return format!("__{name}__");
    }
    ESCAPES.iter().fold(name.to_owned(), |name, (plain, escaped)| name.replace(plain, escaped))
}

/// The property that a rule means by a name.
pub fn unescape(name: &str) -> Cow<'_, str> {
    if !name.contains("__") {
        return name.into();
    }
    let word = name.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
    if let Some(word) = word.filter(|word| is_reserved(word)) {
        return word.into();
    }
    let (mut property, mut rest) = (String::new(), name);
    while let Some(first) = rest.chars().next() {
        let same = &rest[..first.len_utf8()];
        let (plain, escaped) =
            ESCAPES.into_iter().find(|(_, escaped)| rest.starts_with(escaped)).unwrap_or((same, same));
        property.push_str(plain);
        rest = &rest[escaped.len()..];
    }
    property.into()
}
