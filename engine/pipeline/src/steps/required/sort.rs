//! Sorting resources by one of their fields.

use std::cmp::Ordering;

use tenon_value::{Diagnostic, Map, Object, Path, Segment, Value};

use super::{UNUSABLE, unstable_sort};
use crate::Call;
use crate::steps::input_field::InputField;

pub const BY_NAME: &str = "metadata.name";

/// Sorts by a field that holds numbers or strings. Where it is missing it counts as `0` or `""`.
pub fn by_field(
    objects: &mut [Map],
    path: &str,
    at: &InputField,
    call: &mut Call<'_>,
) -> Result<(), Diagnostic> {
    if objects.is_empty() {
        return Ok(());
    }
    let path: Path = path.parse().map_err(|error| at.invalid(error, call))?;
    let keyed = objects.iter().map(|object| Ok((key(object, &path)?, object.clone())));
    let mut keyed: Vec<_> =
        keyed.collect::<Result<_, String>>().map_err(|problem| at.error(UNUSABLE, problem, call))?;
    if keyed.len() == 1 {
        return Ok(());
    }
    if keyed.iter().all(|(key, _)| key.is_null()) {
        at.warn("ignored-setting", "no resource has this field, so they stay in the order found", call);
        return Ok(());
    }
    check_comparable(&keyed).map_err(|problem| at.error(UNUSABLE, problem, call))?;

    unstable_sort::sort(&mut keyed, |(left, _), (right, _)| compare(left, right).is_lt());
    let has_ties = keyed.windows(2).any(|pair| compare(&pair[0].0, &pair[1].0).is_eq());
    if has_ties && keyed.len() > unstable_sort::STABLE_UP_TO {
        let message = "some resources tie in this field, and among so many a new one can reorder them";
        at.warn("unstable-order", message, call);
    }
    objects.iter_mut().zip(keyed).for_each(|(place, (_, object))| *place = object);
    Ok(())
}

/// The value at a path, or `null` if that is missing. It is an error if the path does not fit the object.
fn key(object: &Map, path: &Path) -> Result<Value, String> {
    let root = Value::Map(object.clone());
    let mut value = &root;
    for segment in path.segments() {
        let (found, expected) = match (segment, value) {
            (Segment::Field(name), Value::Map(_) | Value::Null) => (Some(value.get(name)), ""),
            (Segment::Index(index), Value::List(items)) => (Some(items.get(*index)), ""),
            (Segment::Field(_), _) => (None, "a map"),
            (Segment::Index(_), _) => (None, "a list"),
        };
        let misfit =
            || format!("{} has {} where this path needs {expected}", object.display_name(), value.describe());
        let Some(inner) = found.ok_or_else(misfit)? else { return Ok(Value::Null) };
        value = inner;
    }
    Ok(value.clone())
}

fn check_comparable(keyed: &[(Value, Map)]) -> Result<(), String> {
    let mut present = keyed.iter().filter(|(key, _)| !key.is_null());
    let Some(first) = present.next() else { return Ok(()) };
    let describe = |(key, object): &(Value, Map)| format!("{} in {}", key.describe(), object.display_name());
    match present.find(|(key, _)| key.describe() != first.0.describe()) {
        Some(other) => Err(format!("this field is {}, but {}", describe(first), describe(other))),
        None if matches!(first.0, Value::Int(_) | Value::Float(_) | Value::String(_)) => Ok(()),
        None => Err(format!("this field is {}, and only numbers and strings have an order", describe(first))),
    }
}

fn compare(left: &Value, right: &Value) -> Ordering {
    let number = |value: &Value| value.as_f64().unwrap_or_default();
    number(left)
        .partial_cmp(&number(right))
        .unwrap_or(Ordering::Equal)
        .then_with(|| left.text().cmp(right.text()))
}
