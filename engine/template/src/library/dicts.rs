//! Maps. Where Go's order is random (`keys`, `values`), ours is by key.

use super::binding::{Rest, Table};
use crate::data::{Dict, Element, List, Text, Val};
use crate::error::Outcome;
use crate::{format, meter};

pub fn register(table: &mut Table) {
    table.add("dict", dict);
    table.add("get", |dict: Dict, key: Text| dict.get(&key).unwrap_or_else(|| "".into()));
    table.add("set", |dict: Dict, key: Text, value: Val| dict.insert(key, value).map(|()| dict));
    table.add("unset", |dict: Dict, key: Text| {
        dict.remove(&key);
        dict
    });
    table.add("hasKey", |dict: Dict, key: Text| dict.get(&key).is_some());
    table.add("pluck", |key: Text, Rest(dicts): Rest<Dict>| {
        List::collect(Element::Any, dicts.iter().filter_map(|dict| dict.get(&key)))
    });
    table.add("keys", |Rest(dicts): Rest<Dict>| {
        List::of_strings(dicts.iter().flat_map(Dict::entries).map(|(key, _)| key))
    });
    table.add("values", |dict: Dict| {
        List::collect(Element::Any, dict.entries().into_iter().map(|(_, value)| value))
    });
    table.add("pick", |dict: Dict, Rest(keys): Rest<Text>| {
        Dict::new(Element::Any, keys.into_iter().filter_map(|key| dict.get(&key).map(|value| (key, value))))
    });
    table.add("omit", |dict: Dict, Rest(keys): Rest<Text>| {
        let kept = Dict::new(Element::Any, dict.entries());
        keys.iter().for_each(|key| kept.remove(key));
        kept
    });
    table.add("dig", |Rest(arguments): Rest<Val>| dig(&arguments));
    table.add("merge mustMerge", |into: Dict, Rest(from): Rest<Dict>| merge_all(into, &from, false));
    table.add("mergeOverwrite mustMergeOverwrite", |into: Dict, Rest(from): Rest<Dict>| {
        merge_all(into, &from, true)
    });
}

fn dict(Rest(arguments): Rest<Val>) -> Outcome<Dict> {
    let mut entries = Vec::with_capacity(arguments.len().div_ceil(2));
    let mut arguments = arguments.into_iter();
    while let Some(key) = arguments.next() {
        entries.push((format::to_text(&key)?, arguments.next().unwrap_or_else(|| "".into())));
    }
    Ok(Dict::new(Element::Any, entries))
}

fn dig(arguments: &[Val]) -> Outcome<Val> {
    let [keys @ .., fallback, root] = arguments else { return Err(DIG_USAGE.into()) };
    if keys.is_empty() || !keys.iter().all(|key| matches!(key, Val::String(_))) {
        return Err(DIG_USAGE.into());
    }
    let mut value = root.clone();
    for (depth, key) in keys.iter().filter_map(Val::as_text).enumerate() {
        value = match &value {
            Val::Dict(dict) if dict.element() == Element::Any => match dict.get(key) {
                Some(next) => next,
                None => return Ok(fallback.clone()),
            },
            _ if depth == 0 => {
                return Err(format!("the last argument must be a map, not {}", value.describe()).into());
            }
            _ => return Err(format!("key number {depth} leads to {}, not to a map", value.describe()).into()),
        };
    }
    Ok(value)
}

const DIG_USAGE: &str = "it takes one or more strings, then a default, then a map";

fn merge_all(mut into: Dict, sources: &[Dict], overwrite: bool) -> Outcome<Dict> {
    for from in sources {
        if into.is_nil() && !from.is_nil() {
            into = Dict::new(Element::Any, []);
        }
        merge(&into, from, overwrite, 0)?;
    }
    Ok(into)
}

/// Merges maps within maps in place. What is taken from `from` is shared with it, not copied.
fn merge(into: &Dict, from: &Dict, overwrite: bool, depth: usize) -> Outcome<()> {
    for (key, new) in from.entries() {
        meter::visit(depth)?;
        meter::work(4)?;
        let old = into.get(&key).unwrap_or_default();
        let merged = match (&old, &new) {
            (Val::Dict(old), Val::Dict(new)) if !old.is_nil() => {
                merge(old, new, overwrite, depth + 1)?;
                old.len() > 0
            }
            _ => false,
        };
        // Without `overwrite`, an empty value counts as no value: `false` and `0` are replaced too.
        if !merged && (overwrite || !(old.is_true() || new.is_nil())) {
            if into.element() != Element::Any && into.element() != from.element() {
                return Err("the maps hold different types of values".into());
            }
            into.insert(key, new)?;
        }
    }
    Ok(())
}
