//! Static types. They choose among a function's overloads, and find the rules that a server would refuse.

use std::fmt;
use std::sync::Arc;

use super::protobuf::Message;
use super::shape::{Fields, Shape};
use super::val::Val;

/// A type with more parts than this is forgotten, so that no rule can double one again and again.
const MAX_PARTS: usize = 64;

#[derive(Clone)]
pub enum Type<'s> {
    /// Known only at run time.
    Dyn,
    /// Not settled, as the items of `[]` are not. It fits everywhere.
    Open,
    /// `A` or `B` in a signature.
    Parameter(usize),
    /// A type without parameters, by the name that `type()` gives.
    Named(&'static str),
    List(Arc<Self>),
    Map(Arc<Self>, Arc<Self>),
    Optional(Arc<Self>),
    /// Objects at different places of a schema have different types, however alike they are.
    Object(&'s Fields),
    Message(&'static Message),
}

pub const BOOL: Type = Type::Named("bool");
pub const INT: Type = Type::Named("int");
pub const STRING: Type = Type::Named("string");

/// What signatures and messages call the types that have long names.
pub const SHORT_NAMES: [(&str, &str); 9] = [
    ("null", "null_type"),
    ("timestamp", "google.protobuf.Timestamp"),
    ("duration", "google.protobuf.Duration"),
    ("URL", "kubernetes.URL"),
    ("IP", "net.IP"),
    ("CIDR", "net.CIDR"),
    ("Quantity", "kubernetes.Quantity"),
    ("Semver", "kubernetes.Semver"),
    ("Format", "kubernetes.NamedFormat"),
];
pub const PLAIN_NAMES: [&str; 7] = ["bool", "int", "uint", "double", "string", "bytes", "type"];

/// What `A` and `B` stand for in one call.
pub type Bindings<'s> = [Type<'s>; 2];

impl<'s> Type<'s> {
    /// The type of a schema's values, if rules can see them.
    pub fn of(shape: &'s Shape) -> Option<Self> {
        match shape {
            Shape::Untyped => None,
            Shape::Any | Shape::InStruct | Shape::IntOrString => Some(Self::Dyn),
            Shape::Bool => Some(BOOL),
            Shape::Int => Some(INT),
            Shape::String => Some(STRING),
            Shape::Double => Self::named("double"),
            Shape::Bytes => Self::named("bytes"),
            Shape::Date | Shape::DateTime => Self::named("timestamp"),
            Shape::Duration => Self::named("duration"),
            Shape::List(item, _) => Self::of(item).map(Self::list),
            Shape::Map(item) => Self::of(item).map(|item| Self::map(STRING, item)),
            Shape::Object(fields) => Some(Self::Object(fields)),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let long = SHORT_NAMES.into_iter().find(|(short, _)| *short == name).map(|(_, long)| long);
        long.or_else(|| PLAIN_NAMES.into_iter().find(|plain| *plain == name)).map(Self::Named)
    }

    pub fn list(item: Self) -> Self {
        Self::List(item.bounded())
    }

    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(key.bounded(), value.bounded())
    }

    pub fn optional(value: Self) -> Self {
        Self::Optional(value.bounded())
    }

    fn bounded(self) -> Arc<Self> {
        Arc::new(if self.parts() > MAX_PARTS { Self::Open } else { self })
    }

    fn parts(&self) -> usize {
        match self {
            Self::List(inner) | Self::Optional(inner) => 1 + inner.parts(),
            Self::Map(key, value) => 1 + key.parts() + value.parts(),
            _ => 1,
        }
    }

    /// The type that holds the values of both, if they can be compared or be the two branches of a choice.
    pub fn common(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Open, known) | (known, Self::Open) => Some(known.clone()),
            (Self::Dyn, _) | (_, Self::Dyn) => Some(Self::Dyn),
            (Self::Named("null_type"), known) | (known, Self::Named("null_type")) if known.can_be_null() => {
                Some(known.clone())
            }
            (Self::List(a), Self::List(b)) => a.common(b).map(Self::list),
            (Self::Optional(a), Self::Optional(b)) => a.common(b).map(Self::optional),
            (Self::Map(a, x), Self::Map(b, y)) => Some(Self::map(a.common(b)?, x.common(y)?)),
            _ => self.is(other).then(|| self.clone()),
        }
    }

    fn can_be_null(&self) -> bool {
        match self {
            Self::Named(name) => !PLAIN_NAMES.contains(name),
            _ => matches!(self, Self::Object(_) | Self::Message(_) | Self::Optional(_)),
        }
    }

    /// Whether this is that very type, as far as both are settled.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Open, _) | (_, Self::Open) | (Self::Dyn, Self::Dyn) => true,
            (Self::Named(a), Self::Named(b)) => a == b,
            (Self::List(a), Self::List(b)) | (Self::Optional(a), Self::Optional(b)) => a.is(b),
            (Self::Map(a, x), Self::Map(b, y)) => a.is(b) && x.is(y),
            (Self::Object(a), Self::Object(b)) => std::ptr::eq(*a, *b),
            (Self::Message(a), Self::Message(b)) => a.name == b.name,
            _ => false,
        }
    }

    /// Whether a parameter of this type takes the argument.
    pub fn takes(&self, argument: &Self, bindings: &mut Bindings<'s>) -> bool {
        match (self, argument) {
            (Self::Parameter(index), _) => {
                bindings[*index].common(argument).map(|common| bindings[*index] = common).is_some()
            }
            (Self::List(a), Self::List(b)) | (Self::Optional(a), Self::Optional(b)) => a.takes(b, bindings),
            (Self::Map(a, x), Self::Map(b, y)) => a.takes(b, bindings) && x.takes(y, bindings),
            _ => self.common(argument).is_some(),
        }
    }

    /// This type with its parameters filled in. One that no argument settled is `dyn` if an argument was.
    pub fn bound(&self, bindings: &Bindings<'s>, has_dyn_argument: bool) -> Self {
        let bound = |inner: &Self| inner.bound(bindings, has_dyn_argument);
        match self {
            Self::Parameter(index) if has_dyn_argument && matches!(bindings[*index], Self::Open) => Self::Dyn,
            Self::Parameter(index) => bindings[*index].clone(),
            Self::List(item) => Self::list(bound(item)),
            Self::Optional(value) => Self::optional(bound(value)),
            Self::Map(key, value) => Self::map(bound(key), bound(value)),
            _ => self.clone(),
        }
    }

    /// Whether a parameter of this type takes the value, whatever is inside it.
    pub fn admits(&self, value: &Val) -> bool {
        match self {
            Self::Named(name) => *name == value.type_name(),
            Self::Message(message) => message.name == value.type_name(),
            Self::List(_) => matches!(value, Val::List(_)),
            Self::Map(..) | Self::Object(_) => matches!(value, Val::Map(_)),
            Self::Optional(_) => matches!(value, Val::Optional(_)),
            Self::Dyn | Self::Open | Self::Parameter(_) => true,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dyn | Self::Open | Self::Parameter(_) => f.write_str("dyn"),
            Self::Named(name) => f.write_str(
                SHORT_NAMES.iter().find(|(_, long)| long == name).map_or(name, |(short, _)| short),
            ),
            Self::List(item) => write!(f, "list({item})"),
            Self::Map(key, value) => write!(f, "map({key}, {value})"),
            Self::Optional(value) => write!(f, "optional({value})"),
            Self::Object(_) => f.write_str("object"),
            Self::Message(message) => f.write_str(message.name),
        }
    }
}
