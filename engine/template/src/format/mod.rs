//! Go's `fmt`: how values print, with and without `printf`'s verbs.

mod numbers;
mod printf;
mod quote;
mod spec;
pub mod unicode;
mod value;

pub use printf::sprintf;
pub use quote::{Charset, write_quoted};

use crate::data::{IntType, Text, Val};
use crate::limits::Limit;
use crate::meter::{self, BYTES_PER_STEP};
use spec::Spec;

const NO_VALUE: &[u8] = b"<no value>";

/// Appends a value as `{{ value }}` prints it.
#[inline]
pub fn write_for_action(out: &mut Vec<u8>, value: &Val) -> Result<(), Limit> {
    if value.is_nil() { append(out, NO_VALUE) } else { write(out, value) }
}

/// Appends a value as `%v` prints it.
#[inline]
pub fn write(out: &mut Vec<u8>, value: &Val) -> Result<(), Limit> {
    match value {
        Val::String(text) => append(out, text),
        Val::Int(number, IntType::Int | IntType::Int64) => {
            append(out, itoa::Buffer::new().format(*number).as_bytes())
        }
        _ => value::write_argument(out, &Spec::default(), value),
    }
}

/// Appends bytes, within the limits.
#[inline]
pub fn append(out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Limit> {
    meter::allow_text(out.len() + bytes.len())?;
    out.extend_from_slice(bytes);
    meter::work(bytes.len() / (4 * BYTES_PER_STEP))
}

/// `fmt.Sprint`: a space goes between two values if neither is a string.
pub fn sprint(values: &[Val]) -> Result<Vec<u8>, Limit> {
    let mut out = Vec::new();
    for (index, value) in values.iter().enumerate() {
        if index > 0 && value.as_text().is_none() && values[index - 1].as_text().is_none() {
            out.push(b' ');
        }
        write(&mut out, value)?;
    }
    Ok(out)
}

/// What Sprig's `toString` gives: like `%v`, but bytes are text.
pub fn to_text(value: &Val) -> Result<Text, Limit> {
    match value {
        Val::String(text) => Ok(text.clone()),
        Val::List(list) if let Some(bytes) = list.as_bytes() => Ok(bytes.into()),
        _ => sprint(std::slice::from_ref(value)).map(Text::from),
    }
}
