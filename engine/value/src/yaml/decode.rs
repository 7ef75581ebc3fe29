//! From a syntax tree to a [`Value`], by way of JSON's data model as in Kubernetes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::scalar::{self, Dialect, Scalar};
use super::syntax::{Kind, Node, Tag, Tree};
use super::{Error, ErrorKind};
use crate::go::number::{format_general, format_json};
use crate::go::text::lossy;
use crate::{Diagnostic, List, Location, Map, Str, Value};

/// No reader needs more of them from one document, and each costs a search for its position.
const MAX_ODDITIES: usize = 100;

/// Something that Kubernetes accepts in silence but that the author is unlikely to have meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Oddity {
    /// What it is.
    pub kind: OddityKind,
    /// Where it is.
    pub span: Range<usize>,
}

/// The kinds of [`Oddity`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OddityKind {
    /// A key that replaces an earlier one.
    DuplicateKey {
        /// The key.
        key: Str,
        /// Where the one that is lost was written.
        earlier: Range<usize>,
    },
    /// Text after the end of the document's root node, which is not read.
    IgnoredText,
    /// An unquoted scalar that became a number with other digits, such as `1.30` or `0123`.
    LostDigits {
        /// The number that it became.
        read_as: String,
    },
}

impl Oddity {
    /// The warning for this. `locate` finds the place of a span, and says whether its text may be repeated.
    pub fn to_warning(&self, locate: impl Fn(Range<usize>) -> (Option<Location>, bool)) -> Diagnostic {
        let (location, quotable) = locate(self.span.clone());
        match &self.kind {
            OddityKind::DuplicateKey { key, earlier } => Diagnostic::warning(
                "duplicate-key",
                format!("the key `{key}` is set twice; only the last counts"),
            )
            .label(location, "this one counts")
            .label(locate(earlier.clone()).0, "this one is lost"),
            OddityKind::IgnoredText => {
                Diagnostic::warning("ignored-text", "the rest of this document is dropped")
                    .label(location, "the document has ended before this")
                    .help("indent it like the start of the document, or put `---` before it")
            }
            OddityKind::LostDigits { read_as } => {
                let number = if quotable { format!("the number {read_as}") } else { "a number".to_owned() };
                Diagnostic::warning(
                    "lost-digits",
                    format!("this value is read as {number}, and loses digits"),
                )
                .at(location)
                .help("quote it if it is a version or an ID")
            }
        }
    }
}

pub(super) fn decode(tree: &Tree<'_>) -> Result<(Value, Vec<Oddity>), Error> {
    let mut decoder = Decoder { tree, entries: Vec::with_capacity(32), oddities: Vec::new() };
    let value = decoder.value(tree.root(), "")?;
    if let Some(start) = tree.ignored_from() {
        decoder.oddities.push(Oddity { kind: OddityKind::IgnoredText, span: start..start + 1 });
    }
    Ok((value, decoder.oddities))
}

struct Decoder<'t, 'a> {
    tree: &'t Tree<'a>,
    /// The entries so far of every map that is still open.
    entries: Vec<(Str, Value)>,
    oddities: Vec<Oddity>,
}

impl<'t, 'a> Decoder<'t, 'a> {
    fn value(&mut self, node: &'t Node<'a>, key: &str) -> Result<Value, Error> {
        let node = self.tree.resolve(node);
        match &node.kind {
            Kind::Scalar(..) => self.scalar(node, key),
            Kind::Sequence => {
                let mut items = List::with_capacity(self.tree.items(node).len());
                for item in self.tree.items(node) {
                    items.push(self.value(item, key)?);
                }
                Ok(Value::List(items))
            }
            Kind::Mapping | Kind::Alias => self.map(node).map(Value::Map),
        }
    }

    fn map(&mut self, node: &'t Node<'a>) -> Result<Map, Error> {
        let first = self.entries.len();
        self.push_entries(node)?;
        let written = self.entries.len() - first;
        let map: Map = self.entries.drain(first..).collect();
        if map.len() < written {
            self.report_duplicate_keys(node)?;
        }
        Ok(map)
    }

    /// Later entries win, and that goes for merged ones too: `<<` overrides the keys before it.
    fn push_entries(&mut self, node: &'t Node<'a>) -> Result<(), Error> {
        for (key, value) in self.tree.entries(node) {
            if key.is_merge_key() {
                for source in self.tree.merge_sources(value)?.into_iter().rev() {
                    self.push_entries(source)?;
                }
            } else {
                let key = key_text(self.tree, key)?;
                let value = self.value(value, &key)?;
                self.entries.push((key, value));
            }
        }
        Ok(())
    }

