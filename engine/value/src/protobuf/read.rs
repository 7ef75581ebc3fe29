use super::number::{KEY, VALUE};
use crate::limits::{MAX_DEPTH, MAX_MESSAGE_VALUES};

const KEY_TAG: u8 = (KEY << 3 | 2) as u8;
const VALUE_TAG: u8 = (VALUE << 3 | 2) as u8;

/// Bytes that are not a usable message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what the variants mean")]
pub enum Error {
    #[error("the message is truncated or is not protobuf")]
    Malformed,
    #[error("a string in the message is not UTF-8")]
    InvalidUtf8,
    #[error("lists and maps in the message nest more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("the message holds more than {MAX_MESSAGE_VALUES} values")]
    TooLarge,
}

/// The content of one field.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    /// An integer, boolean or enum.
    Varint(u64),
    /// A double.
    Fixed64(u64),
    /// A string, bytes, a message or a packed list.
    Bytes(&'a [u8]),
    /// A float, which nothing here uses.
    Fixed32,
}

/// The fields of a message with their numbers. After an error there are no more.
#[derive(Clone, Debug)]
pub struct Fields<'a>(&'a [u8]);

/// Reads a message's fields.
#[inline]
pub fn fields(message: &[u8]) -> Fields<'_> {
    Fields(message)
}

impl<'a> Fields<'a> {
    /// The content of the last string or message with a number; empty if there is none.
    #[inline]
    pub fn bytes_of(self, wanted: u32) -> Result<&'a [u8], Error> {
        let mut found = &[][..];
        for field in self {
            if let (number, Field::Bytes(bytes)) = field?
                && number == wanted
            {
                found = bytes;
            }
        }
        Ok(found)
    }

    /// Reads the message as an entry of a map whose keys are strings and whose values are not numbers.
    #[inline]
    pub fn entry(self) -> Result<(&'a [u8], &'a [u8]), Error> {
        // As every encoder writes a short one.
        if let [KEY_TAG, length @ 0..0x80, rest @ ..] = self.0
            && let Some((key, [VALUE_TAG, length @ 0..0x80, value @ ..])) =
                rest.split_at_checked((*length).into())
            && value.len() == usize::from(*length)
        {
            return Ok((key, value));
        }
        let (mut key, mut value) = (&[][..], &[][..]);
        for field in self {
            match field? {
                (KEY, Field::Bytes(bytes)) => key = bytes,
                (VALUE, Field::Bytes(bytes)) => value = bytes,
                _ => {}
            }
        }
        Ok((key, value))
    }

    /// Reads the bytes as a packed list of integers.
    pub fn packed(mut self) -> Result<Vec<u64>, Error> {
        std::iter::from_fn(|| (!self.0.is_empty()).then(|| self.varint().ok_or(Error::Malformed))).collect()
    }

    #[inline]
    fn varint(&mut self) -> Option<u64> {
        let (&first, rest) = self.0.split_first()?;
        if first < 0x80 {
            self.0 = rest;
            return Some(first.into());
        }
        let length = 1 + self.0.iter().take(10).position(|&byte| byte < 0x80)?;
        Some(self.take(length)?.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7F)))
    }

    #[inline]
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    #[inline(always)]
    fn field(&mut self) -> Option<(u32, Field<'a>)> {
        let tag = u32::try_from(self.varint()?).ok().filter(|tag| tag >> 3 != 0)?;
        let field = match tag & 7 {
            2 => {
                let length = self.varint()?.try_into().ok()?;
                Field::Bytes(self.take(length)?)
            }
            0 => Field::Varint(self.varint()?),
            1 => Field::Fixed64(u64::from_le_bytes(self.take(8)?.try_into().ok()?)),
            5 => self.take(4).map(|_| Field::Fixed32)?,
            _ => return None,
        };
        Some((tag >> 3, field))
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Result<(u32, Field<'a>), Error>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.0.is_empty() {
            return None;
        }
        Some(self.field().ok_or_else(|| {
            self.0 = &[];
            Error::Malformed
        }))
    }
}
