//! From text with placeholders to a [`Skeleton`]. No value is looked at.

use std::ops::Range;

use tenon_value::yaml::syntax::{self, Kind, Style, Tag, Tree};
use tenon_value::yaml::{self, ErrorKind};
use tenon_value::{Str, Value};

use super::containment::Scalar;
use super::oddities::{self, Trap};
use super::skeleton::{Content, Node, Skeleton};
use super::substitute::Substitution;
use super::{invalid, trace};
use crate::error::{Error, Result};
use crate::go::with_stack;
use crate::limits::Limit;
use crate::meter;
use crate::safe::output::{Output, PLACEHOLDER};

pub fn parse(output: &Output) -> Result<Skeleton> {
    with_stack(|| {
        let text = output.text();
        let tree = syntax::parse(text).map_err(|error| malformed(output, &error))?;
        if let Some(start) = tree.ignored_from() {
            return Err(text_after_the_end(output, start));
        }
        let places = text.match_indices(PLACEHOLDER).map(|(at, _)| at).collect();
        let mut builder =
            Builder { output, tree: &tree, places, scalars: Vec::new(), traps: Vec::new(), weight: 0 };
        let root = builder.node(tree.root(), "")?;
        builder.scalars.sort_unstable_by_key(|(bytes, _)| bytes.start);
        Ok(Skeleton {
            text: text.into(),
            root,
            scalars: builder.scalars,
            traps: builder.traps,
            values: tree.size(),
            weight: builder.weight,
        })
    })
}

struct Builder<'t, 'a> {
    output: &'t Output,
    tree: &'t Tree<'a>,
    /// Where each placeholder is in the text.
    places: Vec<usize>,
    scalars: Vec<Scalar>,
    traps: Vec<Trap>,
    weight: usize,
}

impl<'t, 'a> Builder<'t, 'a> {
    /// `key` is that of the field that the node belongs to.
    fn node(&mut self, node: &'t syntax::Node<'a>, key: &str) -> Result<Node> {
        let node = self.tree.resolve(node);
        let content = match &node.kind {
            Kind::Scalar(text, style) => {
                return self.scalar(node, text, *style, || yaml::read_scalar(node, key));
            }
            Kind::Sequence => {
                Content::List(self.tree.items(node).map(|item| self.node(item, key)).collect::<Result<_>>()?)
            }
            Kind::Mapping | Kind::Alias => self.map(node)?,
        };
        let mut built = Node { content, constant: None, span: node.span() };
        if is_constant(&built.content) {
            built.constant = Substitution::new(self.output).value(&built, 0)?;
        }
        Ok(built)
    }

