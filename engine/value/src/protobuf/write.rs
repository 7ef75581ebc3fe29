use bytes::Bytes;

use super::number::{BOOL, ENTRIES, ITEMS, KEY, LIST, NULL, NUMBER, STRING, STRUCT, VALUE};
use crate::{Map, Value};

/// Writes a message from its end to its start, so that each length is known by the time that it is needed.
///
/// Fields therefore come out in the reverse of the order in which they are written.
#[derive(Debug)]
pub struct Writer {
    buffer: Vec<u8>,
    /// What has been written lies from here to the end of the buffer.
    start: usize,
}

impl Default for Writer {
    fn default() -> Self {
        const CAPACITY: usize = 4096;
        Self { buffer: vec![0; CAPACITY], start: CAPACITY }
    }
}

impl Writer {
    /// The message.
    pub fn finish(self) -> Bytes {
        Bytes::from(self.buffer).slice(self.start..)
    }

    /// An integer, boolean or enum.
    #[inline]
    pub fn varint(&mut self, number: u32, value: u64) {
        self.tagged(number << 3, value);
    }

    /// A string or bytes, even if empty.
    #[inline]
    pub fn bytes(&mut self, number: u32, bytes: &[u8]) {
        self.prepend(bytes);
        self.tagged(number << 3 | 2, bytes.len() as u64);
    }

    /// A string, unless it is empty.
    pub fn text(&mut self, number: u32, text: &str) {
        if !text.is_empty() {
            self.bytes(number, text.as_bytes());
        }
    }

    /// A message whose fields `write` writes.
    #[inline]
    pub fn message(&mut self, number: u32, write: impl FnOnce(&mut Self)) {
        let before = self.len();
        write(self);
        self.tagged(number << 3 | 2, (self.len() - before) as u64);
    }

    /// An entry of a map. `write` writes its value as a field with the number that it is given.
    #[inline]
    pub fn entry(&mut self, number: u32, key: &str, write: impl FnOnce(&mut Self, u32)) {
        self.message(number, |writer| {
            write(writer, VALUE);
            writer.bytes(KEY, key.as_bytes());
        });
    }

    /// A `Struct`.
    pub fn map(&mut self, number: u32, map: &Map) {
        if let Some(encoded) = map.as_encoded() {
            return self.bytes(number, encoded);
        }
        self.message(number, |writer| {
            for (key, value) in map.iter().rev() {
                writer.entry(ENTRIES, key, |writer, number| writer.value(number, value));
            }
        });
    }

    fn value(&mut self, number: u32, value: &Value) {
        self.message(number, |writer| match value {
            Value::Null => writer.varint(NULL, 0),
            Value::Bool(truth) => writer.varint(BOOL, (*truth).into()),
            Value::Int(number) => writer.double(*number as f64),
            Value::Float(number) => writer.double(*number),
            Value::String(text) => writer.bytes(STRING, text.as_bytes()),
            Value::Map(map) => writer.map(STRUCT, map),
            Value::List(items) => {
                writer.message(LIST, |writer| items.iter().rev().for_each(|item| writer.value(ITEMS, item)))
            }
        });
    }

    fn double(&mut self, number: f64) {
        self.prepend(&number.to_le_bytes());
        self.prepend(&[(NUMBER << 3 | 1) as u8]);
    }

    #[inline]
    fn len(&self) -> usize {
        self.buffer.len() - self.start
    }

    #[inline]
    fn tagged(&mut self, tag: u32, value: u64) {
        if tag < 0x80 && value < 0x80 {
            return self.prepend(&[tag as u8, value as u8]);
        }
        self.long_varint(value);
        self.long_varint(tag.into());
    }

    fn long_varint(&mut self, value: u64) {
        let last = value.max(1).ilog2() / 7;
        for group in (0..=last).rev() {
            self.prepend(&[(value >> (7 * group)) as u8 & 0x7F | if group == last { 0 } else { 0x80 }]);
        }
    }

    #[inline]
    fn prepend(&mut self, bytes: &[u8]) {
        if bytes.len() > self.start {
            self.grow(bytes.len());
        }
        self.start -= bytes.len();
        self.buffer[self.start..][..bytes.len()].copy_from_slice(bytes);
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let room = needed + 2 * self.buffer.len();
        let mut larger = Vec::with_capacity(room + self.len());
        larger.resize(room, 0);
        larger.extend_from_slice(&self.buffer[self.start..]);
        (self.buffer, self.start) = (larger, room);
    }
}