    fn report_duplicate_keys(&mut self, node: &'t Node<'a>) -> Result<(), Error> {
        let mut seen = BTreeMap::new();
        for (written, _) in self.tree.entries(node).filter(|(key, _)| !key.is_merge_key()) {
            let key = key_text(self.tree, written)?;
            if let Some(earlier) = seen.insert(key.clone(), written.span()) {
                self.report(OddityKind::DuplicateKey { key, earlier }, written);
            }
        }
        Ok(())
    }

    fn scalar(&mut self, node: &Node<'_>, key: &str) -> Result<Value, Error> {
        let (value, oddity) = read_scalar(node, key)?;
        if let Some(kind) = oddity {
            self.report(kind, node);
        }
        Ok(value)
    }

    fn report(&mut self, kind: OddityKind, node: &Node<'_>) {
        let oddity = Oddity { kind, span: node.span() };
        // An anchored node is decoded again for each alias.
        if self.oddities.len() < MAX_ODDITIES && !self.oddities.contains(&oddity) {
            self.oddities.push(oddity);
        }
    }
}

/// The value of a scalar in the field `key`, and what is odd about it.
#[inline]
pub fn read_scalar(node: &Node<'_>, key: &str) -> Result<(Value, Option<OddityKind>), Error> {
    let text = if let Kind::Scalar(text, _) = &node.kind { text.as_ref() } else { "" };
    let number = match typed(node)? {
        Scalar::Text | Scalar::Timestamp(_) => return Ok((text.into(), None)),
        Scalar::Null => return Ok((Value::Null, None)),
        Scalar::Bool(value) => return Ok((value.into(), None)),
        Scalar::Binary(bytes) => return Ok((lossy(&bytes).as_ref().into(), None)),
        Scalar::Int(value) => value as f64,
        Scalar::Float(value) if value.is_finite() => value,
        Scalar::Float(_) => return Err(ErrorKind::NotFinite.at(node.span().start)),
    };
    let is_odd = node.tag == Tag::None && loses_digits(text, number, key);
    // Kubernetes reads `-0.0` back from JSON as the integer 0.
    Ok((Value::number(number + 0.0), is_odd.then(|| OddityKind::LostDigits { read_as: format_json(number) })))
}

/// The value of an unquoted scalar, unless it is an error or an oddity.
pub(super) fn unremarkable_scalar(text: &str, key: &str) -> Option<Value> {
    let number = match scalar::resolve_plain(text, Dialect::Kubernetes) {
        Scalar::Null => return Some(Value::Null),
        Scalar::Bool(value) => return Some(value.into()),
        Scalar::Int(value) => value as f64,
        Scalar::Float(value) => value,
        _ => return Some(text.into()),
    };
    (number.is_finite() && !loses_digits(text, number, key)).then(|| Value::number(number + 0.0))
}

#[inline]
fn typed(node: &Node<'_>) -> Result<Scalar, Error> {
    let Kind::Scalar(text, style) = &node.kind else {
        return Err(ErrorKind::InvalidKey.at(node.span().start));
    };
    scalar::resolve(text, *style, node.tag, Dialect::Kubernetes)
        .ok_or_else(|| ErrorKind::TagMismatch.at(node.span().start))
}

/// A key as JSON has it: `on` becomes `"true"` and `0x10` becomes `"16"`.
pub fn key_text(tree: &Tree<'_>, key: &Node<'_>) -> Result<Str, Error> {
    let node = tree.resolve(key);
    Ok(match (typed(node)?, &node.kind) {
        (Scalar::Text | Scalar::Timestamp(_), Kind::Scalar(text, _)) => text.as_ref().into(),
        (Scalar::Bool(value), _) => value.to_string().into(),
        (Scalar::Int(value), _) if i64::try_from(value).is_ok() => value.to_string().into(),
        (Scalar::Binary(bytes), _) => lossy(&bytes).as_ref().into(),
        (Scalar::Float(value), _) => match value as f32 {
            f32::INFINITY => ".inf".into(),
            f32::NEG_INFINITY => "-.inf".into(),
            value if value.is_nan() => ".nan".into(),
            value => format_general(value).into(),
        },
        _ => return Err(ErrorKind::InvalidKey.at(key.span().start)),
    })
}

/// Whether text that became `number` was more likely a version, an account ID or a hash.
fn loses_digits(text: &str, number: f64, key: &str) -> bool {
    const EXACT_DIGITS: usize = 15;
    let digits = text.trim_start_matches(['+', '-']);
    match digits.as_bytes() {
        // Octal is how file modes are meant to be written.
        [b'0', b'0'..=b'9', ..] => !key.ends_with("Mode") && key != "mode",
        [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', ..] => false,
        // Go prints large floats as `1e+06`; an exponent with no sign is a hash such as `1234e56`.
        _ if digits.contains(['e', 'E']) => !digits.contains(['+', '-', '.']) && digits.len() > 4,
        _ if digits.contains('.') && digits.ends_with('0') => true,
        _ => digits.len() > EXACT_DIGITS && !digits.contains('_') && format_json(number.abs()) != digits,
    }
}
