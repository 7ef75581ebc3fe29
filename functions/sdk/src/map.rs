use std::fmt;
use std::ops::Index;

use crate::value::NULL;
use crate::wire::{self, Bytes, Lazy, Message, Writer};
use crate::{Str, Value};

/// A map in the order of its keys. Indexing gives null for what is absent.
#[derive(Clone, Default)]
pub struct Map(Lazy<Entries>);

#[derive(Clone, Default, PartialEq)]
struct Entries(Vec<(Str, Value)>);

/// Builds a [`Map`]: `map! { "name" => name, "size" => 3 }`.
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {
        <$crate::Map as FromIterator<($crate::Str, $crate::Value)>>::from_iter([$(($key.into(), $value.into())),*])
    };
}

impl Map {
    pub(crate) const fn encoded(bytes: Bytes) -> Self {
        Self(Lazy::encoded(bytes))
    }

    pub(crate) fn encode(&self, out: &mut Writer) {
        self.0.encode(out);
    }

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let entries = self.0.get();
        Some(&entries.0[entries.find(key).ok()?].1)
    }

    /// The value of a key, to change it. An absent one is added as null.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        let entries = self.0.get_mut();
        let index = entries.find(key).unwrap_or_else(|index| {
            entries.0.insert(index, (key.to_owned().into(), Value::Null));
            index
        });
        &mut entries.0[index].1
    }

    /// Sets a key.
    pub fn insert(&mut self, key: impl Into<Str>, value: impl Into<Value>) {
        self.0.get_mut().insert(key.into(), value.into());
    }

    /// Takes a key out.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let index = self.0.get().find(key).ok()?;
        Some(self.0.get_mut().0.remove(index).1)
    }

    /// The keys and values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.get().0.iter().map(|(key, value)| (&**key, value))
    }

    /// Whether it has no keys.
    pub fn is_empty(&self) -> bool {
        self.0.get().0.is_empty()
    }
}

impl Entries {
    fn find(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| (**known).cmp(key))
    }

    fn insert(&mut self, key: Str, value: Value) {
        match self.find(&key) {
            Ok(index) => self.0[index].1 = value,
            Err(index) => self.0.insert(index, (key, value)),
        }
    }
}

impl Message for Entries {
    fn decode(bytes: Bytes) -> Self {
        let mut entries = Self::default();
        for (key, value) in wire::repeated(bytes, 1).map(wire::entry) {
            entries.insert(key.into(), Value::decode(value));
        }
        entries
    }

    fn encode(&self, out: &mut Writer) {
        self.0.iter().for_each(|(key, value)| out.entry(1, key, |out| value.encode(out)));
    }
}

impl Index<&str> for Map {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(NULL)
    }
}

impl<K: Into<Str>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| map.insert(key, value));
        map
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
