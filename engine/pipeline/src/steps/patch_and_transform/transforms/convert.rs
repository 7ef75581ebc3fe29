//! The `convert` transform.

use tenon_template::standalone::{GoLibrary, GoValue, Numbers};
use tenon_value::go::number::{Decimal, parse_float};
use tenon_value::go::text::lossy;
use tenon_value::{Value, json};

use super::super::fault::{Cause, Fault, Outcome, choose};
use super::super::input::Convert;
use super::{describe, quantity, truncate, wrong_type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    String,
    Bool,
    Int,
    Float,
    Object,
    Array,
}

#[derive(Clone, Copy)]
pub enum Format {
    None,
    Quantity,
    Json,
}

const TYPES: [(&str, Type); 7] = [
    ("string", Type::String),
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("int64", Type::Int),
    ("float64", Type::Float),
    ("object", Type::Object),
    ("array", Type::Array),
];

const FORMATS: [(&str, Format); 3] =
    [("none", Format::None), ("quantity", Format::Quantity), ("json", Format::Json)];

impl Convert<'_> {
    pub(super) fn conversion(&self) -> Outcome<(Type, Format)> {
        Ok((choose("toType", self.to_type, &TYPES)?, choose("format", self.format_name(), &FORMATS)?))
    }

    fn format_name(&self) -> &str {
        self.format.unwrap_or("none")
    }

    pub(super) fn apply(&self, value: GoValue, go: &GoLibrary) -> Outcome<GoValue> {
        let (to, format) = self.conversion()?;
        let from = match value {
            GoValue::Text(_) => Type::String,
            GoValue::Bool(_) => Type::Bool,
            GoValue::Int(_) => Type::Int,
            GoValue::Float(_) => Type::Float,
            _ => return Err(wrong_type(&value, "a string, a number or a boolean")),
        };
        let unreadable = |what: &str| Fault::invalid(format!("the string is not {what}"));
        match (&value, to, format) {
            _ if from == to => Ok(value),
            (GoValue::Text(text), Type::Int, Format::None) => {
                lossy(text).parse().map(GoValue::Int).map_err(|_| unreadable("a whole number of 64 bits"))
            }
            (GoValue::Text(text), Type::Float, Format::None) => {
                parse_float(&lossy(text)).map(GoValue::Float).ok_or_else(|| unreadable("a number"))
            }
            (GoValue::Text(text), Type::Float, Format::Quantity) => quantity::approximate(&lossy(text))
                .map(GoValue::Float)
                .ok_or_else(|| unreadable("a quantity such as `500m` or `2Gi`")),
            (GoValue::Text(text), Type::Bool, Format::None) => match text.as_slice() {
                b"1" | b"t" | b"T" | b"true" | b"True" | b"TRUE" => Ok(GoValue::Bool(true)),
                b"0" | b"f" | b"F" | b"false" | b"False" | b"FALSE" => Ok(GoValue::Bool(false)),
                _ => Err(unreadable("a boolean")),
            },
            (GoValue::Text(text), Type::Object | Type::Array, Format::Json) => decode(text, to, go),
            (_, _, Format::None) if let Some(converted) = between_scalars(&value, to) => Ok(converted),
            _ => Err(self.unsupported(&value)),
        }
    }

    fn unsupported(&self, value: &GoValue) -> Fault {
        let (from, to, format) = (describe(value), self.to_type, self.format_name());
        Fault::invalid(format!("{from} cannot be converted to `{to}` with the format `{format}`"))
            .help("`quantity` turns a string into `float64`, and `json` a string into `object` or `array`")
    }
}

fn between_scalars(value: &GoValue, to: Type) -> Option<GoValue> {
    let text = |text: String| GoValue::Text(text.into_bytes());
    Some(match (value, to) {
        (GoValue::Bool(truth), Type::String) => text(truth.to_string()),
        (GoValue::Bool(truth), Type::Int) => GoValue::Int((*truth).into()),
        (GoValue::Bool(truth), Type::Float) => GoValue::Float((*truth).into()),
        (GoValue::Int(whole), Type::String) => text(whole.to_string()),
        (GoValue::Int(whole), Type::Bool) => GoValue::Bool(*whole == 1),
        (GoValue::Int(whole), Type::Float) => GoValue::Float(*whole as f64),
        (GoValue::Float(number), Type::String) => text(match *number {
            f64::INFINITY => "+Inf".to_owned(),
            f64::NEG_INFINITY => "-Inf".to_owned(),
            number if number.is_nan() => "NaN".to_owned(),
            number => Decimal::shortest(number).positional(),
        }),
        (GoValue::Float(number), Type::Bool) => GoValue::Bool(*number == 1.0),
        (GoValue::Float(number), Type::Int) => GoValue::Int(truncate(*number)),
        _ => return None,
    })
}

fn decode(text: &[u8], to: Type, go: &GoLibrary) -> Outcome<GoValue> {
    go.work(text.len() / 4)?;
    let value = json::parse(&lossy(text)).map_err(|error| {
        let cause = if error.limit.is_some() { Cause::Limit } else { Cause::Invalid };
        Fault::new(cause, format!("the string cannot be read as JSON at byte {}: {error}", error.offset))
    })?;
    match (&value, to) {
        (Value::Null, Type::Object) => Ok(GoValue::NilMap),
        (Value::Null, _) => Ok(GoValue::NilList),
        (Value::Map(_), Type::Object) | (Value::List(_), Type::Array) => {
            Ok(GoValue::Collection(value, Numbers::Floats))
        }
        _ => Err(Fault::invalid(format!("the JSON holds {}, which is not the `toType`", value.describe()))),
    }
}
