use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::limits::{MAX_DEPTH, MAX_VALUES};
use crate::yaml::ErrorKind;
use crate::{List, Map, Str, Value};

/// Text that is not JSON, or is past a limit.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The cause, without any of the text.
    pub message: String,
    /// The byte at which reading stopped.
    pub offset: usize,
    /// The limit that the text passed, if that is why it was refused.
    pub limit: Option<ErrorKind>,
}

/// What [`parse_prefix`] read.
#[derive(Debug)]
pub struct Prefix {
    /// The first value of the text.
    pub value: Value,
    /// How many bytes it took.
    pub length: usize,
    /// How many values it holds.
    pub size: usize,
    /// Whether a map in it had a key twice.
    pub repeats_keys: bool,
}

/// Reads a text that is exactly one JSON value.
pub fn parse(text: &str) -> Result<Value, Error> {
    let Prefix { value, length, .. } = parse_prefix(text)?;
    match text[length..].find(|c| !matches!(c, ' ' | '\t' | '\r' | '\n')) {
        None => Ok(value),
        Some(extra) => {
            Err(Error { message: "text after the value".into(), offset: length + extra, limit: None })
        }
    }
}

/// Reads the first JSON value of a text.
pub fn parse_prefix(text: &str) -> Result<Prefix, Error> {
    // Skipping a value does not recurse or decode, so this finds its end whatever it holds.
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<de::IgnoredAny>();
    let length = match values.next() {
        Some(Err(error)) => return Err(locate(&error, text, None)),
        _ => values.byte_offset(),
    };
    let text = without_lone_surrogates(&text[..length]);
    let mut deserializer = serde_json::Deserializer::from_str(&text);
    deserializer.disable_recursion_limit();
    let mut tally = Tally::default();
    match (Reader { tally: &mut tally, depth: 0 }).deserialize(&mut deserializer) {
        Ok(value) => Ok(Prefix { value, length, size: tally.values, repeats_keys: tally.repeats_keys }),
        Err(error) => Err(locate(&error, &text, tally.limit)),
    }
}

fn locate(error: &serde_json::Error, text: &str, limit: Option<ErrorKind>) -> Error {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned();
    Error { message, offset: line_start + error.column().saturating_sub(1), limit }
}

/// Go reads half a surrogate pair as U+FFFD, where serde_json would refuse it. No offset moves.
fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut repaired, mut next) = (Cow::Borrowed(text), 0);
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => next = at + 12,
            (Some(0xD800..0xE000), _) => repaired.to_mut().replace_range(at..at + 6, "\\uFFFD"),
            _ => {}
        }
    }
    repaired
}

#[derive(Default)]
struct Tally {
    values: usize,
    limit: Option<ErrorKind>,
    repeats_keys: bool,
}

struct Reader<'t> {
    tally: &'t mut Tally,
    depth: usize,
}

impl Reader<'_> {
    fn child(&mut self) -> Reader<'_> {
        Reader { tally: self.tally, depth: self.depth + 1 }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.tally.values += 1;
        let limit = match () {
            () if self.tally.values > MAX_VALUES => ErrorKind::TooLarge,
            () if self.depth > MAX_DEPTH => ErrorKind::TooDeep,
            () => return deserializer.deserialize_any(self),
        };
        Err(de::Error::custom(self.tally.limit.insert(limit)))
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(Value::integer(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(Value::number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(Value::number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<Value, A::Error> {
        let mut items = List::new();
        while let Some(item) = access.next_element_seed(self.child())? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) =
            access.next_entry_seed(std::marker::PhantomData::<String>, self.child())?
        {
            entries.push((Str::from(key), value));
        }
        let written = entries.len();
        let map = Map::from_iter(entries);
        self.tally.repeats_keys |= map.len() < written;
        Ok(map.into())
    }
}
