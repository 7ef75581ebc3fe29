//! A short cut for the block YAML that templates mostly write: lines straight to values, with no tree.
//!
//! It knows `key: scalar` and `- scalar` on one line, and nesting by indentation. Any other entry is cut out
//! and given to the general parser. At anything doubtful or wrong it gives up, and the general parser reads
//! the whole document, so errors and oddities have one source. A property test holds the two equal.

use super::decode::{decode, unremarkable_scalar};
use super::scalar::{Dialect, Scalar, resolve_plain};
use super::syntax;
use crate::limits::{MAX_DEPTH, MAX_VALUES};
use crate::{List, Map, Str, Value};

const MAX_NESTING: usize = 32;

/// go-yaml looks no more than 1024 bytes ahead for a key's colon.
const MAX_KEY_BYTES: usize = 1000;

/// The value and size of a document that is a map or empty. The text must end with a line break.
pub(super) fn read(text: &str) -> Option<(Value, usize)> {
    if !syntax::is_plain_ascii(text) {
        return None;
    }
    let text = text.strip_prefix("---\n").unwrap_or(text);
    let mut reader = Reader { text, at: 0, column: None, size: 0, entries: Vec::with_capacity(32) };
    reader.next_content(0);
    let Some(column) = reader.column else { return Some((Value::Null, 1)) };
    let value = reader.mapping(column, 1)?;
    (reader.column.is_none() && reader.size < MAX_VALUES).then_some((value, reader.size))
}

struct Reader<'a> {
    text: &'a str,
    /// Where the next key or dash is.
    at: usize,
    /// The column of that; none at the end of the text.
    column: Option<usize>,
    size: usize,
    /// The entries so far of every map that is still open.
    entries: Vec<(Str, Value)>,
}

impl<'a> Reader<'a> {
    fn mapping(&mut self, column: usize, depth: usize) -> Option<Value> {
        let first = self.entries.len();
        while self.column == Some(column) {
            let (start, key) = (self.at, self.key()?);
            let value = match self.value(start + key.len() + 1, column, key, depth, true) {
                Content::Read(value) => value?,
                Content::Unusual => {
                    self.by_general_parser(start, column, 2, depth)?.as_map()?.get(key)?.clone()
                }
            };
            self.entries.push((key.into(), value));
        }
        let written = self.entries.len() - first;
        self.size += 1 + written;
        let map: Map = self.entries.drain(first..).collect();
        (map.len() == written && self.column < Some(column)).then(|| map.into())
    }

    fn sequence(&mut self, column: usize, key: &str, depth: usize) -> Option<Value> {
        let mut items = List::new();
        while self.column == Some(column) && self.at_dash() {
            let start = self.at;
            self.at = self.after_spaces(start + 1);
            items.push(if self.key().is_some() {
                self.column = Some(column + self.at - start);
                self.mapping(column + self.at - start, depth + 1)?
            } else {
                match self.value(start + 1, column, key, depth, false) {
                    Content::Read(value) => value?,
                    Content::Unusual => match self.by_general_parser(start, column, 1, depth)? {
                        Value::List(one) => one.first()?.clone(),
                        _ => return None,
                    },
                }
            });
        }
        self.size += 1;
        (self.column <= Some(column)).then_some(Value::List(items))
    }

    /// Reads what follows a colon or a dash, whose entry starts at `column`.
    fn value(&mut self, after: usize, column: usize, key: &str, depth: usize, in_map: bool) -> Content {
        let (start, end) = (self.after_spaces(after), self.line_end(after));
        let line = &self.text[start..end];
        self.next_content(end + 1);
        if !line.is_empty() && !line.starts_with('#') {
            let value = scalar(line, key).filter(|_| self.column <= Some(column));
            self.size += usize::from(value.is_some());
            return value.map_or(Content::Unusual, |value| Content::Read(Some(value)));
        }
        Content::Read(match self.column {
            _ if depth >= MAX_NESTING => None,
            Some(next) if self.at_dash() && (next > column || in_map && next == column) => {
                self.sequence(next, key, depth + 1)
            }
            Some(next) if next > column && self.key().is_none() => return Content::Unusual,
            Some(next) if next > column => self.mapping(next, depth + 1),
            _ => {
                self.size += 1;
                Some(Value::Null)
            }
        })
    }

