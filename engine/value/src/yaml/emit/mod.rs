//! Writes block YAML as go-yaml does, without ever folding a line.

mod key_order;
mod text;

use std::borrow::Cow;
use std::convert::Infallible;

pub use key_order::{compare_keys, sort};
pub(super) use text::ESCAPES;
use text::Text;

use super::scalar::Dialect;
use crate::Value;
use crate::go::number::format_json;

/// One level of a tree, as the writer needs to see it.
pub enum Shape<'a, T> {
    /// A number, boolean, null or time, written as it is.
    Bare(Cow<'a, str>),
    /// A string, quoted as needed. Bytes that are not UTF-8 are written as `!!binary`.
    Text(Cow<'a, [u8]>),
    /// A list.
    List(Vec<T>),
    /// A map, in the order to write.
    Map(Vec<(T, T)>),
}

/// A tree that can be written as YAML.
pub trait Emit: Sized {
    /// Why a tree may refuse to go on.
    type Error;

    /// This node, which lies `depth` levels down and comes after `written` bytes of output.
    fn shape(&self, depth: usize, written: usize) -> Result<Shape<'_, Self>, Self::Error>;
}

/// Writes a value as `kubectl` would.
pub fn to_string(value: &Value) -> String {
    write(&Part::Value(value), Dialect::Kubernetes).unwrap_or_else(|never| match never {})
}

/// Writes a tree in the layout of a dialect: [`Dialect::V3`] indents by four, and indents lists.
pub fn write<T: Emit>(root: &T, dialect: Dialect) -> Result<String, T::Error> {
    let mut writer = Writer { out: String::new(), dialect, depth: 0 };
    writer.node(root, Place::Root)?;
    writer.end_line();
    Ok(writer.out)
}

/// What precedes a node on its line, and the column of the collection that this belongs to.
#[derive(Clone, Copy)]
enum Place {
    Root,
    /// After `-`.
    Item(usize),
    /// After `key:`.
    Value(usize),
    /// After the `?` or `:` of a key that does not fit on a line.
    Explicit(usize),
}

struct Writer {
    out: String,
    dialect: Dialect,
    depth: usize,
}

impl Writer {
    fn node<T: Emit>(&mut self, node: &T, place: Place) -> Result<(), T::Error> {
        let shape = node.shape(self.depth, self.out.len())?;
        let indent = self.indent_at(place, matches!(shape, Shape::List(_)));
        self.depth += 1;
        match shape {
            Shape::Bare(text) => self.word(&text),
            Shape::Text(bytes) => {
                self.text(&Text::new(&bytes, self.dialect), indent.max(self.root_indent(place)))
            }
            Shape::List(items) if items.is_empty() => self.word("[]"),
            Shape::Map(entries) if entries.is_empty() => self.word("{}"),
            Shape::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.start_entry(indent, index, place);
                    self.out.push('-');
                    self.node(item, Place::Item(indent))?;
                }
            }
            Shape::Map(entries) => {
                for (index, (key, value)) in entries.iter().enumerate() {
                    self.start_entry(indent, index, place);
                    let place = self.key(key, indent)?;
                    self.node(value, place)?;
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Writes a key and its `:`, and returns the place of its value.
    fn key<T: Emit>(&mut self, key: &T, indent: usize) -> Result<Place, T::Error> {
        match key.shape(self.depth, self.out.len())? {
            Shape::Bare(text) => self.out.push_str(&text),
            Shape::Text(ref bytes)
                if let text = Text::new(bytes, self.dialect)
                    && text.fits_a_key() =>
            {
                text.write(&mut self.out, indent, self.dialect.step());
            }
            _ => {
                self.out.push('?');
                self.node(key, Place::Explicit(indent))?;
                self.new_line(indent);
                self.out.push(':');
                return Ok(Place::Explicit(indent));
            }
        }
        self.out.push(':');
        Ok(Place::Value(indent))
    }

    fn indent_at(&self, place: Place, is_list: bool) -> usize {
        let step = self.dialect.step();
        match place {
            Place::Root => 0,
            Place::Item(parent) => parent + 2,
            Place::Value(parent) if is_list && self.dialect == Dialect::Kubernetes => parent,
            Place::Value(parent) | Place::Explicit(parent) => (parent / step + 1) * step,
        }
    }

    /// A block scalar is indented even at the root.
    fn root_indent(&self, place: Place) -> usize {
        if matches!(place, Place::Root) { self.dialect.step() } else { 0 }
    }

    /// The first entry of a collection shares the line of a `-`, `?` or `:` before it.
    fn start_entry(&mut self, indent: usize, index: usize, place: Place) {
        match place {
            Place::Item(parent) | Place::Explicit(parent) if index == 0 => {
                pad(&mut self.out, indent - parent - 1)
            }
            _ => self.new_line(indent),
        }
    }

    fn text(&mut self, text: &Text<'_>, indent: usize) {
        self.word("");
        text.write(&mut self.out, indent, self.dialect.step());
    }

    fn word(&mut self, word: &str) {
        if !self.out.is_empty() {
            self.out.push(' ');
        }
        self.out.push_str(word);
    }

    fn new_line(&mut self, indent: usize) {
        self.end_line();
        pad(&mut self.out, indent);
    }

    fn end_line(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with(text::is_break) {
            self.out.push('\n');
        }
    }
}

fn pad(out: &mut String, spaces: usize) {
    out.extend(std::iter::repeat_n(' ', spaces));
}

impl Dialect {
    fn step(self) -> usize {
        match self {
            Self::Kubernetes => 2,
            Self::V3 => 4,
        }
    }
}

enum Part<'v> {
    Key(&'v str),
    Value(&'v Value),
}

impl Emit for Part<'_> {
    type Error = Infallible;

    fn shape(&self, _depth: usize, _written: usize) -> Result<Shape<'_, Self>, Infallible> {
        Ok(match *self {
            Part::Key(text) => Shape::Text(text.as_bytes().into()),
            Part::Value(Value::String(text)) => Shape::Text(text.as_bytes().into()),
            Part::Value(Value::Bool(value)) => Shape::Bare(if *value { "true" } else { "false" }.into()),
            Part::Value(Value::Int(value)) => Shape::Bare(value.to_string().into()),
            Part::Value(Value::Float(value)) if value.is_finite() => Shape::Bare(float(*value).into()),
            Part::Value(Value::Null | Value::Float(_)) => Shape::Bare("null".into()),
            Part::Value(Value::List(items)) => Shape::List(items.iter().map(Part::Value).collect()),
            Part::Value(Value::Map(map)) => {
                let mut entries: Vec<_> = map.iter().collect();
                sort(&mut entries, |(a, _), (b, _)| compare_keys(a, b));
                Shape::Map(
                    entries.into_iter().map(|(key, value)| (Part::Key(key), Part::Value(value))).collect(),
                )
            }
        })
    }
}

/// Strict YAML 1.1 readers take `1e-7` for a string, so an exponent always follows a point.
fn float(value: f64) -> String {
    let text = format_json(value);
    if text.contains('.') { text } else { text.replace('e', ".0e") }
}
