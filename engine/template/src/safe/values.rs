//! The values that only safe templates have, and the way from a template's values back to the engine's.

use std::sync::Arc;

use tenon_value::{Map, Str, Value};

use super::output::Output;
use crate::data::{Encoded, Format, IntType, Object, Val};
use crate::error::{Fault, Outcome};
use crate::format;
use crate::limits::Limit;
use crate::meter::{self, Held};

/// Template text as a value: what `include`, `toYaml` or `raw` gives.
#[derive(Debug)]
pub struct Fragment(pub Arc<Output>, #[expect(dead_code, reason = "it counts until it is dropped")] Held);

impl Fragment {
    pub fn wrap(output: impl Into<Arc<Output>>) -> Val {
        let output = output.into();
        let held = Held::new(output.footprint());
        Val::object(Self(output, held))
    }
}

impl Object for Fragment {
    fn type_name(&self) -> &'static str {
        "string"
    }

    fn fields(&self) -> Vec<(&'static str, Val)> {
        Vec::new()
    }

    fn encode(&self, _: Format) -> Outcome<Encoded> {
        Ok(Encoded::Value(Val::String((&self.0.fill().map_err(|error| error.message)?).into())))
    }
}

/// `omit`: leaves out the field or item whose value it is.
#[derive(Debug)]
pub struct Omit;

impl Omit {
    pub fn is(value: &Val) -> bool {
        value.downcast::<Self>().is_some()
    }
}

impl Object for Omit {
    fn type_name(&self) -> &'static str {
        "omit"
    }

    fn fields(&self) -> Vec<(&'static str, Val)> {
        Vec::new()
    }

    fn encode(&self, _: Format) -> Outcome<Encoded> {
        Err("`omit` can only be the whole value of a field or an item".into())
    }
}

/// A template's value as data, without the fields and items that are `omit`.
pub fn to_value(value: &Val) -> Outcome<Value> {
    convert(value, 0)
}

fn convert(value: &Val, depth: usize) -> Outcome<Value> {
    meter::visit(depth)?;
    Ok(match value {
        Val::Missing | Val::Nil => Value::Null,
        Val::Bool(truth) => (*truth).into(),
        Val::Int(number, IntType::Int | IntType::Int64) => Value::integer(*number),
        Val::Uint(number, _) => Value::number(*number as f64),
        Val::Float(number) if number.is_finite() => Value::number(*number + 0.0),
        Val::Float(_) | Val::Complex(..) => return Err("this number has no JSON form".into()),
        Val::String(_) | Val::Named(_) | Val::Int(..) => to_str(value)?.into(),
        Val::List(list) if let Some(source) = list.untouched() => Value::List(source.clone()),
        Val::Dict(dict) if let Some(source) = dict.untouched() => source.clone().into(),
        Val::List(list) if list.as_bytes().is_some() => to_str(value)?.into(),
        Val::List(list) => {
            let kept = list.iter().filter(|item| !Omit::is(item));
            kept.map(|item| convert(item, depth + 1)).collect::<Outcome<_>>()?
        }
        Val::Dict(_) | Val::Pairs(_) => convert_entries(value.entries().unwrap_or_default(), depth)?,
        Val::Object(object) => match object.encode(Format::Json)? {
            Encoded::Value(value) => convert(&value, depth)?,
            Encoded::Bare(text) => tenon_value::json::parse(&text).unwrap_or_else(|_| text.into()),
            Encoded::Fields(fields) => {
                convert_entries(fields.into_iter().map(|(key, item)| (key.into(), item)).collect(), depth)?
            }
        },
    })
}

fn convert_entries(entries: Vec<(Val, Val)>, depth: usize) -> Outcome<Value> {
    let kept = entries.iter().filter(|(_, item)| !Omit::is(item));
    let entries = kept.map(|(key, item)| Ok((to_str(key)?, convert(item, depth + 1)?)));
    entries.collect::<Outcome<Map>>().map(Value::Map)
}

/// A string, or what `toString` makes of another value.
pub fn to_str(value: &Val) -> Outcome<Str> {
    let text = format::to_text(value)?;
    meter::work(text.len() / meter::BYTES_PER_STEP)?;
    let text = std::str::from_utf8(&text);
    Ok(text.map_err(|_| Fault::from("this string is not UTF-8; encode it with `b64enc`"))?.into())
}

/// About how many bytes a value takes once it is written out. Its parts may be shared, so this is work.
pub fn weigh(value: &Value, depth: usize) -> Result<usize, Limit> {
    const BYTES_PER_VALUE: usize = 4;
    meter::visit(depth)?;
    Ok(BYTES_PER_VALUE
        + match value {
            Value::String(text) => text.len(),
            Value::List(items) => items.iter().map(|item| weigh(item, depth + 1)).sum::<Result<_, _>>()?,
            Value::Map(map) => {
                map.iter().map(|(key, item)| Ok(key.len() + weigh(item, depth + 1)?)).sum::<Result<_, _>>()?
            }
            _ => 0,
        })
}
