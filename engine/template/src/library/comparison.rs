//! `eq`, `lt` and their kin. Integers of all types compare with each other, but never with floats.

use std::cmp::Ordering;
use std::rc::Rc;

use super::binding::{Rest, Table};
use crate::data::{Val, deep_equal};
use crate::error::{Fault, Outcome};
use crate::meter::{self, BYTES_PER_STEP};

pub fn register(table: &mut Table) {
    table.add("eq", |a: Val, Rest(others): Rest<Val>| equals_any(&a, &others));
    table.add("ne", |a: Val, b: Val| equal(&a, &b).map(|equal| !equal));
    // `gt` and `ge` are the negations of `le` and `lt`, which matters for NaN.
    table.add("lt", |a: Val, b: Val| order(&a, &b).map(|order| order.is_some_and(Ordering::is_lt)));
    table.add("le", |a: Val, b: Val| order(&a, &b).map(|order| order.is_some_and(Ordering::is_le)));
    table.add("gt", |a: Val, b: Val| order(&a, &b).map(|order| order.is_none_or(Ordering::is_gt)));
    table.add("ge", |a: Val, b: Val| order(&a, &b).map(|order| order.is_none_or(Ordering::is_ge)));
}

fn equals_any(a: &Val, others: &[Val]) -> Outcome<bool> {
    if others.is_empty() {
        return Err("there is nothing to compare with".into());
    }
    for b in others {
        if equal(a, b)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn equal(a: &Val, b: &Val) -> Outcome<bool> {
    let is_nil = |value: &Val| match value {
        Val::List(list) => list.is_nil(),
        Val::Dict(dict) => dict.is_nil(),
        other => other.is_nil(),
    };
    match (a, b) {
        _ if a.is_nil() || b.is_nil() => Ok(is_nil(a) && is_nil(b)),
        (Val::Bool(_), Val::Bool(_)) | (Val::Complex(..), Val::Complex(..)) => Ok(deep_equal(a, b)?),
        (Val::List(_) | Val::Dict(_) | Val::Pairs(_) | Val::Object(_), _)
            if a.kind_name() == b.kind_name() =>
        {
            match (a, b) {
                _ if is_nil(a) || is_nil(b) => Ok(is_nil(a) && is_nil(b)),
                (Val::Object(x), Val::Object(y)) if a.kind_name() == "ptr" => Ok(Rc::ptr_eq(x, y)),
                (Val::Object(_), _) => Ok(deep_equal(a, b)?),
                _ => Err("lists and maps cannot be compared; use `deepEqual`".into()),
            }
        }
        _ => Ok(order(a, b)?.is_some_and(Ordering::is_eq)),
    }
}

fn order(a: &Val, b: &Val) -> Outcome<Option<Ordering>> {
    if let (Some(a), Some(b)) = (a.as_text(), b.as_text()) {
        meter::work(a.len().min(b.len()) / (4 * BYTES_PER_STEP))?;
        return Ok(Some(a.cmp(b)));
    }
    match (a, b, a.as_integer(), b.as_integer()) {
        (Val::Float(a), Val::Float(b), ..) => Ok(a.partial_cmp(b)),
        (.., Some(a), Some(b)) => Ok(Some(a.cmp(&b))),
        _ => Err(Fault::Invalid(format!("cannot compare {} with {}", a.describe(), b.describe()))),
    }
}
