//! Optional values, and those of Sprig's and Go's functions that would give a wrong value without a word.

use tenon_value::go::base64;
use tenon_value::go::text::lossy;

use super::printing::scalar_text;
use super::{describe, whole_number};
use crate::data::{Dict, Element, IntType, List, Numbers, Text, Val};
use crate::error::{Fault, Outcome};
use crate::format;
use crate::library::{self, Rest, Table, decode_json};
use crate::limits::MAX_MESSAGE_BYTES;
use crate::safe::values::Omit;

pub fn register(table: &mut Table) {
    table.add("default", |fallback: Val, value: Val| if is_absent(&value) { fallback } else { value });
    table.add("required", |message: Text, value: Val| {
        if is_absent(&value) || value.as_text().is_some_and(|text| text.is_empty()) {
            return Err(Fault::Failed(lossy(&message[..message.len().min(MAX_MESSAGE_BYTES)]).into_owned()));
        }
        Ok(value)
    });
    table.add("index", |item: Val, Rest(keys): Rest<Val>| -> Outcome<Val> {
        keys.iter()
            .try_fold(item, |item, key| Ok(look_up(&item, key)?.ok_or("there is no such key or item")?))
    });
    table.add("list tuple", |Rest(items): Rest<Val>| {
        List::collect(Element::Any, items.into_iter().filter(|item| !Omit::is(item)))
    });
    table.add("dict", dict);
    table.add("toString", |value: Val| -> Outcome<Text> {
        match value {
            Val::String(_) | Val::Object(_) => Ok(format::to_text(&value)?),
            _ => Ok(scalar_text(&value)?.as_str().into()),
        }
    });
    table.add("atoi", |text: Text| -> Outcome<Val> {
        Ok(Val::Int(text.lossy().trim().parse().map_err(|_| "the text is not a whole number")?, IntType::Int))
    });
    table.add("printf", printf);
    table.add("b64dec", |text: Text| base64::decode(&text).map_err(|_| "this is not base64"));
    table.add("fromJson mustFromJson", |text: Text| decode_json(&text.lossy(), Numbers::Integers));
}

fn is_absent(value: &Val) -> bool {
    value.is_nil() || Omit::is(value)
}

/// A map's value for a key or a list's item at a position, if it has one.
pub fn look_up(item: &Val, key: &Val) -> Outcome<Option<Val>> {
    Ok(match item {
        Val::Missing | Val::Nil => None,
        Val::Dict(dict) if let Some(key) = key.as_text() => dict.get(key),
        Val::Pairs(_) => library::lookup_in_pairs(item, key),
        Val::List(list) if let Some(position) = whole_number(key) => {
            usize::try_from(position).ok().and_then(|position| list.get(position).cloned())
        }
        _ => return Err(format!("cannot look up {} in {}", describe(key), describe(item)).into()),
    })
}

fn dict(Rest(arguments): Rest<Val>) -> Outcome<Dict> {
    let (pairs, []) = arguments.as_chunks() else { return Err("the last key has no value".into()) };
    let entries = pairs.iter().filter(|[_, value]| !Omit::is(value)).map(|[key, value]| match key {
        Val::String(key) => Ok((key.clone(), value.clone())),
        _ => Ok((scalar_text(key)?.as_str().into(), value.clone())),
    });
    Ok(Dict::new(Element::Any, entries.collect::<Outcome<Vec<_>>>()?))
}

/// Go would write its complaints into the result, as `%!d(string=x)`.
fn printf(pattern: Text, Rest(mut values): Rest<Val>) -> Outcome<Vec<u8>> {
    if let Some(verbs) = verbs(&pattern) {
        if verbs.len() != values.len() {
            return Err(
                format!("the format takes {} values, but is given {}", verbs.len(), values.len()).into()
            );
        }
        for (verb, value) in verbs.into_iter().zip(&mut values) {
            *value = for_verb(verb, std::mem::take(value))?;
        }
    }
    Ok(format::sprintf(&pattern, &values)?)
}

/// The verb for each value in turn, unless the format picks values by number or takes widths from them.
fn verbs(pattern: &[u8]) -> Option<Vec<u8>> {
    let (mut verbs, mut bytes) = (Vec::new(), pattern.iter().copied());
    while bytes.any(|byte| byte == b'%') {
        match bytes.find(|byte| !b"+-# .0123456789".contains(byte)) {
            Some(b'[' | b'*') => return None,
            Some(b'%') => {}
            verb => verbs.push(verb.unwrap_or(b' ')),
        }
    }
    Some(verbs)
}

fn for_verb(verb: u8, value: Val) -> Outcome<Val> {
    let whole = whole_number(&value).and_then(|whole| i64::try_from(whole).ok());
    Ok(match (verb, &value, whole) {
        (b'T', ..) | (b't', Val::Bool(_), _) => value,
        (b's' | b'q' | b'v' | b'x' | b'X', Val::String(_) | Val::Named(_), _) => value,
        (b's' | b'q' | b'v', Val::Object(_), _) => value,
        (b's' | b'q' | b'v', ..) => scalar_text(&value)?.as_str().into(),
        (b'd' | b'x' | b'X' | b'o' | b'O' | b'b' | b'c' | b'U', _, Some(whole)) => Val::int64(whole),
        (b'e' | b'E' | b'f' | b'F' | b'g' | b'G', _, Some(whole)) => Val::Float(whole as f64),
        (b'e' | b'E' | b'f' | b'F' | b'g' | b'G', Val::Float(_), _) => value,
        _ => {
            return Err(format!(
                "a verb of the format does not fit its value, which is {}",
                describe(&value)
            )
            .into());
        }
    })
}

/// Lets a whole number be compared with any other: which a number is depends on the claim.
pub fn align_numbers(arguments: &mut [Val]) {
    if arguments.iter().any(|argument| matches!(argument, Val::Float(_))) {
        for argument in arguments {
            argument.as_integer().into_iter().for_each(|whole| *argument = Val::Float(whole as f64));
        }
    }
}
