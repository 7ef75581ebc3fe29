//! Lists and maps: either a view of the object's own, or one that the expression built.

use std::collections::BTreeMap;
use std::sync::Arc;

use tenon_value::{Map, Str, Value};

use super::meter::{Fault, Meter, Outcome};
use super::protobuf::ProtoType;
use super::shape::{Fields, ListType, Shape, escape, unescape};
use super::val::Val;

#[derive(Clone)]
pub struct List<'a> {
    items: Items<'a>,
    pub list_type: &'a ListType,
}

#[derive(Clone)]
enum Items<'a> {
    Data(&'a [Value], &'a Shape),
    Built(Arc<Vec<Val<'a>>>),
}

impl<'a> List<'a> {
    pub fn data(items: &'a [Value], item: &'a Shape, list_type: &'a ListType) -> Self {
        Self { items: Items::Data(items, item), list_type }
    }

    pub fn len(&self) -> usize {
        match &self.items {
            Items::Data(items, _) => items.len(),
            Items::Built(items) => items.len(),
        }
    }

    /// Whether it is one of Kubernetes' own lists, which are stricter about types than CEL's.
    pub fn is_strict(&self) -> bool {
        !matches!(self.items, Items::Built(_) | Items::Data(_, Shape::InStruct))
    }

    pub fn get(&self, index: usize, meter: &mut Meter) -> Outcome<Val<'a>> {
        meter.visit(1)?;
        match &self.items {
            _ if index >= self.len() => Err(Fault::Error("an index is outside its list")),
            Items::Data(items, shape) => shape.read(&items[index], meter),
            Items::Built(items) => Ok(items[index].clone()),
        }
    }

    pub fn to_vec(&self, meter: &mut Meter) -> Outcome<Vec<Val<'a>>> {
        meter.build::<Val>(self.len())?;
        (0..self.len()).map(|index| self.get(index, meter)).collect()
    }

    /// `+`. To a set it adds what is new; in a map list, an item replaces the one with the same keys.
    pub fn join(&self, other: &Self, meter: &mut Meter) -> Outcome<Self> {
        let (mut items, added) = (self.to_vec(meter)?, other.to_vec(meter)?);
        if matches!(self.list_type, ListType::Atomic) {
            items.extend(added);
            return Ok(items.into());
        }
        let mut places = self.places(meter)?;
        for item in added {
            let identity = self.identity(&item, meter)?;
            match places.get(&identity) {
                Some(&place) => items[place] = item,
                None => {
                    if matches!(self.list_type, ListType::Set) {
                        places.insert(identity, items.len());
                    }
                    items.push(item);
                }
            }
        }
        Ok(Self { list_type: self.list_type, ..items.into() })
    }

    /// Where each item of a set or a map list is.
    pub fn places(&self, meter: &mut Meter) -> Outcome<BTreeMap<Vec<Key>, usize>> {
        let places = (0..self.len()).filter(|index| self.can_be_found(*index));
        places.map(|index| Ok((self.identity(&self.get(index, meter)?, meter)?, index))).collect()
    }

    /// The server looks in a set for an item as a rule sees it, among the items as JSON has them.
    fn can_be_found(&self, index: usize) -> bool {
        let (Items::Data(items, shape), ListType::Set) = (&self.items, self.list_type) else { return true };
        !matches!(
            (shape, &items[index]),
            (Shape::Double, Value::Int(_)) | (Shape::Date | Shape::DateTime | Shape::Duration, _)
        )
    }

    /// What makes an item the same as another in this set or map list.
    pub fn identity(&self, item: &Val<'a>, meter: &mut Meter) -> Outcome<Vec<Key>> {
        meter.visit(8)?;
        let ListType::Map { keys } = self.list_type else { return Ok(vec![Key::new(item, meter)?]) };
        keys.iter()
            .map(|key| Key::new(&item.map()?.field(key, key, meter)?.unwrap_or_default(), meter))
            .collect()
    }
}

impl<'a> From<Vec<Val<'a>>> for List<'a> {
    fn from(items: Vec<Val<'a>>) -> Self {
        Self { items: Items::Built(Arc::new(items)), list_type: &ListType::Atomic }
    }
}

/// A scalar in a form that sorts, and in which equal numbers are the same whatever their types.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Null,
    Bool(bool),
    Whole(i128),
    Fraction(u64),
    String(Str),
    Bytes(Arc<[u8]>),
    Timestamp(i128),
    Duration(i64),
}

