use std::any::Any;
use std::fmt::Debug;

use super::{Text, Val};
use crate::error::Outcome;
use crate::library::Table;

/// A Go struct, or a pointer to one, that a function returned: a time, a version, a condition.
pub trait Object: Any + Debug {
    /// What `%T` prints. A leading `*` makes it a pointer, which `eq` compares by identity.
    fn type_name(&self) -> &'static str;

    /// The fields in order. Templates can read those that start with a capital; all are compared and printed.
    fn fields(&self) -> Vec<(&'static str, Val)>;

    /// The methods. Each takes the object as its first argument.
    fn methods(&self) -> Option<&'static Table> {
        None
    }

    /// What its `String` method gives, if it has one.
    fn display(&self) -> Option<Text> {
        None
    }

    /// What its `GoString` method gives to `%#v`, if it has one.
    fn go_syntax(&self) -> Option<Text> {
        None
    }

    /// How `toJson` or `toYaml` writes it.
    fn encode(&self, format: Format) -> Outcome<Encoded>;
}

/// A text format for values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Yaml,
}

/// What an [`Object`] is written as.
pub enum Encoded {
    /// This value.
    Value(Val),
    /// This text, never quoted.
    Bare(String),
    /// A map with these entries, in this order.
    Fields(Vec<(&'static str, Val)>),
}
