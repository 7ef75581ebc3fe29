//! Equality and order.

use std::cmp::Ordering;

use tenon_value::{Map, Value};

use super::collections::{List, Mapping};
use super::deeper;
use super::meter::{Fault, Meter, Outcome};
use super::protobuf::as_struct;
use super::shape::{Fields, ListType, Shape};
use super::val::Val;

const SUM_ON_THE_RIGHT: Fault =
    Fault::Error("Kubernetes cannot take the result of `add` or `sub` to the right of `==`; use `compareTo`");

/// `==`. The left side decides whether the order of a list's items counts.
pub fn equal<'a>(left: &Val<'a>, right: &Val<'a>, meter: &mut Meter) -> Outcome<bool> {
    meter.read(left.byte_count().min(right.byte_count()))?;
    Ok(match (left, right) {
        (Val::Null, Val::Null) | (Val::Optional(None), Val::Optional(None)) => true,
        (Val::String(left), Val::String(right)) => left == right,
        (Val::Type(left), Val::Type(right)) => left == right,
        (Val::List(left), Val::List(right)) => deeper(|| equal_lists(left, right, meter))?,
        (Val::Map(left), Val::Map(right)) => deeper(|| equal_maps(left, right, meter))?,
        (Val::Optional(Some(left)), Val::Optional(Some(right))) => deeper(|| equal(left, right, meter))?,
        (Val::Message(left, of), Val::Message(right, other)) => {
            of.name == other.name && equal(&as_struct(left), &as_struct(right), meter)?
        }
        (Val::Url(left), Val::Url(right)) => left == right,
        (Val::Ip(left), Val::Ip(right)) => left == right,
        (Val::Cidr(left), Val::Cidr(right)) => left == right,
        (Val::Quantity(_), Val::Quantity(right)) if right.is_sum => return Err(SUM_ON_THE_RIGHT),
        (Val::Quantity(left), Val::Quantity(right)) => left.compare(right).is_eq(),
        (Val::Semver(left), Val::Semver(right)) => left.compare(right).is_eq(),
        (Val::Format(left), Val::Format(right)) => left.name == right.name,
        (_, Val::Null) => false,
        (Val::List(list), _) if list.is_strict() => return Err(Fault::WrongType),
        (Val::Map(map), _) if map.is_strict() => return Err(Fault::WrongType),
        _ => order(left, right) == Ok(Ordering::Equal),
    })
}

fn equal_lists<'a>(left: &List<'a>, right: &List<'a>, meter: &mut Meter) -> Outcome<bool> {
    if left.len() != right.len() {
        return Ok(false);
    }
    meter.visit(4)?;
    let places = if matches!(left.list_type, ListType::Atomic) { None } else { Some(left.places(meter)?) };
    for index in 0..right.len() {
        let item = right.get(index, meter)?;
        let place = match &places {
            Some(places) => places.get(&left.identity(&item, meter)?).copied(),
            None => Some(index),
        };
        let Some(place) = place else { return Ok(false) };
        if !equal(&left.get(place, meter)?, &item, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn equal_maps<'a>(left: &Mapping<'a>, right: &Mapping<'a>, meter: &mut Meter) -> Outcome<bool> {
    if left.len() != right.len() {
        return Ok(false);
    }
    if let (Mapping::Object(left, fields), Mapping::Object(right, right_fields)) = (left, right) {
        return equal_objects((left, fields), (right, right_fields), meter);
    }
    for (key, value) in left.entries(meter)? {
        let Some(other) = right.get(&key, meter)? else { return Ok(false) };
        if !equal(&value, &other, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A field that the schema does not declare counts only where both objects have it.
fn equal_objects(left: (&Map, &Fields), right: (&Map, &Fields), meter: &mut Meter) -> Outcome<bool> {
    for (name, value) in left.0 {
        meter.visit(4)?;
        let (shape, other) = (left.1.get(name), right.0.get(name));
        if shape.is_none() && other.is_none() {
            continue;
        }
        let value = shape.unwrap_or(&Shape::Any).read(value, meter)?;
        let other = right.1.get(name).unwrap_or(&Shape::Any).read(other.unwrap_or(&Value::Null), meter)?;
        if !equal(&value, &other, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The first of the places in a list that holds the value.
pub fn find<'a>(
    list: &List<'a>,
    places: impl Iterator<Item = usize>,
    value: &Val<'a>,
    meter: &mut Meter,
) -> Outcome<Option<usize>> {
    for place in places {
        if equal(&list.get(place, meter)?, value, meter)? {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

pub fn contains<'a>(list: &List<'a>, value: &Val<'a>, meter: &mut Meter) -> Outcome<bool> {
    Ok(find(list, 0..list.len(), value, meter)?.is_some())
}

/// The order of two scalars of one type, or of any two numbers.
pub fn order(left: &Val, right: &Val) -> Outcome<Ordering> {
    Ok(match (left, right) {
        (Val::Int(left), Val::Int(right)) | (Val::Duration(left), Val::Duration(right)) => left.cmp(right),
        (Val::Uint(left), Val::Uint(right)) => left.cmp(right),
        (Val::Int(left), Val::Uint(right)) => i128::from(*left).cmp(&(*right).into()),
        (Val::Uint(left), Val::Int(right)) => i128::from(*left).cmp(&(*right).into()),
        (Val::Bool(left), Val::Bool(right)) => left.cmp(right),
        (Val::String(left), Val::String(right)) => left.cmp(right),
        (Val::Bytes(left), Val::Bytes(right)) => left.cmp(right),
        (Val::Timestamp(left), Val::Timestamp(right)) => left.nanoseconds().cmp(&right.nanoseconds()),
        _ => as_double(left)?.partial_cmp(&as_double(right)?).ok_or(Fault::Error("NaN has no order"))?,
    })
}

pub fn as_double(number: &Val) -> Outcome<f64> {
    match number {
        Val::Int(number) => Ok(*number as f64),
        Val::Uint(number) => Ok(*number as f64),
        _ => number.double(),
    }
}
