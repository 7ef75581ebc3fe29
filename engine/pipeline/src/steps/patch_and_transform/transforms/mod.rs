//! Transforms. They work on values as Go holds them, since `3` and `3.0` print and convert differently.

mod convert;
pub mod quantity;
mod strings;

use tenon_template::standalone::{GoLibrary, GoValue, Numbers};
use tenon_value::Value;

pub use strings::format;

use super::fault::{Fault, Outcome, Within, each, required};
use super::input::{Match, Math, Pattern, Transform, Whole};
use super::work::Work;

impl Transform<'_> {
    pub fn validate(&self, go: &GoLibrary) -> Outcome<()> {
        let kind = self.r#type;
        match kind {
            "map" => required(self.map.as_ref().filter(|pairs| !pairs.is_empty()), kind).map(drop),
            "match" => required(self.r#match.as_ref(), kind)?.validate(go).within(kind),
            "math" => required(self.math.as_ref(), kind)?.operation().map(drop).within(kind),
            "string" => required(self.string.as_ref(), kind)?.validate(go).within(kind),
            "convert" => required(self.convert.as_ref(), kind)?.conversion().map(drop).within(kind),
            _ => Err(self.unknown()),
        }
    }

    /// `text` is this transform as the input has it.
    pub fn apply(&self, value: GoValue, text: &Value, work: &mut Work) -> Outcome<GoValue> {
        let kind = self.r#type;
        let place = |fault: Fault| fault.under(kind);
        work.go.allow_text(if let GoValue::Text(text) = &value { text.len() } else { 0 })?;
        match kind {
            "map" => look_up(&value, &text[kind]).within(kind),
            "match" => {
                required(self.r#match.as_ref(), kind)?.apply(value, &text[kind], &work.go).within(kind)
            }
            "math" => {
                let math = required(self.math.as_ref(), kind)?;
                work.part(place, |work| math.apply(value, work))
            }
            "string" => {
                let string = required(self.string.as_ref(), kind)?;
                work.part(place, |work| string.apply(value, work)).map(GoValue::Text)
            }
            "convert" => required(self.convert.as_ref(), kind)?.apply(value, &work.go).within(kind),
            _ => Err(self.unknown()),
        }
    }

    fn unknown(&self) -> Fault {
        Fault::not_among("type", self.r#type, &["map", "match", "math", "string", "convert"])
    }
}

fn describe(value: &GoValue) -> &'static str {
    match value {
        GoValue::Nil | GoValue::NilList | GoValue::NilMap => "null",
        GoValue::Bool(_) => "a boolean",
        GoValue::Int(_) | GoValue::Float(_) => "a number",
        GoValue::Text(_) => "a string",
        GoValue::Collection(value, _) => value.describe(),
    }
}

fn wrong_type(found: &GoValue, wanted: &str) -> Fault {
    Fault::invalid(format!("the value is {}, not {wanted}", describe(found)))
}

fn string_in(value: &GoValue) -> Outcome<&[u8]> {
    match value {
        GoValue::Text(text) => Ok(text),
        GoValue::Bool(_) | GoValue::Int(_) | GoValue::Float(_) => {
            Err(wrong_type(value, "a string").help("put a `convert` transform with `toType: string` first"))
        }
        _ => Err(wrong_type(value, "a string")),
    }
}

/// Go's `int64(number)` on amd64, which gives the least integer for all that does not fit.
fn truncate(number: f64) -> i64 {
    if number < i64::MAX as f64 { number as i64 } else { i64::MIN }
}

fn look_up(key: &GoValue, pairs: &Value) -> Outcome<GoValue> {
    let key = string_in(key)?;
    match pairs.as_map().and_then(|pairs| Some(pairs.at(pairs.index_of(key)?).1)) {
        None => Err(Fault::invalid("the value is none of this map's keys")
            .help("add the key, or use a `match` transform, which can have a fallback")),
        Some(Value::Null) => Err(Fault::invalid("the value is mapped to null, which a map cannot give")),
        Some(found) => Ok(GoValue::new(found, Numbers::Floats)),
    }
}

impl Match<'_> {
    fn validate(&self, go: &GoLibrary) -> Outcome<()> {
        required(self.patterns.first(), "patterns")?;
        each("patterns", &self.patterns, |pattern| match pattern.r#type {
            // It passes for a literal here, and fails once it is reached.
            "" => required(pattern.literal, "literal").map(drop),
            _ => pattern.matches(&GoValue::Text(Vec::new()), go).map(drop),
        })
    }

    fn apply(&self, value: GoValue, text: &Value, go: &GoLibrary) -> Outcome<GoValue> {
        for (index, (pattern, text)) in self.patterns.iter().zip(text["patterns"].items()).enumerate() {
            if pattern.matches(&value, go).within_item("patterns", index)? {
                return Ok(GoValue::new(&text["result"], Numbers::Floats));
            }
        }
        match (self.fallback_to, &text["fallbackValue"]) {
            ("Input", Value::Null) => Ok(value),
            ("Input", _) => {
                Err(Fault::invalid("it cannot stand beside `fallbackTo: Input`").under("fallbackValue"))
            }
            (_, fallback) => Ok(GoValue::new(fallback, Numbers::Floats)),
        }
    }
}

impl Pattern<'_> {
    fn matches(&self, value: &GoValue, go: &GoLibrary) -> Outcome<bool> {
        go.work(1)?;
        match self.r#type {
            "literal" => Ok(required(self.literal, "literal")?.as_bytes() == string_in(value)?),
            "regexp" => {
                let found = go.find_group(required(self.regexp, "regexp")?, string_in(value)?, 0);
                Ok(found.map_err(Fault::from).within("regexp")?.is_some())
            }
            other => Err(Fault::not_among("type", other, &["literal", "regexp"])),
        }
    }
}

enum Operation {
    Multiply(i64),
    Clamp(std::ops::RangeInclusive<i64>),
}

impl Math<'_> {
    fn operation(&self) -> Outcome<Operation> {
        let operand = |operand: Option<Whole>, field| required(operand, field).map(|whole| whole.0);
        Ok(match self.r#type {
            "Multiply" => Operation::Multiply(operand(self.multiply, "multiply")?),
            "ClampMin" => Operation::Clamp(operand(self.clamp_min, "clampMin")?..=i64::MAX),
            "ClampMax" => Operation::Clamp(i64::MIN..=operand(self.clamp_max, "clampMax")?),
            other => return Err(Fault::not_among("type", other, &["Multiply", "ClampMin", "ClampMax"])),
        })
    }

    fn apply(&self, value: GoValue, work: &mut Work) -> Outcome<GoValue> {
        Ok(match (self.operation()?, value) {
            (Operation::Multiply(factor), GoValue::Int(whole)) => GoValue::Int(whole.wrapping_mul(factor)),
            (Operation::Multiply(factor), GoValue::Float(number)) => GoValue::Float(number * factor as f64),
            (Operation::Clamp(range), GoValue::Int(whole)) => {
                GoValue::Int(whole.clamp(*range.start(), *range.end()))
            }
            (Operation::Clamp(range), GoValue::Float(number)) if range.contains(&truncate(number)) => {
                let is_outside = !(*range.start() as f64..=*range.end() as f64).contains(&number);
                let message = "the value stays past the bound, as only its whole part is compared";
                work.notice(|| is_outside.then(|| Fault::invalid(message)));
                GoValue::Float(number)
            }
            (Operation::Clamp(range), GoValue::Float(number)) => {
                GoValue::Int(truncate(number).clamp(*range.start(), *range.end()))
            }
            (_, other) => return Err(wrong_type(&other, "a number")),
        })
    }
}
