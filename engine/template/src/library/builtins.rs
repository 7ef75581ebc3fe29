//! The functions that `text/template` itself has, other than comparisons.

use std::io::Write;

use tenon_value::go::text::runes;

use super::binding::{Rest, Table};
use super::url;
use crate::data::{UintType, Val, deep_equal};
use crate::error::Outcome;
use crate::format::{self, unicode};
use crate::limits::Limit;
use crate::{data::Text, meter};

pub fn register(table: &mut Table) {
    table.add("not", |value: Val| !value.is_true());
    table.add("len", len);
    table.add("index", |item: Val, Rest(keys): Rest<Val>| index(item, &keys));
    table.add("call", |_: Val, _: Rest<Val>| -> Outcome<Val> {
        Err("no value in a template is a function".into())
    });
    table.add("print", |Rest(values): Rest<Val>| format::sprint(&values));
    table.add("printf", |format: Text, Rest(values): Rest<Val>| format::sprintf(&format, &values));
    table.add("println", println);
    table.add("html", |Rest(values): Rest<Val>| escaped(values, write_html));
    table.add("js", |Rest(values): Rest<Val>| escaped(values, write_js));
    table.add("urlquery", |Rest(values): Rest<Val>| {
        escaped(values, |out, _, bytes| out.extend(url::escape(bytes, url::Part::Query)))
    });
}

fn len(value: Val) -> Outcome<i64> {
    Ok(value.len().ok_or_else(|| format!("{} has no length", value.describe()))? as i64)
}

fn index(item: Val, keys: &[Val]) -> Outcome<Val> {
    if item.is_nil() {
        return Err("the value to look into is missing or nil; `dig` and `get` tolerate that".into());
    }
    keys.iter().try_fold(item, |item, key| {
        let position = |length: usize| -> Outcome<usize> {
            let position =
                key.as_integer().ok_or_else(|| format!("a position cannot be {}", key.describe()))?;
            let in_range = usize::try_from(position).ok().filter(|&position| position < length);
            Ok(in_range
                .ok_or_else(|| format!("position {position} is out of range for a length of {length}"))?)
        };
        Ok(match (&item, key) {
            (Val::List(list), _) => list[position(list.len())?].clone(),
            (Val::Dict(dict), Val::String(key)) => dict.get(key).unwrap_or_else(|| dict.element().zero()),
            (Val::Dict(_), _) => return Err(format!("a key must be a string, not {}", key.describe()).into()),
            (Val::Pairs(_), Val::List(_) | Val::Dict(_) | Val::Pairs(_)) => {
                return Err("a key must be a scalar".into());
            }
            (Val::Pairs(_), _) => lookup_in_pairs(&item, key).unwrap_or(Val::Nil),
            _ if let Some(text) = item.as_text() => {
                Val::Uint(text[position(text.len())?].into(), UintType::Uint8)
            }
            _ => return Err(format!("cannot look into {}", item.describe()).into()),
        })
    })
}

/// The value of a key in a [`Val::Pairs`].
pub fn lookup_in_pairs(map: &Val, key: &Val) -> Option<Val> {
    let Val::Pairs(pairs) = map else { return None };
    // A limit that is passed here is reported by the next step.
    pairs.chunks_exact(2).find(|pair| deep_equal(&pair[0], key) == Ok(true)).map(|pair| pair[1].clone())
}

fn println(Rest(values): Rest<Val>) -> Result<Vec<u8>, Limit> {
    let mut line = super::strings::join_with(b" ", &values, format::write)?;
    line.push(b'\n');
    Ok(line)
}

fn escaped(values: Vec<Val>, write: fn(&mut Vec<u8>, char, &[u8])) -> Result<Vec<u8>, Limit> {
    let shown = |value: Val| if value.is_nil() { "<no value>".into() } else { value };
    let text = format::sprint(&values.into_iter().map(shown).collect::<Vec<_>>())?;
    meter::work(text.len() / 4)?;
    let mut out = Vec::with_capacity(text.len());
    for (c, bytes) in runes(&text) {
        meter::allow_text(out.len())?;
        write(&mut out, c, bytes);
    }
    Ok(out)
}

fn write_html(out: &mut Vec<u8>, c: char, bytes: &[u8]) {
    out.extend_from_slice(match c {
        '\0' => "\u{fffd}".as_bytes(),
        '"' => b"&#34;",
        '\'' => b"&#39;",
        '&' => b"&amp;",
        '<' => b"&lt;",
        '>' => b"&gt;",
        _ => bytes,
    });
}

fn write_js(out: &mut Vec<u8>, c: char, bytes: &[u8]) {
    _ = match c {
        '\\' | '\'' | '"' => write!(out, "\\{c}"),
        _ if "<>&=".contains(c) || (!unicode::is_print(c) && c != '\x7f') => {
            write!(out, "\\u{:04X}", u32::from(c))
        }
        _ => out.write_all(bytes),
    };
}
