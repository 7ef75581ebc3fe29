//! Turns plain Rust functions into template functions.
//!
//! A function's Rust signature is its Go signature: `fn trunc(count: i64, text: Text) -> Text` takes an `int`
//! and a `string`, and the evaluator checks and converts the arguments once, for all functions.

use std::collections::BTreeMap;
use std::fmt;

use crate::Host;
use crate::data::{Dict, Element, IntType, List, Text, UintType, Val};
use crate::error::{Fault, Outcome};

/// The Go type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Any,
    Bool,
    String,
    Int(IntType),
    Uint32,
    Float,
    Dict,
    List,
    Object(&'static str),
}

impl Parameter {
    /// The value as the function will get it, or the value back if Go would refuse it.
    #[inline]
    pub fn accept(self, value: Val) -> Result<Val, Val> {
        let fits = match (self, &value) {
            (Self::Any, _) => return Ok(value.boxed()),
            (Self::Dict, Val::Missing) => return Ok(Dict::nil(Element::Any).into()),
            (Self::List, Val::Missing) => return Ok(List::nil(Element::Any).into()),
            (Self::Bool, Val::Bool(_))
            | (Self::String, Val::String(_))
            | (Self::Uint32, Val::Uint(_, UintType::Uint32))
            | (Self::Float, Val::Float(_)) => true,
            (Self::Int(wanted), Val::Int(_, given)) => wanted == *given,
            (Self::Dict, Val::Dict(dict)) => dict.element() == Element::Any,
            (Self::List, Val::List(list)) => list.element() == Element::Any,
            (Self::Object(wanted), Val::Object(object)) => wanted == object.type_name(),
            _ => false,
        };
        if fits { Ok(value) } else { Err(value) }
    }

    pub fn type_name(self) -> std::borrow::Cow<'static, str> {
        match self {
            Self::Any => "interface {}",
            Self::Bool => "bool",
            Self::String => "string",
            Self::Int(kind) => return Val::Int(0, kind).type_name(),
            Self::Uint32 => "uint32",
            Self::Float => "float64",
            Self::Dict => "map[string]interface {}",
            Self::List => "[]interface {}",
            Self::Object(name) => name,
        }
        .into()
    }
}

/// A Rust type that stands for a Go parameter.
pub trait Argument: Sized {
    const PARAMETER: Parameter;
    const VARIADIC: bool = false;

    /// Converts a value that [`Self::PARAMETER`] has accepted.
    fn from_val(value: Val) -> Option<Self>;

    /// Takes this argument's share of the values that are left.
    fn take(values: &mut std::slice::IterMut<'_, Val>) -> Option<Self> {
        Self::from_val(std::mem::take(values.next()?))
    }
}

macro_rules! arguments {
    ($($type:ty: $parameter:expr, $pattern:pat => $value:expr;)*) => {$(
        impl Argument for $type {
            const PARAMETER: Parameter = $parameter;

            #[inline]
            fn from_val(value: Val) -> Option<Self> {
                if let $pattern = value { Some($value) } else { None }
            }
        }
    )*};
}

arguments! {
    bool: Parameter::Bool, Val::Bool(value) => value;
    Text: Parameter::String, Val::String(text) => text;
    i64: Parameter::Int(IntType::Int), Val::Int(value, _) => value;
    Int64: Parameter::Int(IntType::Int64), Val::Int(value, _) => Int64(value);
    Duration: Parameter::Int(IntType::Duration), Val::Int(value, _) => Duration(value);
    u32: Parameter::Uint32, Val::Uint(value, _) => value as u32;
    f64: Parameter::Float, Val::Float(value) => value;
    Dict: Parameter::Dict, Val::Dict(dict) => dict;
    List: Parameter::List, Val::List(list) => list;
}

impl Argument for Val {
    const PARAMETER: Parameter = Parameter::Any;

    fn from_val(value: Val) -> Option<Self> {
        Some(value)
    }
}

/// Go's `int64`. A plain `i64` stands for `int`.
#[derive(Clone, Copy)]
pub struct Int64(pub i64);

/// Go's `time.Duration`, in nanoseconds.
#[derive(Clone, Copy)]
pub struct Duration(pub i64);

/// All remaining arguments: Go's `...T`.
pub struct Rest<T>(pub Vec<T>);

impl<T: Argument> Argument for Rest<T> {
    const PARAMETER: Parameter = T::PARAMETER;
    const VARIADIC: bool = true;

    fn from_val(value: Val) -> Option<Self> {
        T::from_val(value).map(|only| Self(vec![only]))
    }

