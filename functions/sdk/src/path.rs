//! Field paths, as Crossplane writes them: `spec.zones[0]`, `metadata.labels[example.org/team]`.

use serde::Deserialize;

use crate::value::NULL;
use crate::{Map, Result, Value, fail};

impl Map {
    /// The value at a field path; null if it is absent.
    pub fn at(&self, path: &str) -> Result<&Value> {
        let (first, mut rest) = split(path, path)?;
        let mut value = &self[first];
        while let Some(remaining) = rest {
            let segment;
            (segment, rest) = split(remaining, path)?;
            value = match (value, segment.parse::<usize>()) {
                (Value::List(list), Ok(index)) => list.get(index).unwrap_or(NULL),
                _ => &value[segment],
            };
        }
        Ok(value)
    }

    /// The value at a field path, to change it. Maps that are missing on the way are added.
    pub fn at_mut(&mut self, path: &str) -> Result<&mut Value> {
        let (first, mut rest) = split(path, path)?;
        let mut value = self.entry(first);
        while let Some(remaining) = rest {
            let segment;
            (segment, rest) = split(remaining, path)?;
            if value.is_null() {
                *value = Self::default().into();
            }
            let found = value.describe();
            let inner = match value {
                Value::Map(map) => Some(map.entry(segment)),
                Value::List(list) => segment.parse().ok().and_then(|index: usize| list.get_mut(index)),
                _ => None,
            };
            let Some(inner) = inner else { fail!("`{path}` leads through {found} that has no `{segment}`") };
            value = inner;
        }
        Ok(value)
    }

    /// Sets the value at a field path.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result {
        *self.at_mut(path)? = value.into();
        Ok(())
    }

    /// Reads the value at a field path into a type. Ask for an `Option` if it may be absent.
    pub fn read<'v, T: Deserialize<'v>>(&'v self, path: &str) -> Result<T> {
        T::deserialize(self.at(path)?).map_err(|error| error.within(path))
    }
}

/// The first segment, and the path after it.
fn split<'p>(rest: &'p str, whole: &str) -> Result<(&'p str, Option<&'p str>)> {
    let parts = match rest.strip_prefix('[') {
        Some(inside) => inside.split_once(']'),
        None => Some(rest.split_at(rest.bytes().position(|b| b == b'.' || b == b'[').unwrap_or(rest.len()))),
    };
    match parts.filter(|(segment, _)| !segment.is_empty()) {
        Some((segment, "")) => Ok((segment, None)),
        Some((segment, after)) if after.starts_with('[') => Ok((segment, Some(after))),
        Some((segment, after)) if after.starts_with('.') => Ok((segment, Some(&after[1..]))),
        _ => fail!("`{whole}` is not a field path"),
    }
}