impl Key {
    pub fn of(value: &Val) -> Option<Self> {
        Some(match value {
            Val::Null => Self::Null,
            Val::Bool(value) => Self::Bool(*value),
            Val::Int(value) => Self::Whole((*value).into()),
            Val::Uint(value) => Self::Whole((*value).into()),
            Val::Double(value) if (*value as i128) as f64 == *value => Self::Whole(*value as i128),
            Val::Double(value) => Self::Fraction(value.to_bits()),
            Val::String(text) => Self::String(text.clone()),
            Val::Bytes(bytes) => Self::Bytes(bytes.clone()),
            Val::Timestamp(time) => Self::Timestamp(time.nanoseconds()),
            Val::Duration(value) => Self::Duration(*value),
            _ => return None,
        })
    }

    pub fn new(value: &Val, meter: &mut Meter) -> Outcome<Self> {
        meter.read(value.byte_count())?;
        Self::of(value).ok_or(Fault::Unsupported("it uses a list or a map as a key, or as a member of a set"))
    }
}

/// The entries of a map that an expression builds, each with its key as that was written.
#[derive(Default)]
pub struct Entries<'a>(BTreeMap<Key, (Val<'a>, Val<'a>)>);

impl<'a> Entries<'a> {
    /// Sets a key, and says whether it is new.
    pub fn insert(&mut self, key: Val<'a>, value: Val<'a>, meter: &mut Meter) -> Outcome<bool> {
        meter.build::<(Key, Val, Val)>(if self.0.is_empty() { 8 } else { 1 })?;
        Ok(self.0.insert(Key::new(&key, meter)?, (key, value)).is_none())
    }
}

impl<'a> From<Entries<'a>> for Val<'a> {
    fn from(entries: Entries<'a>) -> Self {
        Self::Map(Mapping::Built(Arc::new(entries)))
    }
}

#[derive(Clone)]
pub enum Mapping<'a> {
    Object(&'a Map, &'a Fields),
    Data(&'a Map, &'a Shape),
    Proto(&'a Map, &'static ProtoType),
    Built(Arc<Entries<'a>>),
}

impl<'a> Mapping<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::Object(map, _) | Self::Data(map, _) | Self::Proto(map, _) => map.len(),
            Self::Built(entries) => entries.0.len(),
        }
    }

    /// Whether it is one of Kubernetes' own maps, which are stricter about types than CEL's.
    pub fn is_strict(&self) -> bool {
        !matches!(self, Self::Built(_) | Self::Proto(..) | Self::Data(_, Shape::InStruct))
    }

    /// What `.name` selects: the key `name` of a map, or an object's `property`, which is absent if null.
    pub fn field(&self, name: &Str, property: &str, meter: &mut Meter) -> Outcome<Option<Val<'a>>> {
        let found = match self {
            Self::Object(map, fields) => map
                .get(property)
                .filter(|value| !value.is_null())
                .and_then(|value| Some((value, fields.get(property)?))),
            Self::Data(map, shape) => map.get(name).map(|value| (value, *shape)),
            Self::Proto(map, item) => return map.get(name).map(|value| item.read(value, meter)).transpose(),
            Self::Built(entries) => {
                return Ok(entries.0.get(&Key::String(name.clone())).map(|(_, value)| value.clone()));
            }
        };
        found.map(|(value, shape)| shape.read(value, meter)).transpose()
    }

    pub fn get(&self, key: &Val, meter: &mut Meter) -> Outcome<Option<Val<'a>>> {
        meter.read(key.byte_count())?;
        match (self, key) {
            (Self::Built(entries), _) => {
                Ok(Key::of(key).and_then(|key| entries.0.get(&key)).map(|(_, value)| value.clone()))
            }
            (Self::Data(..) | Self::Proto(..), Val::String(name)) => self.field(name, name, meter),
            (Self::Object(..), Val::String(name)) => {
                meter.build::<u8>(name.len())?;
                self.field(name, &unescape(name), meter)
            }
            _ if self.is_strict() => Err(Fault::WrongType),
            _ => Ok(None),
        }
    }

    pub fn keys(&self, meter: &mut Meter) -> Outcome<Vec<Val<'a>>> {
        meter.visit(self.len())?;
        Ok(match self {
            Self::Object(map, fields) => {
                meter.visit(8 * self.len())?;
                map.keys().filter(|name| fields.get(name).is_some()).map(|name| escape(name).into()).collect()
            }
            Self::Data(map, _) | Self::Proto(map, _) => map.keys().cloned().map(Val::String).collect(),
            Self::Built(entries) => entries.0.values().map(|(key, _)| key.clone()).collect(),
        })
    }

    pub fn entries(&self, meter: &mut Meter) -> Outcome<Vec<(Val<'a>, Val<'a>)>> {
        let keys = self.keys(meter)?.into_iter();
        keys.map(|key| self.get(&key, meter).map(|value| (key, value.unwrap_or_default()))).collect()
    }
}
