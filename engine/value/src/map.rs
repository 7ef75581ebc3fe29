use std::fmt;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use ecow::EcoVec;

use crate::{Str, Value, protobuf};

type Entries = EcoVec<(Str, Value)>;

/// A map from strings to values, sorted by key and shared until it is changed.
#[derive(Clone)]
pub struct Map(Storage);

#[derive(Clone)]
enum Storage {
    Entries(Entries),
    /// A protobuf `Struct` that has not been changed, and its entries once they have been read.
    Encoded(Arc<(Bytes, OnceLock<Entries>)>),
}

impl Map {
    /// An empty map.
    pub const fn new() -> Self {
        Self(Storage::Entries(EcoVec::new()))
    }

    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.entries().len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.index_of(key.as_bytes()).map(|index| &self.entries()[index].1)
    }

    /// The value of a key, or `null`. Of a map that has not been decoded yet, nothing else is.
    pub fn peek(&self, key: &str) -> Value {
        match &self.0 {
            Storage::Encoded(encoded) if encoded.1.get().is_none() => protobuf::decode_entry(&encoded.0, key),
            _ => self.get(key).cloned(),
        }
        .unwrap_or_default()
    }

    /// Whether the key is present, even if its value is `null`.
    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The value of a key, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let index = self.position(key).ok()?;
        Some(&mut self.entries_mut().make_mut()[index].1)
    }

    /// The value of a key, to change; `null` is inserted if there is none.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        let index = self.position(key).unwrap_or_else(|index| {
            self.entries_mut().insert(index, (key.into(), Value::Null));
            index
        });
        &mut self.entries_mut().make_mut()[index].1
    }

    /// The map under a key, to change. It is created, or replaces a value that is not a map.
    pub fn child(&mut self, key: &str) -> &mut Map {
        self.entry(key).make_map()
    }

    /// Sets a key.
    pub fn insert(&mut self, key: impl Into<Str>, value: impl Into<Value>) {
        let (key, value) = (key.into(), value.into());
        match self.position(&key) {
            Ok(index) => self.entries_mut().make_mut()[index].1 = value,
            Err(index) => self.entries_mut().insert(index, (key, value)),
        }
    }

    /// Removes a key and returns its value.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let index = self.position(key).ok()?;
        Some(self.entries_mut().remove(index).1)
    }

    /// The entries in key order.
    pub fn iter(&self) -> Iter<'_> {
        self.entries().iter().map(|(key, value)| (key, value))
    }

    /// The keys in order.
    pub fn keys(&self) -> impl Iterator<Item = &Str> {
        self.iter().map(|(key, _)| key)
    }

    /// The values in key order, to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Str, &mut Value)> {
        self.entries_mut().make_mut().iter_mut().map(|(key, value)| (&*key, value))
    }

    /// Merges another map into this one. Maps within both are merged; anything else is replaced.
    pub fn merge(&mut self, other: &Self) {
        let merged = |(key, new): (&Str, &Value)| match (self.get(key), new) {
            (Some(Value::Map(old)), Value::Map(new)) => {
                let mut both = old.clone();
                both.merge(new);
                (key.clone(), both.into())
            }
            _ => (key.clone(), new.clone()),
        };
        let changes: Vec<_> = other.iter().map(merged).collect();
        self.extend(changes);
    }

    /// The entry at a place in key order.
    pub fn at(&self, index: usize) -> (&Str, &Value) {
        let (key, value) = &self.entries()[index];
        (key, value)
    }

    /// The place in key order of a key that need not be UTF-8.
    #[inline]
    pub fn index_of(&self, key: &[u8]) -> Option<usize> {
        // Most maps are small, and most keys in them differ in length.
        const SCAN_UP_TO: usize = 16;
        let entries = self.entries();
        if entries.len() <= SCAN_UP_TO {
            return entries.iter().position(|(candidate, _)| candidate.as_bytes() == key);
        }
        entries.binary_search_by(|(candidate, _)| candidate.as_bytes().cmp(key)).ok()
    }

    pub(crate) fn from_checked_struct(bytes: Bytes) -> Self {
        if bytes.is_empty() {
            Self::new()
        } else {
            Self(Storage::Encoded(Arc::new((bytes, OnceLock::new()))))
        }
    }

    pub(crate) fn as_encoded(&self) -> Option<&[u8]> {
        if let Storage::Encoded(encoded) = &self.0 { Some(&encoded.0) } else { None }
    }

    #[inline]
    fn entries(&self) -> &Entries {
        match &self.0 {
            Storage::Entries(entries) => entries,
            Storage::Encoded(encoded) => {
                encoded.1.get_or_init(|| sorted(protobuf::decode_entries(&encoded.0)))
            }
        }
    }

    fn entries_mut(&mut self) -> &mut Entries {
        if matches!(self.0, Storage::Encoded(_)) {
            self.0 = Storage::Entries(self.entries().clone());
        }
        match &mut self.0 {
            Storage::Entries(entries) => entries,
            Storage::Encoded(_) => unreachable!("it was just decoded"),
        }
    }

    fn position(&self, key: &str) -> Result<usize, usize> {
        self.entries().binary_search_by(|(candidate, _)| candidate.as_str().cmp(key))
    }
}

type Iter<'a> = std::iter::Map<std::slice::Iter<'a, (Str, Value)>, fn(&(Str, Value)) -> (&Str, &Value)>;

impl<'a> IntoIterator for &'a Map {
    type Item = (&'a Str, &'a Value);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

/// Of entries with the same key, the last is kept.
impl FromIterator<(Str, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Str, Value)>>(entries: I) -> Self {
        Self(Storage::Entries(sorted(entries.into_iter())))
    }
}

fn sorted(entries: impl Iterator<Item = (Str, Value)>) -> Entries {
    let mut entries: Entries = entries.collect();
    if entries.is_sorted_by(|a, b| a.0 < b.0) {
        return entries;
    }
    let slice = entries.make_mut();
    slice.sort_by(|a, b| a.0.cmp(&b.0));
    let mut kept = 0;
    for index in 0..slice.len() {
        if slice.get(index + 1).is_none_or(|next| next.0 != slice[index].0) {
            slice.swap(kept, index);
            kept += 1;
        }
    }
    entries.truncate(kept);
    entries
}

impl Default for Map {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.entries() == other.entries()
    }
}

impl Extend<(Str, Value)> for Map {
    fn extend<I: IntoIterator<Item = (Str, Value)>>(&mut self, entries: I) {
        *self = self.entries().iter().cloned().chain(entries).collect();
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}