    fn map(&mut self, node: &'t syntax::Node<'a>) -> Result<Content> {
        let (mut entries, mut merged) = (Vec::with_capacity(self.tree.entries(node).len()), Vec::new());
        for (key, value) in self.tree.entries(node) {
            if key.is_merge_key() {
                merged.push(self.node(value, "")?);
            } else {
                let key = self.key(key)?;
                let value = self.node(value, key.constant.as_ref().map_or("", Value::text))?;
                entries.push((key, value));
            }
        }
        // A map is built fastest from keys that are in order. Printed keys go last, to be blamed for a clash.
        entries.sort_by(|(a, _), (b, _)| match (&a.constant, &b.constant) {
            (Some(a), Some(b)) => a.text().cmp(b.text()),
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
        Ok(Content::Map { entries: entries.into(), merged: merged.into() })
    }

    fn key(&mut self, written: &'t syntax::Node<'a>) -> Result<Node> {
        let (tree, node) = (self.tree, self.tree.resolve(written));
        let Kind::Scalar(text, style) = &node.kind else {
            return Err(malformed(self.output, &ErrorKind::InvalidKey.at(written.span().start)));
        };
        self.scalar(node, text, *style, || Ok((yaml::key_text(tree, node)?.into(), None)))
    }

    fn scalar(
        &mut self,
        node: &syntax::Node<'a>,
        text: &str,
        style: Style,
        read: impl FnOnce() -> std::result::Result<(Value, Option<yaml::OddityKind>), yaml::Error>,
    ) -> Result<Node> {
        let span = node.span();
        self.scalars.extend((!span.is_empty()).then(|| (span.clone(), style)));
        self.weight += 1 + text.len();
        meter::allow_text(self.weight)
            .map_err(|limit| Error::limit(limit, trace(self.output, node.span())))?;
        if !text.contains(PLACEHOLDER) {
            let (value, oddity) = read().map_err(|error| malformed(self.output, &error))?;
            oddities::note(&mut self.traps, node, oddity);
            return Ok(Node { content: Content::Literal(style), constant: Some(value), span });
        }
        // A block's header may end in a comment.
        let is_break = |c| matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        let header =
            if style == Style::Block { self.output.text()[node.span()].find(is_break) } else { None };
        let slots = self.placeholders(span.start + header.unwrap_or(0)..span.end);
        let parts: Box<[Str]> = text.split(PLACEHOLDER).map(Str::from).collect();
        let content = match node.tag {
            _ if parts.len() != slots.len() + 1 => {
                return Err(invalid(
                    "U+FDD0 cannot be written as an escape sequence; print it instead",
                    self.output,
                    span,
                ));
            }
            Tag::None if style == Style::Plain && text.len() == PLACEHOLDER.len_utf8() => {
                Content::Whole(slots.start)
            }
            Tag::None | Tag::Str | Tag::NonSpecific => Content::Text { parts, first: slots.start, style },
            _ => {
                return Err(invalid(
                    "a printed value keeps its own type, so it takes no tag but `!!str`",
                    self.output,
                    span,
                ));
            }
        };
        Ok(Node { content, constant: None, span })
    }

    /// The numbers of the placeholders within some bytes.
    fn placeholders(&self, bytes: Range<usize>) -> Range<usize> {
        let before = |offset: usize| self.places.partition_point(|&place| place < offset);
        before(bytes.start)..before(bytes.end)
    }
}

fn is_constant(content: &Content) -> bool {
    let is_known = |node: &Node| node.constant.is_some();
    match content {
        Content::List(items) => items.iter().all(is_known),
        // Merging is work that every call has to count alike.
        Content::Map { entries, merged } => {
            merged.is_empty() && entries.iter().all(|(key, value)| is_known(key) && is_known(value))
        }
        _ => false,
    }
}

fn text_after_the_end(output: &Output, start: usize) -> Box<Error> {
    let mut later_lines = output.text()[..start].lines().skip_while(|line| line.trim().is_empty()).skip(1);
    let (message, help) = if later_lines.any(|line| line.starts_with("---") || line.starts_with("...")) {
        (
            "a template makes one document, and this starts another",
            "make it a resource of its own, or use `forEach`",
        )
    } else {
        ("the document has ended before this", "indent it like the start of the document")
    };
    invalid(message, output, start..output.text().ceil_char_boundary(start + 1)).help(help.to_owned())
}

fn malformed(output: &Output, error: &yaml::Error) -> Box<Error> {
    let text = output.text();
    let at = text.floor_char_boundary(error.offset.min(text.len().saturating_sub(1)));
    let bytes = at..text.ceil_char_boundary(at + 1);
    if error.kind.is_limit() {
        return Error::limit(Limit::Decoded, trace(output, bytes));
    }
    let (before, after) = text.split_at(text[..at].rfind('\n').map_or(0, |found| found + 1));
    let near = [after.lines().next(), before.lines().rfind(|line| !line.trim().is_empty())];
    let word = text[at..].split_whitespace().next().unwrap_or_default();
    let help = match error.kind {
        ErrorKind::InvalidAnchor | ErrorKind::InvalidTag | ErrorKind::InvalidEscape
            if word.contains(PLACEHOLDER) =>
        {
            Some("a value cannot be part of a tag, an anchor, an alias or an escape sequence")
        }
        _ if near.into_iter().flatten().any(|line| line.trim().strip_prefix(PLACEHOLDER) == Some("")) => {
            Some("a printed value is never read as YAML; to add a map's entries here, write `<<:` before it")
        }
        _ => None,
    };
    invalid(&format!("invalid YAML: {error}"), output, bytes).help(help.map(str::to_owned))
}
