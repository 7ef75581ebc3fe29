//! Sprig makes a number or a text of anything. Here, what has no such form is an error.

use super::describe;
use super::printing::scalar_text;
use crate::data::Val;
use crate::error::Outcome;
use crate::meter::{self, BYTES_PER_STEP};

/// Checks the arguments of a function that converts them, and reads those that are numerals.
pub fn prepare(name: &str, arguments: &mut [Val]) -> Outcome<()> {
    match name {
        "int" | "int64" | "add" | "add1" | "sub" | "mul" | "div" | "mod" | "max" | "biggest" | "min" => {
            arguments
                .iter_mut()
                .try_for_each(|argument| read_number(argument).and_then(|()| fit_integer(argument)))
        }
        "float64" | "addf" | "add1f" | "subf" | "mulf" | "divf" | "maxf" | "minf" | "ceil" | "floor"
        | "round" => arguments.iter_mut().try_for_each(read_number),
        "print" | "println" | "cat" | "html" | "js" | "urlquery" => arguments.iter().try_for_each(have_text),
        "join" | "toStrings" | "sortAlpha" => match arguments.last() {
            Some(Val::List(items)) => items.iter().try_for_each(have_text),
            other => other.map_or(Ok(()), have_text),
        },
        _ => Ok(()),
    }
}

/// Text is decimal, also with zeros before it.
fn read_number(value: &mut Val) -> Outcome<()> {
    if let Some(text) = value.as_text() {
        meter::work(text.len() / BYTES_PER_STEP)?;
        let text = text.lossy().trim().to_owned();
        let fraction = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Val::Float);
        *value = text.parse().ok().map(Val::int64).or_else(fraction).ok_or("the text is not a number")?;
    }
    match value {
        Val::Int(..) | Val::Uint(..) | Val::Float(_) => Ok(()),
        _ => Err(format!("{} is not a number", describe(value)).into()),
    }
}

fn fit_integer(value: &Val) -> Outcome<()> {
    match value {
        Val::Float(number) if number.abs() >= i64::MAX as f64 => Err("the number is too large".into()),
        _ => Ok(()),
    }
}

fn have_text(value: &Val) -> Outcome<()> {
    match value {
        Val::Missing | Val::Nil | Val::List(_) | Val::Dict(_) | Val::Pairs(_) => scalar_text(value).map(drop),
        _ => Ok(()),
    }
}
