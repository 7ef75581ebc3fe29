use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, DerefMut, Index};

use crate::Map;
use crate::wire::{self, Bytes, Lazy, Message, Writer};

/// Text, which is not copied if it is a literal or comes from the request.
pub type Str = Cow<'static, str>;

/// A JSON value. Indexing gives null for what is absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Null.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// A number. The protocol has no other kind.
    Number(f64),
    /// A string.
    String(Str),
    /// A list.
    List(List),
    /// A map.
    Map(Map),
}

pub(crate) const NULL: &Value = &Value::Null;

impl Value {
    /// Whether it is null, or absent.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The string, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The number, if it is a whole one.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Number(number) if number.abs() < i64::MAX as f64 && number == number as i64 as f64 => {
                Some(number as i64)
            }
            _ => None,
        }
    }

    /// The map, if it is one.
    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The string; empty if it is not one.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The items; none if it is not a list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(list) = self { list } else { &[] }
    }

    /// What it is, for a message that must not quote it.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Null => "nothing",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }
}

impl Index<&str> for Value {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.as_map().map_or(NULL, |map| &map[key])
    }
}

impl Message for Value {
    fn decode(bytes: Bytes) -> Self {
        wire::fields(bytes).fold(Self::Null, |value, field| match field.number {
            1 => Self::Null,
            2 => Self::Number(wire::double(field.bytes)),
            3 => wire::text(field.bytes).into(),
            4 => Self::Bool(field.integer != 0),
            5 => Self::Map(Map::encoded(field.bytes)),
            6 => Self::List(List(Lazy::encoded(field.bytes))),
            _ => value,
        })
    }

    fn encode(&self, out: &mut Writer) {
        match self {
            Self::Null => out.integer(1, 0),
            Self::Number(number) => out.double(2, *number),
            Self::String(text) => out.text(3, text),
            Self::Bool(flag) => out.integer(4, u64::from(*flag)),
            Self::Map(map) => out.message(5, |out| map.encode(out)),
            Self::List(list) => out.message(6, |out| list.0.encode(out)),
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions!(bool => Bool, i32 => Number, u32 => Number, f64 => Number, Map => Map, List => List);
conversions!(&'static str => String, String => String, Str => String);

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = List::default();
        list.extend(items.into_iter().map(Into::into));
        Self::List(list)
    }
}

/// A list, which is used as a `Vec`.
#[derive(Clone, Default)]
pub struct List(Lazy<Vec<Value>>);

impl Message for Vec<Value> {
    fn decode(bytes: Bytes) -> Self {
        wire::repeated(bytes, 1).map(Value::decode).collect()
    }

    fn encode(&self, out: &mut Writer) {
        self.iter().for_each(|item| out.message(1, |out| item.encode(out)));
    }
}

impl Deref for List {
    type Target = Vec<Value>;

    fn deref(&self) -> &Vec<Value> {
        self.0.get()
    }
}

impl DerefMut for List {
    fn deref_mut(&mut self) -> &mut Vec<Value> {
        self.0.get_mut()
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
