use bytes::Bytes;

use super::number::{BOOL, ENTRIES, ITEMS, LIST, NULL, NUMBER, STRING, STRUCT};
use super::{Error, Field, fields};
use crate::limits::{MAX_DEPTH, MAX_MESSAGE_VALUES};
use crate::{Map, Str, Value};

/// Takes strings and `Struct`s out of one message, and keeps it within the limits.
#[derive(Debug)]
pub struct Decoder<'a> {
    message: &'a Bytes,
    values: usize,
}

impl<'a> Decoder<'a> {
    /// A decoder for parts of the given message.
    pub fn new(message: &'a Bytes) -> Self {
        Self { message, values: 0 }
    }

    /// Counts one value against the limit for the message.
    #[inline]
    pub fn count(&mut self) -> Result<(), Error> {
        self.values += 1;
        if self.values > MAX_MESSAGE_VALUES { Err(Error::TooLarge) } else { Ok(()) }
    }

    /// A string.
    pub fn text(&mut self, bytes: &[u8]) -> Result<Str, Error> {
        self.count()?;
        std::str::from_utf8(bytes).map(Str::from).map_err(|_| Error::InvalidUtf8)
    }

    /// A `Struct`, whose bytes must be a part of the message.
    pub fn map(&mut self, bytes: &[u8]) -> Result<Map, Error> {
        self.check_struct(bytes, 1)?;
        Ok(Map::from_checked_struct(self.message.slice_ref(bytes)))
    }

    fn check_struct(&mut self, bytes: &[u8], depth: usize) -> Result<(), Error> {
        for field in fields(bytes) {
            if let (ENTRIES, Field::Bytes(entry)) = field? {
                let (key, value) = fields(entry).entry()?;
                check_text(key)?;
                self.check_value(value, depth)?;
            }
        }
        Ok(())
    }

    fn check_list(&mut self, bytes: &[u8], depth: usize) -> Result<(), Error> {
        for field in fields(bytes) {
            if let (ITEMS, Field::Bytes(item)) = field? {
                self.check_value(item, depth)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn check_value(&mut self, bytes: &[u8], depth: usize) -> Result<(), Error> {
        self.count()?;
        for field in fields(bytes) {
            match field? {
                (STRING, Field::Bytes(text)) => check_text(text)?,
                (STRUCT | LIST, Field::Bytes(_)) if depth >= MAX_DEPTH => return Err(Error::TooDeep),
                (STRUCT, Field::Bytes(inner)) => self.check_struct(inner, depth + 1)?,
                (LIST, Field::Bytes(inner)) => self.check_list(inner, depth + 1)?,
                _ => {}
            }
        }
        Ok(())
    }
}

#[inline]
fn check_text(bytes: &[u8]) -> Result<(), Error> {
    if bytes.is_ascii() || std::str::from_utf8(bytes).is_ok() { Ok(()) } else { Err(Error::InvalidUtf8) }
}

/// The repeated field of a `Struct` or a `ListValue`, as far as it is well formed.
fn members(bytes: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    fields(bytes)
        .filter_map(|field| if let Ok((ENTRIES, Field::Bytes(member))) = field { Some(member) } else { None })
}

/// Counts the members first, so that they are collected into an allocation of the right size.
fn counted_members(bytes: &[u8]) -> impl ExactSizeIterator<Item = &[u8]> {
    let mut members = members(bytes);
    (0..members.clone().count()).map(move |_| members.next().unwrap_or_default())
}

/// One level of a `Struct` that has been checked.
pub(crate) fn decode_entries(owner: &Bytes) -> impl Iterator<Item = (Str, Value)> {
    counted_members(owner).map(|entry| {
        let (key, value) = fields(entry).entry().unwrap_or_default();
        (checked_text(key), decode_value(owner, value))
    })
}

/// One value of such a `Struct`. Of two entries with its key, the last counts.
pub(crate) fn decode_entry(owner: &Bytes, wanted: &str) -> Option<Value> {
    let entries = members(owner).filter_map(|entry| fields(entry).entry().ok());
    entries.filter(|(key, _)| *key == wanted.as_bytes()).last().map(|(_, value)| decode_value(owner, value))
}

fn checked_text(bytes: &[u8]) -> Str {
    std::str::from_utf8(bytes).unwrap_or_default().into()
}

fn decode_value(owner: &Bytes, bytes: &[u8]) -> Value {
    fields(bytes).flatten().fold(Value::Null, |earlier, field| match field {
        (NULL, Field::Varint(_)) => Value::Null,
        (NUMBER, Field::Fixed64(bits)) => Value::number(f64::from_bits(bits)),
        (STRING, Field::Bytes(text)) => checked_text(text).into(),
        (BOOL, Field::Varint(truth)) => Value::Bool(truth != 0),
        (STRUCT, Field::Bytes(inner)) => Map::from_checked_struct(owner.slice_ref(inner)).into(),
        (LIST, Field::Bytes(inner)) => counted_members(inner).map(|item| decode_value(owner, item)).collect(),
        _ => earlier,
    })
}

/// The string that some keys lead to in a `Struct` that has not been checked. It allocates nothing.
pub fn peek_text<'a>(mut bytes: &'a [u8], keys: &[&str]) -> Option<&'a str> {
    for (depth, wanted) in keys.iter().enumerate() {
        let mut entries = members(bytes).filter_map(|entry| fields(entry).entry().ok());
        let (_, value) = entries.find(|(key, _)| *key == wanted.as_bytes())?;
        bytes = fields(value).bytes_of(if depth + 1 == keys.len() { STRING } else { STRUCT }).ok()?;
    }
    std::str::from_utf8(bytes).ok().filter(|text| !text.is_empty())
}