    /// Parses the entry at `start` as a document of its own, in which `frame` values only hold the entry's.
    #[cold]
    fn by_general_parser(
        &mut self,
        start: usize,
        column: usize,
        frame: usize,
        depth: usize,
    ) -> Option<Value> {
        while self.column > Some(column) {
            self.next_content(self.line_end(self.at) + 1);
        }
        let entry = &self.text[start..self.at - self.column.unwrap_or(0)];
        // An anchor reaches beyond its entry.
        if entry.contains('&') {
            return None;
        }
        let document = " ".repeat(column) + entry;
        let tree = syntax::parse(&document).ok()?;
        let (value, oddities) = decode(&tree).ok()?;
        self.size += tree.size().checked_sub(frame)?;
        (oddities.is_empty() && fits_depth(&value, MAX_DEPTH - depth)).then_some(value)
    }

    /// The key that is next, if it has no quotes and is certainly text.
    fn key(&self) -> Option<&'a str> {
        let rest = &self.text.as_bytes()[self.at..];
        let length = rest.iter().position(|byte| matches!(byte, b':' | b' ' | b'\n'))?;
        let is_key = rest[0].is_ascii_alphabetic()
            && length <= MAX_KEY_BYTES
            && matches!(rest[length..], [b':', b' ' | b'\n', ..]);
        let key = &self.text[self.at..self.at + length];
        (is_key && resolve_plain(key, Dialect::Kubernetes) == Scalar::Text).then_some(key)
    }

    fn at_dash(&self) -> bool {
        matches!(self.text.as_bytes()[self.at..], [b'-', b' ' | b'\n', ..])
    }

    /// From the start of a line, goes to the first thing that is neither blank nor a comment.
    fn next_content(&mut self, mut line: usize) {
        loop {
            self.at = self.after_spaces(line);
            match self.text.as_bytes().get(self.at) {
                None => return self.column = None,
                Some(b'\n') => line = self.at + 1,
                Some(b'#') => line = self.line_end(self.at) + 1,
                Some(_) => return self.column = Some(self.at - line),
            }
        }
    }

    fn after_spaces(&self, from: usize) -> usize {
        from + self.text.as_bytes()[from..].iter().take_while(|&&byte| byte == b' ').count()
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[from..]).map_or(self.text.len() - 1, |found| from + found)
    }
}

enum Content {
    /// A value, or nothing if the whole document is to be given up.
    Read(Option<Value>),
    Unusual,
}

/// The value of the rest of a line, if that is one scalar with no escape and no comment.
fn scalar(line: &str, key: &str) -> Option<Value> {
    let line = line.trim_ascii_end();
    match line.as_bytes() {
        [quote @ (b'"' | b'\''), inside @ .., last] if last == quote => {
            memchr::memchr2(*quote, b'\\', inside).is_none().then(|| line[1..line.len() - 1].into())
        }
        b"{}" => Some(Map::new().into()),
        b"[]" => Some(Value::List(List::new())),
        [first, ..] if first.is_ascii_alphanumeric() || matches!(first, b'/' | b'<' | b'$' | b'_') => {
            let bytes = line.as_bytes();
            let is_cut = |at: usize| bytes[at] == b'#' || matches!(bytes.get(at + 1), None | Some(b' '));
            if memchr::memchr2_iter(b':', b'#', bytes).any(is_cut) {
                None
            } else {
                unremarkable_scalar(line, key)
            }
        }
        _ => None,
    }
}

fn fits_depth(value: &Value, levels: usize) -> bool {
    match value {
        Value::Map(map) => levels > 1 && map.iter().all(|(_, inner)| fits_depth(inner, levels - 1)),
        Value::List(items) => levels > 1 && items.iter().all(|inner| fits_depth(inner, levels - 1)),
        _ => true,
    }
}

#[cfg(test)]
mod tests;
