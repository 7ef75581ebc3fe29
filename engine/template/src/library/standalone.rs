//! Go's formatting, regular expressions and checksums, for steps that run no template.

use std::marker::PhantomData;
use std::time::Instant;

use data_encoding::HEXLOWER;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use tenon_value::Value;
use tenon_value::go::text::lossy;
use tenon_value::json::Escape;

pub use crate::data::Numbers;
use crate::data::{Dict, Element, List, Val};
use crate::error::Fault;
use crate::format::unicode::{to_lower, to_upper};
use crate::limits::Limit;
use crate::{format, meter};

/// Why a function gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The arguments make no sense. The text does not quote them.
    #[error("{0}")]
    Invalid(String),
    /// A limit was reached.
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Invalid(message) | Fault::Failed(message) => Self::Invalid(message),
            Fault::Limit(limit) => Self::Limit(limit),
        }
    }
}

/// What a Go `interface {}` holds after JSON was decoded into it, or a conversion was applied to that.
#[derive(Clone, Debug)]
pub enum GoValue {
    /// `nil`.
    Nil,
    /// A `bool`.
    Bool(bool),
    /// An `int64`.
    Int(i64),
    /// A `float64`.
    Float(f64),
    /// A `string`, which need not be UTF-8.
    Text(Vec<u8>),
    /// A list or a map, and the type of the whole numbers in it.
    Collection(Value, Numbers),
    /// A nil `[]interface {}`.
    NilList,
    /// A nil `map[string]interface {}`.
    NilMap,
}

impl GoValue {
    /// A value as a decoder gives it that reads whole numbers in the given way.
    pub fn new(value: &Value, numbers: Numbers) -> Self {
        match (value, numbers) {
            (Value::Null, _) => Self::Nil,
            (Value::Bool(truth), _) => Self::Bool(*truth),
            (Value::Int(whole), Numbers::Integers) => Self::Int(*whole),
            (Value::Int(whole), Numbers::Floats) => Self::Float(*whole as f64),
            (Value::Float(number), Numbers::Integers)
                if let Val::Int(whole, _) = Val::from_json_number(*number) =>
            {
                Self::Int(whole)
            }
            (Value::Float(number), _) => Self::Float(*number),
            (Value::String(text), _) => Self::Text(text.as_bytes().to_vec()),
            (Value::List(_) | Value::Map(_), _) => Self::Collection(value.clone(), numbers),
        }
    }

    fn to_val(&self) -> Result<Val, Error> {
        Ok(match self {
            Self::Nil => Val::Nil,
            Self::Bool(truth) => Val::Bool(*truth),
            Self::Int(whole) => Val::int64(*whole),
            Self::Float(number) => Val::Float(*number),
            Self::Text(text) => Val::String(text.as_slice().into()),
            Self::Collection(value, numbers) => Val::unpack(value, *numbers)?,
            Self::NilList => List::nil(Element::Any).into(),
            Self::NilMap => Dict::nil(Element::Any).into(),
        })
    }
}

/// A way to digest text.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the variants are the algorithms' names")]
pub enum Checksum {
    Sha1,
    Sha256,
    Sha512,
    Adler32,
}

/// The functions. All calls on one of these share the [limits](crate::limits) of one render.
///
/// The count is the thread's, so no template may be rendered on that thread while this is in use.
#[derive(Debug)]
pub struct GoLibrary(PhantomData<*const ()>);

impl GoLibrary {
    /// Starts the count of work.
    pub fn start(deadline: Option<Instant>) -> Self {
        meter::reset(deadline);
        Self(PhantomData)
    }

    /// Counts work of the caller's own.
    pub fn work(&self, steps: usize) -> Result<(), Error> {
        Ok(meter::work(steps)?)
    }

    /// Fails if no string may be this long.
    pub fn check_length(&self, bytes: usize) -> Result<(), Error> {
        Ok(meter::allow_text(bytes)?)
    }

    /// Counts a string that the caller is about to make.
    pub fn allow_text(&self, bytes: usize) -> Result<(), Error> {
        self.check_length(bytes)?;
        self.work(1 + bytes / meter::BYTES_PER_STEP)
    }

    /// `fmt.Sprintf`.
    pub fn sprintf(&self, format: &str, arguments: &[GoValue]) -> Result<Vec<u8>, Error> {
        let arguments = arguments.iter().map(GoValue::to_val).collect::<Result<Vec<_>, _>>()?;
        Ok(format::sprintf(format.as_bytes(), &arguments)?)
    }

    /// `json.Marshal`.
    pub fn to_json(&self, value: &GoValue) -> Result<String, Error> {
        Ok(super::json::encode(&value.to_val()?, Escape::Html, false)?)
    }

    /// `strings.ToUpper`.
    pub fn upper(&self, text: &[u8]) -> String {
        lossy(text).chars().map(to_upper).collect()
    }

    /// `strings.ToLower`.
    pub fn lower(&self, text: &[u8]) -> String {
        lossy(text).chars().map(to_lower).collect()
    }

    /// A digest in hexadecimal, or Adler-32 in decimal.
    pub fn checksum(&self, algorithm: Checksum, text: &[u8]) -> String {
        let sum = match algorithm {
            Checksum::Sha1 => HEXLOWER.encode(&Sha1::digest(text)),
            Checksum::Sha256 => HEXLOWER.encode(&Sha256::digest(text)),
            Checksum::Sha512 => HEXLOWER.encode(&Sha512::digest(text)),
            Checksum::Adler32 => adler2::adler32_slice(text).to_string(),
        };
        crate::derivations::noted(&[text], sum)
    }

    /// A group of the first match; nothing if there is no match, or the expression has no such group.
    pub fn find_group(&self, pattern: &str, text: &[u8], group: usize) -> Result<Option<String>, Error> {
        Ok(super::regex::find_group(&pattern.into(), &lossy(text), group)?)
    }
}
