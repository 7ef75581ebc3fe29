//! Finds where the parts of a document were written.

use std::ops::Range;

use super::decode::key_text;
use super::syntax::{self, Kind, Node, Style, Tree};
use crate::{Path, Segment};

/// The positions of a document's parts.
#[derive(Debug)]
pub struct Outline<'a> {
    text: &'a str,
    tree: Tree<'a>,
}

/// The outline of a document, if it is well formed.
pub fn outline(text: &str) -> Option<Outline<'_>> {
    syntax::parse(text).ok().map(|tree| Outline { text, tree })
}

impl<'a> Outline<'a> {
    /// The place to show for a path: a short value itself, or else its key. At most one line.
    ///
    /// Where the path does not exist, its nearest parent is shown.
    pub fn span_of(&self, path: &Path) -> Range<usize> {
        let (key, node, _) = self.find(path);
        let is_short =
            matches!(node.kind, Kind::Scalar(_, style) if style != Style::Block && !node.span().is_empty());
        self.first_line(key.filter(|_| !is_short).unwrap_or(node))
    }

    /// Like [`Self::span_of`], but always the key, for when the name is at fault.
    pub fn span_of_key(&self, path: &Path) -> Range<usize> {
        let (key, node, _) = self.find(path);
        self.first_line(key.unwrap_or(node))
    }

    /// All the bytes of the value at a path, if there is one.
    pub fn extent_of(&self, path: &Path) -> Option<Range<usize>> {
        let (_, node, is_found) = self.find(path);
        is_found.then(|| node.span())
    }

    /// All the bytes of each item of the list at a path.
    pub fn extents_of_items(&self, path: &Path) -> Vec<Range<usize>> {
        match self.find(path) {
            (_, node, true) if matches!(node.kind, Kind::Sequence) => {
                self.tree.items(node).map(Node::span).collect()
            }
            _ => Vec::new(),
        }
    }

    fn first_line(&self, node: &Node<'a>) -> Range<usize> {
        let span = node.span();
        span.start..span.start + self.text[span].lines().next().unwrap_or_default().len()
    }

    /// Where the bytes `span` of the string at `path` were written.
    pub fn span_in_string(&self, path: &Path, span: Range<usize>) -> Range<usize> {
        let (_, node, true) = self.find(path) else { return self.span_of(path) };
        let Kind::Scalar(value, style) = &node.kind else { return self.span_of(path) };
        // Folding and indentation only ever change white space, so the nth visible character of the value
        // is the nth visible character that was written.
        let visible_before = |end: usize| {
            value[..value.floor_char_boundary(end)].chars().filter(|c| !c.is_whitespace()).count()
        };
        let (skipped, covered) = (visible_before(span.start), visible_before(span.end));
        let mut written = self.visible_characters(node.span(), *style).skip(skipped);
        let first = written.next().unwrap_or(node.span().end..node.span().end);
        let last = written.take(covered.saturating_sub(skipped + 1)).last();
        first.start..last.unwrap_or(first).end
    }

    /// The spans of all scalars, keys included, in order.
    pub fn scalars(&self) -> impl Iterator<Item = Range<usize>> {
        self.tree.nodes().iter().filter(|node| matches!(node.kind, Kind::Scalar(..))).map(Node::span)
    }

    /// The deepest node on a path, its key, and whether that is the end of the path.
    fn find(&self, path: &Path) -> (Option<&Node<'a>>, &Node<'a>, bool) {
        let (mut key, mut node) = (None, self.tree.root());
        for segment in path.segments() {
            let next = match (segment, &node.kind) {
                (Segment::Field(name), Kind::Mapping) => {
                    self.entry(node, name).map(|(key, value)| (Some(key), value))
                }
                (Segment::Index(index), Kind::Sequence) => {
                    self.tree.items(node).nth(*index).map(|item| (None, item))
                }
                _ => None,
            };
            let Some(next) = next else { return (key, node, false) };
            (key, node) = (next.0, self.tree.resolve(next.1));
        }
        (key, node, true)
    }

    fn entry<'t>(&'t self, mapping: &'t Node<'a>, name: &str) -> Option<(&'t Node<'a>, &'t Node<'a>)> {
        let matches = self.tree.entries(mapping).filter_map(|(key, value)| {
            if key.is_merge_key() {
                return self
                    .tree
                    .merge_sources(value)
                    .ok()?
                    .into_iter()
                    .find_map(|source| self.entry(source, name));
            }
            (key_text(&self.tree, key).ok()? == name).then_some((key, value))
        });
        matches.last()
    }

    /// Where each character of a scalar that is not white space was written.
    fn visible_characters(&self, span: Range<usize>, style: Style) -> impl Iterator<Item = Range<usize>> {
        let written = &self.text[span.clone()];
        let mut at = span.start
            + match style {
                Style::Plain => 0,
                Style::SingleQuoted | Style::DoubleQuoted => 1,
                Style::Block => written.find('\n').unwrap_or(written.len()),
            };
        std::iter::from_fn(move || {
            loop {
                let mut rest = self.text.get(at..span.end)?.chars();
                let (length, visible) = match (rest.next()?, style) {
                    ('\'', Style::SingleQuoted) => (2, true),
                    ('\\', Style::DoubleQuoted) => escape_length(rest.as_str())?,
                    (c, _) => (c.len_utf8(), !c.is_whitespace()),
                };
                at += length;
                if visible {
                    return Some(at - length..at);
                }
            }
        })
    }
}

/// The length of the escape whose backslash came just before `rest`, and whether it is visible.
fn escape_length(rest: &str) -> Option<(usize, bool)> {
    let letter = rest.chars().next()?;
    let digits = match letter {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return Some((1 + letter.len_utf8(), !letter.is_whitespace() && !"ntrvfN_LP".contains(letter))),
    };
    let character = char::from_u32(u32::from_str_radix(rest.get(1..=digits)?, 16).ok()?)?;
    Some((2 + digits, !character.is_whitespace()))
}