    fn take(values: &mut std::slice::IterMut<'_, Val>) -> Option<Self> {
        let mut all = Vec::with_capacity(values.len());
        for value in values {
            all.push(T::from_val(std::mem::take(value))?);
        }
        Some(Self(all))
    }
}

/// A Rust type that a template function may return.
pub trait Returned {
    fn into_outcome(self) -> Outcome<Val>;
}

impl<T: Into<Val>> Returned for T {
    fn into_outcome(self) -> Outcome<Val> {
        Ok(self.into())
    }
}

impl<T: Into<Val>, E: Into<Fault>> Returned for Result<T, E> {
    fn into_outcome(self) -> Outcome<Val> {
        self.map(Into::into).map_err(Into::into)
    }
}

impl From<i64> for Val {
    fn from(value: i64) -> Self {
        Self::int(value)
    }
}

impl From<Int64> for Val {
    fn from(Int64(value): Int64) -> Self {
        Self::int64(value)
    }
}

impl From<Duration> for Val {
    fn from(Duration(value): Duration) -> Self {
        Self::Int(value, IntType::Duration)
    }
}

type Body = dyn Fn(&mut dyn Host, &mut [Val]) -> Outcome<Val> + Send + Sync;

/// A template function or method.
pub struct Function {
    pub name: &'static str,
    pub parameters: Vec<Parameter>,
    /// The type of any further arguments.
    pub rest: Option<Parameter>,
    body: Box<Body>,
}

impl Function {
    /// Calls it with arguments that its parameters have accepted.
    #[inline]
    pub fn call(&self, host: &mut dyn Host, arguments: &mut [Val]) -> Outcome<Val> {
        (self.body)(host, arguments)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A Rust function that can serve as a template function. `Signature` only keeps the implementations apart.
pub trait Bind<Signature>: Copy + Send + Sync + 'static {
    /// Each parameter, and whether it is variadic.
    const PARAMETERS: &'static [(Parameter, bool)];

    fn invoke(self, host: &mut dyn Host, arguments: &mut [Val]) -> Outcome<Val>;
}

/// Marks the signature of a function whose first parameter is the [`Host`].
pub struct WithHost;

macro_rules! bind {
    ($($argument:ident)*) => {
        bind!(@impl ($($argument,)*), [], |_host| [], $($argument)*);
        bind!(@impl (WithHost, ($($argument,)*), ()), [&mut dyn Host,], |host| [host,], $($argument)*);
    };
    (@impl $signature:ty, [$($host_type:tt)*], |$host:ident| [$($passed:tt)*], $($argument:ident)*) => {
        impl<Body, Out: Returned, $($argument: Argument),*> Bind<($signature, Out)> for Body
        where
            Body: Fn($($host_type)* $($argument),*) -> Out + Copy + Send + Sync + 'static,
        {
            const PARAMETERS: &'static [(Parameter, bool)] = &[$(($argument::PARAMETER, $argument::VARIADIC)),*];

            fn invoke(self, $host: &mut dyn Host, arguments: &mut [Val]) -> Outcome<Val> {
                let _values = &mut arguments.iter_mut();
                self($($passed)* $($argument::take(_values).ok_or("an argument has the wrong type")?),*).into_outcome()
            }
        }
    };
}

bind!();
bind!(A);
bind!(A B);
bind!(A B C);
bind!(A B C D);
bind!(A B C D E);
bind!(A B C D E F);

/// Functions by name: the library, or one type's methods.
#[derive(Default)]
pub struct Table(BTreeMap<&'static str, Function>);

impl Table {
    /// Builds a table.
    pub fn of(register: impl FnOnce(&mut Self)) -> Self {
        let mut table = Self::default();
        register(&mut table);
        table
    }

    /// Adds a function under one name, or under several separated by spaces.
    pub fn add<Signature, F: Bind<Signature>>(&mut self, names: &'static str, function: F) {
        for name in names.split(' ') {
            self.insert(
                name,
                F::PARAMETERS,
                Box::new(move |host, arguments| function.invoke(host, arguments)),
            );
        }
    }

    fn insert(&mut self, name: &'static str, declared: &[(Parameter, bool)], body: Box<Body>) {
        let of_kind =
            |variadic: bool| declared.iter().filter(move |each| each.1 == variadic).map(|each| each.0);
        let function =
            Function { name, parameters: of_kind(false).collect(), rest: of_kind(true).next(), body };
        let replaced = self.0.insert(name, function);
        debug_assert!(replaced.is_none(), "`{name}` is registered twice");
    }

    pub fn get(&self, name: &str) -> Option<&Function> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}
