//! Reads a [`Value`] into a Rust type. An error names the field and never quotes its value, which may be secret.

use std::fmt::Display;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Expected, Unexpected, Visitor};

use crate::{Error, Result, Value};

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Bool(_) => "a boolean",
            Unexpected::Signed(_) | Unexpected::Unsigned(_) | Unexpected::Float(_) => "a number",
            Unexpected::Str(_) => "a string",
            Unexpected::Seq => "a list",
            Unexpected::Map => "a map",
            _ => "nothing",
        };
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "a borrowed string" => "a string",
            "a sequence" => "a list",
            "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" => "a whole number",
            name if name.starts_with("struct ") => "a map",
            other => other,
        };
        Self::new(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        Self::new("the value is out of range")
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Self::new(format_args!("expected one of {}", known.join(", ")))
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::new(format_args!("there is no such field, only {}", known.join(", "))).within(field)
    }
}

impl<'v> Deserializer<'v> for &'v Value {
    type Error = Error;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => match self.as_i64() {
                Some(whole) => visitor.visit_i64(whole),
                None => visitor.visit_f64(*number),
            },
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::List(list) => visitor.visit_seq(Items(list.iter().enumerate())),
            Value::Map(map) => visitor.visit_map(Fields { rest: map.iter(), current: ("", self) }),
        }
    }

    fn deserialize_option<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'v>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    /// Serde would also fill a struct from a list, by position.
    fn deserialize_struct<V: Visitor<'v>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self {
            Value::Map(map) => visitor.visit_map(Fields { rest: map.iter(), current: ("", self) }),
            _ => Err(Error::new(format_args!("expected a map, found {}", self.describe()))),
        }
    }

    fn deserialize_enum<V: Visitor<'v>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.text()))
    }

    fn deserialize_ignored_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'v>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier
    }
}

struct Items<I>(I);

impl<'v, I: Iterator<Item = (usize, &'v Value)>> de::SeqAccess<'v> for Items<I> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'v>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(item).map(Some).map_err(|error| error.within(&format!("[{index}]")))
    }
}

struct Fields<'v, I> {
    rest: I,
    current: (&'v str, &'v Value),
}

impl<'v, I: Iterator<Item = (&'v str, &'v Value)>> de::MapAccess<'v> for Fields<'v, I> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'v>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let Some(entry) = self.rest.next() else { return Ok(None) };
        self.current = entry;
        seed.deserialize(BorrowedStrDeserializer::new(entry.0)).map(Some)
    }

    fn next_value_seed<T: DeserializeSeed<'v>>(&mut self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.current.1).map_err(|error| error.within(self.current.0))
    }
}
