//! Values as a Go program sees them.
//!
//! Templates can tell `int` from `int64`, `[]string` from `[]interface {}` and a nil map from an empty one,
//! and they share and change maps, so they cannot work on the engine's plain [`Value`](tenon_value::Value).
//! A [`Val`] wraps one lazily instead: a map is unpacked when it is first read, one level at a time, and
//! whatever the template then does to it leaves the original untouched.

mod convert;
mod dict;
mod equal;
mod list;
mod object;
mod teardown;
mod text;

use std::rc::Rc;

pub use convert::Numbers;
pub use dict::Dict;
pub use equal::deep_equal;
pub use list::List;
pub use object::{Encoded, Format, Object};
pub use teardown::CycleBreaker;
pub use text::Text;

/// A Go value.
#[derive(Clone, Debug, Default)]
pub enum Val {
    /// No value at all, as an absent key gives. Fields of it are missing too.
    #[default]
    Missing,
    /// A nil `interface {}`, as a `null` in the data is. Reading a field of it is an error.
    Nil,
    Bool(bool),
    Int(i64, IntType),
    Uint(u64, UintType),
    Float(f64),
    Complex(f64, f64),
    String(Text),
    /// A string of a type of its own, such as a condition's status.
    Named(Rc<(&'static str, Text)>),
    List(List),
    Dict(Dict),
    /// `map[interface {}]interface {}`, which `fromYaml` gives where a key is not a string. Sorted.
    Pairs(List),
    Object(Rc<dyn Object>),
}

/// The signed integer types that a template can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntType {
    Int,
    Int64,
    Duration,
    Month,
    Weekday,
}

/// The unsigned integer types that a template can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UintType {
    Uint8,
    Uint32,
    Uint64,
}

/// The declared type of a list's items or a map's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Any,
    String,
    Int,
    Byte,
    Bytes,
    List,
}

impl Element {
    fn type_name(self) -> &'static str {
        match self {
            Self::Any => "interface {}",
            Self::String => "string",
            Self::Int => "int",
            Self::Byte => "uint8",
            Self::Bytes => "[]uint8",
            Self::List => "[]interface {}",
        }
    }

    /// What Go gives for an absent key of a map with such values.
    pub fn zero(self) -> Val {
        match self {
            Self::Any => Val::Nil,
            Self::String => "".into(),
            Self::Int => Val::int(0),
            Self::Byte => Val::Uint(0, UintType::Uint8),
            Self::Bytes => List::nil(Self::Byte).into(),
            Self::List => List::nil(Self::Any).into(),
        }
    }
}

impl Val {
    pub fn int(value: i64) -> Self {
        Self::Int(value, IntType::Int)
    }

    pub fn int64(value: i64) -> Self {
        Self::Int(value, IntType::Int64)
    }

    pub fn named(type_name: &'static str, text: impl Into<Text>) -> Self {
        Self::Named(Rc::new((type_name, text.into())))
    }

    pub fn object(object: impl Object) -> Self {
        Self::Object(Rc::new(object))
    }

    /// Whether there is no value here. A nil map or list is a value.
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Missing | Self::Nil)
    }

    /// What `if` takes it for. Sprig's `empty` is the opposite.
    pub fn is_true(&self) -> bool {
        match self {
            Self::Missing | Self::Nil => false,
            Self::Bool(value) => *value,
            Self::Int(value, _) => *value != 0,
            Self::Uint(value, _) => *value != 0,
            Self::Float(value) => *value != 0.0,
            Self::Complex(real, imaginary) => *real != 0.0 || *imaginary != 0.0,
            Self::Object(_) => true,
            _ => self.len() != Some(0),
        }
    }

    /// The length of a string, list or map.
    pub fn len(&self) -> Option<usize> {
        match self {
            Self::List(list) => Some(list.len()),
            Self::Dict(dict) => Some(dict.len()),
            Self::Pairs(pairs) => Some(pairs.len() / 2),
            _ => self.as_text().map(|text| text.len()),
        }
    }

    /// The text of any kind of string.
    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::String(text) => Some(text),
            Self::Named(named) => Some(&named.1),
            _ => None,
        }
    }

    /// The value of any kind of integer.
    pub fn as_integer(&self) -> Option<i128> {
        match self {
            Self::Int(value, _) => Some((*value).into()),
            Self::Uint(value, _) => Some((*value).into()),
            _ => None,
        }
    }

    /// The object, if it is a `T`.
    pub fn downcast<T: Object>(&self) -> Option<&T> {
        let Self::Object(object) = self else { return None };
        (&**object as &dyn std::any::Any).downcast_ref()
    }

    /// The keys and values of any kind of map, in key order.
    pub fn entries(&self) -> Option<Vec<(Val, Val)>> {
        match self {
            Self::Dict(dict) => {
                Some(dict.entries().into_iter().map(|(key, value)| (key.into(), value)).collect())
            }
            Self::Pairs(pairs) => {
                Some(pairs.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
            }
            _ => None,
        }
    }

    /// What `%T` prints.
    pub fn type_name(&self) -> std::borrow::Cow<'static, str> {
        match self {
            Self::Missing | Self::Nil => "<nil>",
            Self::Int(_, IntType::Duration) => "time.Duration",
            Self::Int(_, IntType::Month) => "time.Month",
            Self::Int(_, IntType::Weekday) => "time.Weekday",
            Self::Named(named) => named.0,
            Self::List(list) => return format!("[]{}", list.element().type_name()).into(),
            Self::Dict(dict) => return format!("map[string]{}", dict.element().type_name()).into(),
            Self::Pairs(_) => "map[interface {}]interface {}",
            Self::Object(object) => object.type_name(),
            _ => self.kind_name(),
        }
        .into()
    }

    /// What `kindOf` prints.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Missing | Self::Nil => "invalid",
            Self::Bool(_) => "bool",
            Self::Int(_, IntType::Int64 | IntType::Duration) => "int64",
            Self::Int(..) => "int",
            Self::Uint(_, UintType::Uint8) => "uint8",
            Self::Uint(_, UintType::Uint32) => "uint32",
            Self::Uint(_, UintType::Uint64) => "uint64",
            Self::Float(_) => "float64",
            Self::Complex(..) => "complex128",
            Self::String(_) | Self::Named(_) => "string",
            Self::List(_) => "slice",
            Self::Dict(_) | Self::Pairs(_) => "map",
            Self::Object(object) if object.type_name().starts_with('*') => "ptr",
            Self::Object(_) => "struct",
        }
    }

    /// What this is, for messages.
    pub fn describe(&self) -> String {
        match self {
            Self::Missing => "a missing value".to_owned(),
            Self::Nil => "nil".to_owned(),
            _ => self.type_name().into_owned(),
        }
    }

    /// This value as it is once stored in an `interface {}`, where nothing can be missing.
    pub fn boxed(self) -> Self {
        if matches!(self, Self::Missing) { Self::Nil } else { self }
    }
}

impl From<bool> for Val {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<f64> for Val {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl From<List> for Val {
    fn from(list: List) -> Self {
        Self::List(list)
    }
}

impl From<Dict> for Val {
    fn from(dict: Dict) -> Self {
        Self::Dict(dict)
    }
}

impl<T: Into<Text>> From<T> for Val {
    fn from(text: T) -> Self {
        Self::String(text.into())
    }
}
