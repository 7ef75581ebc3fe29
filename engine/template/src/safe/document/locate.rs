//! Finds where a field was written, through merges, omitted items and keys that values made.

use std::ops::Range;

use tenon_value::yaml::syntax::{Kind, Node, Style};
use tenon_value::{Path, Segment};

use super::substitute::Substitution;
use crate::safe::output::{Form, Slot};

impl<'t, 'a> Substitution<'t, 'a> {
    /// The bytes to show for a path: a short value itself, or else its key; failing that, its nearest parent's.
    pub fn find(&self, path: &Path, wants_key: bool) -> Range<usize> {
        let (mut key, mut node, mut is_found) = (None, self.tree.root(), true);
        for segment in path.segments() {
            let next = match (segment, &node.kind) {
                (Segment::Field(name), Kind::Mapping) => self.entry(node, name),
                (Segment::Index(index), Kind::Sequence) => self
                    .tree
                    .items(node)
                    .filter(|item| !self.is_omitted(item))
                    .nth(*index)
                    .map(|item| (None, item)),
                _ => None,
            };
            let Some(next) = next else {
                is_found = false;
                break;
            };
            (key, node) = (next.0, self.tree.resolve(next.1));
        }
        let is_short =
            matches!(node.kind, Kind::Scalar(_, style) if style != Style::Block && !node.span().is_empty());
        key.filter(|_| !is_short || (wants_key && is_found)).unwrap_or(node).span()
    }

    /// A field's key and value; for one of a printed map that was merged in, only the placeholder.
    fn entry(&self, map: &'t Node<'a>, name: &str) -> Option<(Option<&'t Node<'a>>, &'t Node<'a>)> {
        let entries =
            |merges: bool| self.tree.entries(map).filter(move |(key, _)| key.is_merge_key() == merges);
        let written = entries(false)
            .find(|(key, value)| !self.is_omitted(value) && self.key(key).is_ok_and(|key| key == name));
        written
            .map(|(key, value)| (Some(key), value))
            .or_else(|| entries(true).find_map(|(_, source)| self.merged_entry(source, name)))
    }

    fn merged_entry(&self, source: &'t Node<'a>, name: &str) -> Option<(Option<&'t Node<'a>>, &'t Node<'a>)> {
        let source = self.tree.resolve(source);
        match &source.kind {
            Kind::Sequence => self.tree.items(source).find_map(|item| self.merged_entry(item, name)),
            Kind::Scalar(..) => {
                let value = &self.only_slot(source)?.value;
                let mut maps = std::iter::once(value).chain(value.items());
                maps.any(|map| map.get(name).is_some()).then_some((None, source))
            }
            Kind::Mapping | Kind::Alias => self.entry(source, name),
        }
    }

    fn is_omitted(&self, node: &'t Node<'a>) -> bool {
        self.only_slot(self.tree.resolve(node))
            .is_some_and(|slot| matches!(slot.form, Form::Omit | Form::Nothing))
    }

    fn only_slot(&self, node: &Node<'a>) -> Option<&'t Slot> {
        let Kind::Scalar(text, style) = &node.kind else { return None };
        self.slots_of(node, text, *style).ok()?.first()
    }
}
