//! How an expression sees protobuf messages, which it reads from a [`Value`].
//!
//! A message is a map that holds the fields that are set, by their names in the `.proto` file. An enum is its
//! number, and bytes are base64.

use tenon_value::go::base64;
use tenon_value::{Map, Value};

use super::collections::{List, Mapping};
use super::meter::{Fault, Meter, Outcome};
use super::shape::{ListType, Shape};
use super::types::{INT, STRING, Type};
use super::val::Val;

/// The type of a variable, or of a message's field.
#[derive(Debug)]
pub enum ProtoType {
    /// `google.protobuf.Struct`, in which every number is a `double`.
    Struct,
    /// An enum, which is an `int`.
    Enum,
    /// `bytes`.
    Bytes,
    /// A map from strings to this type.
    Map(&'static ProtoType),
    /// A message.
    Message(&'static Message),
}

/// A type of protobuf message.
#[derive(Debug)]
pub struct Message {
    /// Its name, with its package.
    pub name: &'static str,
    /// Its fields.
    pub fields: &'static [(&'static str, ProtoType)],
}

static IN_STRUCT: Shape = Shape::InStruct;

impl ProtoType {
    pub(super) fn static_type<'s>(&self) -> Type<'s> {
        match self {
            Self::Struct => Type::map(STRING, Type::Dyn),
            Self::Enum => INT,
            Self::Bytes => Type::Named("bytes"),
            Self::Map(item) => Type::map(STRING, item.static_type()),
            Self::Message(message) => Type::Message(message),
        }
    }

    /// Reads a value; `null` is the type's default.
    pub(super) fn read<'a>(&self, value: &'a Value, meter: &mut Meter) -> Outcome<Val<'a>> {
        static EMPTY: Map = Map::new();
        let map = value.as_map().unwrap_or(&EMPTY);
        Ok(match self {
            Self::Struct => Val::Map(Mapping::Data(map, &IN_STRUCT)),
            Self::Enum => Val::Int(value.as_i64().unwrap_or_default()),
            Self::Bytes => {
                meter.build::<u8>(value.text().len())?;
                Val::Bytes(base64::decode(value.text().as_bytes()).map_err(|_| Fault::WrongType)?.into())
            }
            Self::Map(item) => Val::Map(Mapping::Proto(map, item)),
            Self::Message(message) => Val::Message(map, message),
        })
    }
}

impl Message {
    pub(super) fn field(&self, name: &str) -> Option<&'static ProtoType> {
        self.fields.iter().find(|(known, _)| *known == name).map(|(_, of)| of)
    }

    /// Reads a field of a message of this type. Only `has()` tells one that is not set from its default.
    pub(super) fn read_field<'a>(
        &self,
        fields: &'a Map,
        name: &str,
        is_test: bool,
        meter: &mut Meter,
    ) -> Outcome<Option<Val<'a>>> {
        let of = self.field(name).ok_or(Fault::Error("a message has no such field"))?;
        (!is_test || fields.contains_key(name)).then(|| of.read(&fields[name], meter)).transpose()
    }
}

/// Reads a `google.protobuf.Value`.
pub(super) fn read_in_struct(value: &Value) -> Val<'_> {
    match value {
        Value::Null => Val::Null,
        Value::Bool(value) => Val::Bool(*value),
        Value::Int(number) => Val::Double(*number as f64),
        Value::Float(number) => Val::Double(*number),
        Value::String(text) => Val::String(text.clone()),
        Value::List(items) => List::data(items, &IN_STRUCT, &ListType::Atomic).into(),
        Value::Map(map) => Val::Map(Mapping::Data(map, &IN_STRUCT)),
    }
}

/// A message's fields, for comparing it with another of its type.
pub(super) fn as_struct(fields: &Map) -> Val<'_> {
    Val::Map(Mapping::Data(fields, &IN_STRUCT))
}
