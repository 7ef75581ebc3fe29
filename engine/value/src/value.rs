use crate::Map;

/// An immutable string: inline when short, shared when long.
pub type Str = ecow::EcoString;

/// A list that is shared until it is changed.
pub type List = ecow::EcoVec<Value>;

/// The largest magnitude up to which a double holds every integer.
const EXACT_INTEGERS: i64 = 1 << 53;

/// A JSON-like value.
///
/// Crossplane sends every number as a double, so `3` and `3.0` are the same value. [`Value::number`] and
/// [`Value::integer`] keep one form for each number, which makes `==` mean equal as data.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number that a double holds exactly.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// Text.
    String(Str),
    /// A list.
    List(List),
    /// A map with string keys.
    Map(Map),
}

static NULL: Value = Value::Null;

impl Value {
    /// The canonical form of a double.
    pub fn number(number: f64) -> Self {
        let whole = number as i64;
        // By bits, so that -0 stays a float.
        if (whole as f64).to_bits() == number.to_bits() && whole.unsigned_abs() <= EXACT_INTEGERS as u64 {
            Self::Int(whole)
        } else {
            Self::Float(number)
        }
    }

    /// The canonical form of an integer, rounded as a double would round it.
    pub fn integer(number: i64) -> Self {
        Self::number(number as f64)
    }

    /// Whether this is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The boolean, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// The whole number, if this is one.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }

    /// The number, if this is one.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(*value as f64),
            Self::Float(value) => Some(*value),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(value) = self { Some(value) } else { None }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(value) = self { Some(value) } else { None }
    }

    /// The map, if this is one.
    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(value) = self { Some(value) } else { None }
    }

    /// The text, or nothing if this is not a string: how Kubernetes reads optional fields.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The items, or none if this is not a list.
    pub fn items(&self) -> &[Value] {
        self.as_list().unwrap_or_default()
    }

    /// The entries, or none if this is not a map.
    pub fn entries(&self) -> impl Iterator<Item = (&Str, &Value)> {
        self.as_map().into_iter().flatten()
    }

    /// The value of a key, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// This value as a map to change. Anything else is first replaced by an empty map.
    pub fn make_map(&mut self) -> &mut Map {
        if !matches!(self, Self::Map(_)) {
            *self = Self::Map(Map::new());
        }
        match self {
            Self::Map(map) => map,
            _ => unreachable!("it was just made a map"),
        }
    }

    /// What this is, for messages: "a list".
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::Float(_) => "a number",
            Self::String(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }
}

/// Reads a key, giving `null` where there is none, so that lookups chain: `xr["metadata"]["name"]`.
impl std::ops::Index<&str> for Value {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }
}

impl std::ops::Index<&str> for Map {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }
}

/// Equal values hash alike.
impl std::hash::Hash for Value {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Null | Self::Float(_) => {}
            Self::Bool(truth) => truth.hash(state),
            Self::Int(number) => number.hash(state),
            Self::String(text) => text.hash(state),
            Self::List(items) => items.as_slice().hash(state),
            Self::Map(map) => map.iter().for_each(|entry| entry.hash(state)),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::integer(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::String(value.into())
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Self::String(value.into())
    }
}

impl From<Str> for Value {
    fn from(value: Str) -> Self {
        Self::String(value)
    }
}

impl From<Map> for Value {
    fn from(value: Map) -> Self {
        Self::Map(value)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Builds a [`Map`]: `map! { "kind" => "Secret", "immutable" => true }`.
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {
        <$crate::Map as ::core::iter::FromIterator<($crate::Str, $crate::Value)>>::from_iter([
            $(($crate::Str::from($key), $crate::Value::from($value))),*
        ])
    };
}
