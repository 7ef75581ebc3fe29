//! Cuts a stream into documents as Kubernetes does: by lines, before any parsing.

use std::borrow::Cow;
use std::ops::Range;

use super::decode::{Oddity, decode};
use super::{Error, ErrorKind, OddityKind, plain_block, syntax};
use crate::go::text::lossy;
use crate::{Value, json};

const SEPARATOR: &[u8] = b"---";

/// How far Kubernetes looks for a `{` when it guesses that a stream is JSON.
const JSON_LOOKAHEAD: usize = 1024;

/// One document of a stream. All positions are in the whole stream.
#[derive(Debug)]
pub struct Document {
    /// Its content; `null` if it is empty.
    pub value: Value,
    /// The bytes that it occupies.
    pub span: Range<usize>,
    /// How many values it holds, as the [limit](crate::limits::MAX_VALUES) counts them.
    pub size: usize,
    /// What is suspicious in it.
    pub oddities: Vec<Oddity>,
}

/// Reads the first document of a YAML or JSON text.
pub fn parse(text: &str) -> Result<Value, Error> {
    documents(text.as_bytes()).next().map_or(Ok(Value::Null), |document| Ok(document?.value))
}

/// Reads the documents of a YAML or JSON stream, one at a time. A malformed one does not end the stream.
pub fn documents(text: &[u8]) -> Documents<'_> {
    let start = lossy(&text[..text.len().min(JSON_LOOKAHEAD)]);
    let is_json = start.trim_start().starts_with('{');
    Documents { text, at: 0, json: is_json.then(|| JsonStream { text: same_length_utf8(text), read: 0 }) }
}

/// The iterator that [`documents`] returns.
#[derive(Debug)]
pub struct Documents<'a> {
    text: &'a [u8],
    at: usize,
    /// Set while the stream is being read as one JSON value after another.
    json: Option<JsonStream<'a>>,
}

#[derive(Debug)]
struct JsonStream<'a> {
    text: Cow<'a, str>,
    read: usize,
}

/// Invalid bytes become `?`, so that positions hold; the value is read from the original bytes.
fn same_length_utf8(text: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(text).map(Cow::Borrowed).unwrap_or_else(|_| {
        text.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect()
    })
}

impl Iterator for Documents<'_> {
    type Item = Result<Document, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(stream) = &mut self.json {
            let rest = &stream.text[self.at..];
            if rest.trim_ascii_start().is_empty() {
                return None;
            }
            match json::parse_prefix(rest) {
                Ok(prefix) => {
                    stream.read += 1;
                    let span = self.at..self.at + prefix.length;
                    self.at = span.end;
                    return Some(Ok(json_document(self.text, span, prefix)));
                }
                // After two JSON values Kubernetes no longer falls back to YAML.
                Err(error) if stream.read > 1 || error.limit.is_some() => {
                    let offset = self.at + error.offset;
                    (self.at, self.json) = (self.text.len(), None);
                    return Some(Err(error.limit.unwrap_or(ErrorKind::Json(error.message)).at(offset)));
                }
                Err(_) => {
                    let blank = rest.len() - rest.trim_start().len();
                    self.at += rest[..blank].find('\n').map_or(blank, |newline| newline + 1);
                    self.json = None;
                }
            }
        }
        Some(self.next_yaml_span()?.and_then(|span| yaml_document(self.text, span)))
    }
}

impl Documents<'_> {
    fn next_yaml_span(&mut self) -> Option<Result<Range<usize>, Error>> {
        let (text, start) = (self.text, self.at);
        if start == text.len() {
            return None;
        }
        let separators = memchr::memmem::find_iter(&text[start..], SEPARATOR).map(|found| start + found);
        for line in separators.filter(|&at| at == start || text[at - 1] == b'\n') {
            self.at = memchr::memchr(b'\n', &text[line..]).map_or(text.len(), |newline| line + newline + 1);
            let after = lossy(&text[line + SEPARATOR.len()..self.at]);
            if after.trim_start().starts_with(|c| c != '#') {
                return Some(Err(ErrorKind::TextAfterSeparator.at(line)));
            }
            // A separator with nothing before it stays, as the first line of the document.
            if line > start {
                return Some(Ok(start..line));
            }
        }
        self.at = text.len();
        Some(Ok(start..text.len()))
    }
}

fn json_document(text: &[u8], span: Range<usize>, prefix: json::Prefix) -> Document {
    let value = match lossy(&text[span.clone()]) {
        Cow::Owned(repaired) => json::parse(&repaired).unwrap_or(prefix.value),
        Cow::Borrowed(_) => prefix.value,
    };
    // Only the YAML parser knows positions, and it reads nearly all JSON.
    let as_yaml = prefix.repeats_keys.then(|| yaml_document(text, span.clone()).ok()).flatten();
    let mut oddities = as_yaml.map(|document| document.oddities).unwrap_or_default();
    oddities.retain(|oddity| matches!(oddity.kind, OddityKind::DuplicateKey { .. }));
    Document { value, span, size: prefix.size, oddities }
}

fn yaml_document(text: &[u8], span: Range<usize>) -> Result<Document, Error> {
    let start = span.start;
    let shift = |range: &mut Range<usize>| *range = start + range.start..start + range.end;
    let in_stream = |error: Error| error.kind.at((start + error.offset).min(text.len()));
    let text = std::str::from_utf8(&text[span.clone()])
        .map_err(|error| ErrorKind::InvalidUtf8.at(start + error.valid_up_to()))?;
    // Kubernetes ends every line that it reads, which a final block scalar then keeps.
    let text = if text.ends_with('\n') { Cow::Borrowed(text) } else { Cow::Owned([text, "\n"].concat()) };
    if let Some((value, size)) = plain_block::read(&text) {
        return Ok(Document { value, span, size, oddities: Vec::new() });
    }
    let tree = syntax::parse(&text).map_err(in_stream)?;
    let (value, mut oddities) = decode(&tree).map_err(in_stream)?;
    for oddity in &mut oddities {
        shift(&mut oddity.span);
        if let OddityKind::DuplicateKey { earlier, .. } = &mut oddity.kind {
            shift(earlier);
        }
    }
    Ok(Document { value, span, size: tree.size(), oddities })
}
