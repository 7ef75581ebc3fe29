//! The `toFieldPath` policies that merge, with the habits of the Go library mergo that upstream uses.

use tenon_template::standalone::{GoValue, Numbers};
use tenon_value::{List, Map, Value};

use super::fault::{Fault, Outcome};
use super::work::Work;

#[derive(Clone, Copy)]
pub struct MergeOptions {
    /// Whether the patch wins over a value that is not empty.
    force: bool,
    append: bool,
}

pub const POLICIES: [(&str, Option<MergeOptions>); 7] = [
    ("Replace", None),
    ("MergeObjects", Some(MergeOptions { force: false, append: false })),
    ("MergeObjectsAppendArrays", Some(MergeOptions { force: false, append: true })),
    ("ForceMergeObjects", Some(MergeOptions { force: true, append: false })),
    ("ForceMergeObjectsAppendArrays", Some(MergeOptions { force: true, append: true })),
    ("MergeObject", Some(MergeOptions { force: false, append: false })),
    ("AppendArray", Some(MergeOptions { force: true, append: true })),
];

impl MergeOptions {
    /// `numbers_agree` says whether Go holds the whole numbers of both values in the same type.
    pub fn merge(self, old: &Value, new: &Value, numbers_agree: bool, work: &mut Work) -> Outcome<Value> {
        match (old, new) {
            (Value::Null, _) | (_, Value::Null) => Ok(new.clone()),
            (Value::List(old), Value::List(new)) if self.append => {
                Ok(append_unseen(old, new, numbers_agree, work))
            }
            _ => self.member(old, new),
        }
    }

    fn member(self, old: &Value, new: &Value) -> Outcome<Value> {
        let old = match (old, new) {
            (_, Value::Null) if !self.force => return Ok(old.clone()),
            (Value::Map(old), Value::Map(new)) => match self.maps(old, new)? {
                merged if merged.is_empty() => &Value::Null,
                merged => return Ok(merged.into()),
            },
            (Value::List(old), Value::List(new)) if self.append => {
                return Ok(old.iter().chain(new).cloned().collect());
            }
            (old, Value::List(_)) if self.append && !old.is_null() => {
                return Err(Fault::invalid(format!("a list cannot be appended to {}", old.describe())));
            }
            (old, _) => old,
        };
        Ok(if self.force || is_empty(old) { new } else { old }.clone())
    }

    fn maps(self, old: &Map, new: &Map) -> Outcome<Map> {
        let changes = new.iter().filter(|(_, value)| self.force || !value.is_null());
        let changes = changes.map(|(key, value)| Ok((key.clone(), self.member(&old[key.as_str()], value)?)));
        let mut merged = old.clone();
        merged.extend(changes.collect::<Outcome<Vec<_>>>()?);
        Ok(merged)
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(truth) => !truth,
        Value::Int(_) | Value::Float(_) => value.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(map) => map.is_empty(),
    }
}

/// Only the list that the patch names is rid of duplicates, not one within it.
fn append_unseen(old: &List, new: &List, numbers_agree: bool, work: &mut Work) -> Value {
    if old.is_empty() && new.is_empty() {
        work.notice(|| Some(Fault::invalid("appending an empty list to an empty list gives null")));
        return Value::Null;
    }
    let mut items = old.clone();
    for item in new {
        if old.contains(item) {
            if numbers_agree || !has_whole_number(item) {
                continue;
            }
            let message =
                "an item is appended a second time, as its number is an integer here and a float there";
            work.notice(|| Some(Fault::invalid(message)));
        }
        items.push(item.clone());
    }
    Value::List(items)
}

fn has_whole_number(value: &Value) -> bool {
    match value {
        Value::Int(_) | Value::Float(_) => matches!(GoValue::new(value, Numbers::Integers), GoValue::Int(_)),
        _ => value.items().iter().chain(value.entries().map(|(_, item)| item)).any(has_whole_number),
    }
}
