//! Finds where a field was written, through merges, omitted items and keys that values made.

use std::ops::Range;

use tenon_value::yaml::syntax::Style;
use tenon_value::{Path, Segment};

use super::skeleton::{Content, Node};
use super::substitute::Substitution;

/// A field's key, if it has one of its own in the text, and its value.
type Field<'a> = (Option<&'a Node>, &'a Node);

impl Substitution<'_> {
    /// The bytes to show for a path: a short value itself, or else its key; failing that, its nearest parent's.
    pub fn find(&self, root: &Node, path: &Path, mut wants_key: bool) -> Range<usize> {
        let (mut key, mut node) = (None, root);
        for segment in path.segments() {
            let next = match (segment, &node.content) {
                (Segment::Field(name), Content::Map { .. }) => self.field(node, name),
                (Segment::Index(index), Content::List(items)) => {
                    items.iter().filter(|item| !self.is_omitted(item)).nth(*index).map(|item| (None, item))
                }
                _ => None,
            };
            let Some(next) = next else {
                wants_key = false;
                break;
            };
            (key, node) = next;
        }
        let is_short = match node.content {
            Content::Whole(_) => true,
            Content::Literal(style) | Content::Text { style, .. } => {
                style != Style::Block && !node.span.is_empty()
            }
            Content::List(_) | Content::Map { .. } => false,
        };
        key.filter(|_| wants_key || !is_short).unwrap_or(node).span.clone()
    }

    /// A field of a map, or of what `<<` names.
    fn field<'n>(&self, node: &'n Node, name: &str) -> Option<Field<'n>> {
        match &node.content {
            Content::Map { entries, merged } => entries
                .iter()
                .find(|(key, value)| !self.is_omitted(value) && self.key(key).is_ok_and(|key| key == name))
                .map(|(key, value)| (Some(key), value))
                .or_else(|| merged.iter().find_map(|source| self.field(source, name))),
            Content::List(sources) => sources.iter().find_map(|source| self.field(source, name)),
            Content::Whole(slot) => {
                let value = &self.output.slots()[*slot].value;
                std::iter::once(value)
                    .chain(value.items())
                    .any(|map| map.get(name).is_some())
                    .then_some((None, node))
            }
            Content::Literal(_) | Content::Text { .. } => None,
        }
    }
}
