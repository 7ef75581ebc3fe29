//! Lists. All but `slice` and `sortAlpha` give a `[]interface {}`, whatever they were given.

use super::binding::{Rest, Table};
use super::math::to_integer;
use crate::data::{Element, List, Val, deep_equal};
use crate::error::Outcome;
use crate::limits::Limit;
use crate::{format, meter};

pub fn register(table: &mut Table) {
    table.add("list tuple", |Rest(items): Rest<Val>| List::new(Element::Any, items));
    table.add("append push mustAppend mustPush", |list: Val, item: Val| joined(&[items(&list)?, &[item]]));
    table.add("prepend mustPrepend", |list: Val, item: Val| joined(&[&[item], items(&list)?]));
    table.add("concat", concat);
    table.add("first mustFirst", |list: Val| {
        items(&list).map(|items| items.first().cloned().unwrap_or(Val::Nil))
    });
    table.add("last mustLast", |list: Val| {
        items(&list).map(|items| items.last().cloned().unwrap_or(Val::Nil))
    });
    table.add("rest mustRest", |list: Val| copy_or_nil(items(&list)?.split_first().map(|(_, rest)| rest)));
    table.add("initial mustInitial", |list: Val| {
        copy_or_nil(items(&list)?.split_last().map(|(_, rest)| rest))
    });
    table.add("reverse mustReverse", |list: Val| collect(items(&list)?.iter().rev()));
    table.add("compact mustCompact", |list: Val| collect(scan(&list)?.iter().filter(|item| item.is_true())));
    table.add("uniq mustUniq", uniq);
    table.add("without mustWithout", without);
    table.add("has mustHas", |needle: Val, list: Val| -> Outcome<bool> {
        Ok(!list.is_nil() && contains(items(&list)?, &needle)?)
    });
    table.add("slice mustSlice", slice);
    table.add("chunk mustChunk", chunk);
    table.add("sortAlpha", sort_alpha);
    table.add("toStrings", |value: Val| to_strings(&value));
}

fn items(value: &Val) -> Outcome<&List> {
    match value {
        Val::List(list) => Ok(list),
        _ => Err(format!("it needs a list, not {}", value.describe()).into()),
    }
}

/// The items, counted as all being read.
fn scan(value: &Val) -> Outcome<&List> {
    let list = items(value)?;
    meter::work(list.len() / 4)?;
    Ok(list)
}

fn collect<'v>(items: impl Iterator<Item = &'v Val>) -> Outcome<List> {
    Ok(List::collect(Element::Any, items.cloned())?)
}

fn joined(parts: &[&[Val]]) -> Outcome<List> {
    List::allow(parts.iter().map(|part| part.len()).sum())?;
    Ok(List::new(Element::Any, parts.concat()))
}

fn copy_or_nil(items: Option<&[Val]>) -> Outcome<List> {
    items.map_or_else(|| Ok(List::nil(Element::Any)), |items| joined(&[items]))
}

fn concat(Rest(lists): Rest<Val>) -> Outcome<List> {
    let parts = lists.iter().map(|list| items(list).map(|list| &**list)).collect::<Outcome<Vec<_>>>()?;
    if parts.iter().all(|part| part.is_empty()) { Ok(List::nil(Element::Any)) } else { joined(&parts) }
}

fn contains(items: &[Val], needle: &Val) -> Result<bool, Limit> {
    for item in items {
        if deep_equal(item, needle)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn uniq(list: Val) -> Outcome<List> {
    // Strings are looked up, so that a long list of names does not take quadratic time.
    let (mut strings, mut others, mut kept) = (std::collections::BTreeSet::new(), Vec::new(), Vec::new());
    for item in items(&list)?.iter() {
        meter::work(2 + item.as_text().map_or(0, |text| text.len() / meter::BYTES_PER_STEP))?;
        match item {
            Val::String(text) if strings.insert(&**text) => {}
            Val::String(_) => continue,
            _ if contains(&others, item)? => continue,
            _ => others.push(item.clone()),
        }
        kept.push(item.clone());
    }
    Ok(List::new(Element::Any, kept))
}

fn without(list: Val, Rest(unwanted): Rest<Val>) -> Outcome<List> {
    let mut kept = Vec::new();
    for item in scan(&list)?.iter() {
        if !contains(&unwanted, item)? {
            kept.push(item.clone());
        }
    }
    Ok(List::new(Element::Any, kept))
}

/// Sprig's `slice` hides Go's own, so it cannot cut a string.
fn slice(list: Val, Rest(bounds): Rest<Val>) -> Outcome<Val> {
    let list = items(&list)?;
    if list.is_empty() {
        return Ok(Val::Nil);
    }
    let bound = |index: usize, otherwise: usize| {
        bounds.get(index).map_or(Some(otherwise), |b| to_integer(b).try_into().ok())
    };
    let part = bound(0, 0).zip(bound(1, list.len())).and_then(|(start, end)| list.get(start..end));
    let part = part.ok_or_else(|| format!("the bounds are out of range for a length of {}", list.len()))?;
    Ok(List::collect(list.element(), part.iter().cloned())?.into())
}

fn chunk(size: i64, list: Val) -> Outcome<List> {
    let list = items(&list)?;
    let Some(size) = usize::try_from(size).ok().filter(|&size| size > 0) else {
        // Go's arithmetic happens to come to no chunks at all for some negative sizes.
        let count = ((list.len() as f64 - 1.0) / size as f64).floor() + 1.0;
        return if count == 0.0 {
            Ok(List::new(Element::List, Vec::new()))
        } else {
            Err("the size must be positive".into())
        };
    };
    Ok(List::collect(
        Element::List,
        list.chunks(size).map(|chunk| List::new(Element::Any, chunk.to_vec()).into()),
    )?)
}

fn sort_alpha(value: Val) -> Result<List, Limit> {
    let strings = match &value {
        Val::List(_) => to_strings(&value)?,
        _ => List::of_strings([format::to_text(&value)?])?,
    };
    let bytes: usize = strings.iter().filter_map(Val::len).sum();
    meter::work(
        (strings.len() / 2 + bytes / (4 * meter::BYTES_PER_STEP)) * (strings.len() + 1).ilog2() as usize,
    )?;
    strings.sort_strings();
    Ok(strings)
}

/// Any value as a `[]string`, without its nils. One that already is a `[]string` is not copied.
pub fn to_strings(value: &Val) -> Result<List, Limit> {
    let items = match value {
        Val::List(list) if list.element() == Element::String => return Ok(list.clone()),
        Val::List(list) => list,
        other => std::slice::from_ref(other),
    };
    let mut strings = Vec::new();
    for item in items {
        meter::work(1)?;
        if !item.is_nil() {
            strings.push(format::to_text(item)?.into());
        }
    }
    Ok(List::new(Element::String, strings))
}
