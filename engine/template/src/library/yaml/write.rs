use std::cmp::Ordering;

use tenon_value::go::number::format_general;
use tenon_value::yaml::emit::{self, Emit, Shape};
use tenon_value::yaml::scalar::Dialect;

use crate::data::{Encoded, Format, IntType, Val};
use crate::error::{Fault, Outcome};
use crate::{format, meter};

pub fn to_yaml(value: Val) -> Outcome<String> {
    emit::write(&value, Dialect::V3)
}

impl Emit for Val {
    type Error = Fault;

    fn shape(&self, depth: usize, written: usize) -> Outcome<Shape<'_, Self>> {
        meter::visit(depth)?;
        meter::allow_text(written)?;
        let bare = |text: String| Shape::Bare(text.into());
        let owned_text = |value: &Val| format::to_text(value).map(|text| Shape::Text(text.to_vec().into()));
        Ok(match self {
            Val::Missing | Val::Nil => Shape::Bare("null".into()),
            Val::Bool(truth) => bare(truth.to_string()),
            Val::Int(_, IntType::Duration) => owned_text(self)?,
            Val::Int(number, _) => bare(number.to_string()),
            Val::Uint(number, _) => bare(number.to_string()),
            Val::Float(number) if number.is_nan() => Shape::Bare(".nan".into()),
            Val::Float(number) if number.is_infinite() => {
                Shape::Bare(if *number < 0.0 { "-.inf" } else { ".inf" }.into())
            }
            Val::Float(number) => bare(format_general(*number)),
            Val::Complex(..) => return Err("complex128 has no YAML form".into()),
            Val::String(_) | Val::Named(_) => {
                let text = self.as_text().map_or(&[][..], |text| text);
                // Each line of a block is indented, which deep down multiplies a text of short lines.
                meter::allow_text(
                    written + text.len() + 4 * depth * memchr::memchr_iter(b'\n', text).count(),
                )?;
                meter::work(text.len() / 2)?;
                Shape::Text(text.into())
            }
            Val::List(list) => {
                meter::work(list.len())?;
                Shape::List(list.to_vec())
            }
            Val::Dict(_) | Val::Pairs(_) => {
                let mut entries = self.entries().unwrap_or_default();
                meter::work(4 * entries.len())?;
                emit::sort(&mut entries, |(a, _), (b, _)| compare_keys(a, b));
                Shape::Map(entries)
            }
            Val::Object(object) => match object.encode(Format::Yaml)? {
                Encoded::Value(value) => owned_text(&value)?,
                Encoded::Bare(text) => bare(text),
                Encoded::Fields(fields) => {
                    Shape::Map(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
                }
            },
        })
    }
}

/// Booleans and numbers by value, then null, strings and times.
fn compare_keys(a: &Val, b: &Val) -> Ordering {
    let rank = |key: &Val| match key {
        Val::Bool(truth) => (0, f64::from(u8::from(*truth)), 0),
        Val::Int(number, _) => (0, *number as f64, 1),
        Val::Uint(number, _) => (0, *number as f64, 2),
        Val::Float(number) => (0, *number, 3),
        Val::String(_) => (2, 0.0, 0),
        Val::Object(_) => (3, 0.0, 0),
        _ => (1, 0.0, 0),
    };
    match (a, b) {
        (Val::String(a), Val::String(b)) => emit::compare_keys(&a.lossy(), &b.lossy()),
        _ => rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal),
    }
}
