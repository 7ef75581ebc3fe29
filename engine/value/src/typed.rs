//! Reads a [`Value`] into a Rust type, the way Go's JSON decoder fills a struct: `null` is the zero value.

use std::fmt::Display;

use serde::de::value::{BorrowedStrDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, IntoDeserializer, Visitor};

use crate::{Diagnostic, Map, Origin, Path, Segment, Value, closest};

/// A value that does not have the shape of the type. The message never quotes the value.
#[derive(Debug, thiserror::Error)]
#[error("{}{message}", if path.segments().is_empty() { String::new() } else { format!("`{path}`: ") })]
pub struct Error {
    path: Path,
    message: String,
    help: Option<String>,
}

impl Error {
    /// The diagnostic for this, where `what` names the whole value and `origin` says where that was written.
    pub fn into_diagnostic(self, code: &'static str, what: &str, origin: Option<&Origin>) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(code, format!("invalid {what}: {self}"))
            .at(origin.map(|origin| origin.locate(&self.path)));
        diagnostic.help = self.help;
        diagnostic
    }
}

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self { path: Path::default(), message: message.to_string(), help: None }
    }

    fn invalid_type(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        let found = match found {
            de::Unexpected::Bool(_) => "a boolean",
            de::Unexpected::Signed(_) | de::Unexpected::Unsigned(_) | de::Unexpected::Float(_) => "a number",
            de::Unexpected::Str(_) => "a string",
            de::Unexpected::Seq => "a list",
            de::Unexpected::Map => "a map",
            _ => "null",
        };
        let expected = match expected.to_string().as_str() {
            "a borrowed string" => "a string".to_owned(),
            "a sequence" => "a list".to_owned(),
            "i64" | "u32" | "u64" => "a whole number".to_owned(),
            name if name.starts_with("struct ") => "a map".to_owned(),
            other => other.to_owned(),
        };
        Self::custom(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(_: de::Unexpected<'_>, _: &dyn de::Expected) -> Self {
        Self::custom("the value is out of range")
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        let help = closest(field, known.iter().copied()).map(|name| format!("did you mean `{name}`?"));
        Self { path: Path::of(&[field]), message: "there is no such field".to_owned(), help }
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format_args!("expected one of {}", known.join(", ")))
    }
}

/// Reads a value. Strings are borrowed from it where the type allows.
pub fn from_value<'v, T: Deserialize<'v>>(value: &'v Value) -> Result<T, Error> {
    T::deserialize(Reader { value, place: Place::Root })
}

/// Reads a map into a struct.
pub fn from_map<'v, T: Deserialize<'v>>(map: &'v Map) -> Result<T, Error> {
    T::deserialize(Root(map))
}

struct Root<'v>(&'v Map);

impl<'v> de::Deserializer<'v> for Root<'v> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(fields(self.0, &[]))
    }

    fn deserialize_struct<V: Visitor<'v>>(
        self,
        _: &str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(fields(self.0, known))
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'v>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

type Names = &'static [&'static str];

/// A struct's known fields are left out where they are `null`, so that they take their defaults.
fn fields(
    map: &Map,
    known: Names,
) -> MapDeserializer<'_, impl Iterator<Item = (BorrowedStrDeserializer<'_, Error>, Reader<'_>)>, Error> {
    let kept = map.iter().filter(move |(key, value)| !(value.is_null() && known.contains(&key.as_str())));
    MapDeserializer::new(
        kept.map(|(key, value)| {
            (BorrowedStrDeserializer::new(key), Reader { value, place: Place::Key(key) })
        }),
    )
}

#[derive(Clone, Copy)]
enum Place<'v> {
    Root,
    Key(&'v str),
    Index(usize),
}

#[derive(Clone, Copy)]
struct Reader<'v> {
    value: &'v Value,
    place: Place<'v>,
}

impl Reader<'_> {
    /// Adds this value's place to the path of an error from within it.
    fn within<T>(self, result: Result<T, Error>) -> Result<T, Error> {
        result.map_err(|error| {
            let segment = match self.place {
                Place::Root => return error,
                Place::Key(key) => Segment::Field(key.into()),
                Place::Index(index) => Segment::Index(index),
            };
            Error { path: Path::from(vec![segment]).join(&error.path), ..error }
        })
    }
}

impl<'v> IntoDeserializer<'v, Error> for Reader<'v> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'v> de::Deserializer<'v> for Reader<'v> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Error> {
        self.within(match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Int(value) => visitor.visit_i64(*value),
            Value::Float(value) => visitor.visit_f64(*value),
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::List(items) => {
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(index, value)| Reader { value, place: Place::Index(index) });
                visitor.visit_seq(SeqDeserializer::new(items))
            }
            Value::Map(map) => visitor.visit_map(fields(map, &[])),
        })
    }

    fn deserialize_str<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_borrowed_str("") } else { self.deserialize_any(visitor) }
    }

    fn deserialize_string<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_struct<V: Visitor<'v>>(
        self,
        _: &str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        static EMPTY: Map = Map::new();
        match self.value {
            Value::Null => self.within(visitor.visit_map(fields(&EMPTY, known))),
            Value::Map(map) => self.within(visitor.visit_map(fields(map, known))),
            Value::List(_) => self.within(Err(de::Error::invalid_type(de::Unexpected::Seq, &visitor))),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'v>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.within(visitor.visit_enum(BorrowedStrDeserializer::new(self.value.text())))
    }

    fn deserialize_ignored_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'v>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct newtype_struct seq tuple
        tuple_struct map identifier
    }
}

/// For a field that may hold anything.
impl<'v> Deserialize<'v> for Value {
    fn deserialize<D: de::Deserializer<'v>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'v> Visitor<'v> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: de::SeqAccess<'v>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element::<Value>().transpose()).collect()
    }

    fn visit_map<A: de::MapAccess<'v>>(self, mut entries: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry::<String, Value>().transpose());
        let entries = entries.map(|entry| entry.map(|(key, value)| (key.into(), value)));
        entries.collect::<Result<Map, _>>().map(Value::Map)
    }
}
