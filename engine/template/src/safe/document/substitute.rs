//! From a syntax tree whose scalars hold placeholders to a value.

use std::collections::BTreeSet;
use std::ops::Range;

use tenon_value::yaml;
use tenon_value::yaml::syntax::{Kind, Node, Style, Tag, Tree};
use tenon_value::{List, Map, Str, Value};

use super::{Oddity, malformed, trace};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limit;
use crate::meter::{self, BYTES_PER_STEP};
use crate::safe::output::{Form, Output, PLACEHOLDER, Slot};
use crate::safe::values::weigh;

pub struct Substitution<'t, 'a> {
    pub output: &'t Output,
    pub tree: &'t Tree<'a>,
    /// Where each placeholder is in the text.
    places: Vec<usize>,
    /// The entries so far of every map that is still open.
    entries: Vec<(Str, Value)>,
    pub oddities: Vec<Oddity>,
    /// About how many bytes the values that went in take. Aliases can put one in many times.
    pub weight: usize,
}

impl<'t, 'a> Substitution<'t, 'a> {
    pub fn new(output: &'t Output, tree: &'t Tree<'a>) -> Self {
        let mut places = Vec::with_capacity(output.slots().len());
        places.extend(output.text().match_indices(PLACEHOLDER).map(|(at, _)| at));
        Self { output, tree, places, entries: Vec::with_capacity(32), oddities: Vec::new(), weight: 0 }
    }

    /// A node's value, or none if it is `omit`. `key` is that of the field that it belongs to.
    pub fn value(&mut self, node: &'t Node<'a>, key: &str, depth: usize) -> Result<Option<Value>> {
        let node = self.tree.resolve(node);
        meter::work(1).map_err(|limit| self.limit(limit, node))?;
        match &node.kind {
            Kind::Scalar(text, style) => self.scalar(node, text, *style, key, depth),
            Kind::Sequence => {
                let mut items = List::with_capacity(self.tree.items(node).len());
                for item in self.tree.items(node) {
                    items.extend(self.value(item, key, depth + 1)?);
                }
                Ok(Some(Value::List(items)))
            }
            Kind::Mapping | Kind::Alias => Ok(Some(self.map(node, depth)?.into())),
        }
    }

    fn scalar(
        &mut self,
        node: &Node<'a>,
        text: &str,
        style: Style,
        key: &str,
        depth: usize,
    ) -> Result<Option<Value>> {
        let slots = self.slots_of(node, text, style)?;
        if slots.is_empty() {
            let (value, oddity) =
                yaml::read_scalar(node, key).map_err(|error| malformed(self.output, &error))?;
            self.weight += text.len();
            self.note_oddity(node, text, &value, oddity);
            return Ok(Some(value));
        }
        let value = match (slots, node.tag) {
            ([only], Tag::None) if style == Style::Plain && text.len() == PLACEHOLDER.len_utf8() => {
                only.whole()?
            }
            (_, Tag::None | Tag::Str | Tag::NonSpecific) => Some(fill(text, style, slots)?.into()),
            _ => {
                return Err(
                    self.error("a printed value keeps its own type, so it takes no tag but `!!str`", node)
                );
            }
        };
        let weight = value.as_ref().map_or(Ok(0), |value| weigh(value, depth));
        self.weight += weight.map_err(|limit| self.limit(limit, node))?;
        meter::allow_text(self.weight).map_err(|limit| self.limit(limit, node))?;
        Ok(value)
    }

    /// The values of a scalar's placeholders.
    pub fn slots_of(&self, node: &Node<'a>, text: &str, style: Style) -> Result<&'t [Slot]> {
        if text.is_ascii() {
            return Ok(&[]);
        }
        let Range { mut start, end } = node.span();
        if style == Style::Block {
            // The header's line may end in a comment.
            let is_break = |c| matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
            start += self.output.text()[start..end].find(is_break).unwrap_or(0);
        }
        let before = |offset: usize| self.places.partition_point(|&place| place < offset);
        let slots = &self.output.slots()[before(start)..before(end)];
        if slots.len() != text.matches(PLACEHOLDER).count() {
            return Err(self.error("U+FDD0 cannot be written as an escape sequence; print it instead", node));
        }
        meter::count(text.len() / BYTES_PER_STEP);
        Ok(slots)
    }

    pub fn key(&self, written: &'t Node<'a>) -> Result<Str> {
        let node = self.tree.resolve(written);
        if let Kind::Scalar(text, style) = &node.kind {
            match self.slots_of(node, text, *style)? {
                [] => {}
                [Slot { value: Value::String(key), form: Form::Written(_) | Form::Yaml, .. }]
                    if *style == Style::Plain && text.len() == PLACEHOLDER.len_utf8() =>
                {
                    return Ok(key.clone());
                }
                slots => return fill(text, *style, slots),
            }
        }
        yaml::key_text(self.tree, written).map_err(|error| malformed(self.output, &error))
    }

    fn map(&mut self, node: &'t Node<'a>, depth: usize) -> Result<Map> {
        let (first, mut merged) = (self.entries.len(), Vec::new());
        for (written, value) in self.tree.entries(node) {
            if written.is_merge_key() {
                merged.extend(self.maps_to_merge(value, depth)?);
                continue;
            }
            let key = self.key(written)?;
            self.weight += key.len();
            meter::allow_text(self.weight).map_err(|limit| self.limit(limit, written))?;
            self.note_boolean_key(written, &key);
            if let Some(value) = self.value(value, &key, depth + 1)? {
                self.entries.push((key, value));
            }
        }
        let count = self.entries.len() - first;
        let map: Map = self.entries.drain(first..).collect();
        if map.len() < count {
            return Err(self.duplicate_key(node));
        }
        if merged.is_empty() {
            return Ok(map);
        }
        self.check_no_value_replaces(node, &merged)?;
        // Of entries with the same key the last is kept: a written one, or else that of the first map named.
        let all = merged.iter().rev().chain([&map]).flatten();
        Ok(all.map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    fn maps_to_merge(&mut self, node: &'t Node<'a>, depth: usize) -> Result<Vec<Map>> {
        let maps = match self.value(node, "", depth)? {
            None => Some(Vec::new()),
            Some(Value::List(items)) => items.iter().map(|item| item.as_map().cloned()).collect(),
            Some(value) => value.as_map().map(|map| vec![map.clone()]),
        };
        maps.ok_or_else(|| self.error("`<<` merges a map or a list of maps", node))
    }

    /// A key that a value makes may not replace a merged one, as it may not replace a written one.
    fn check_no_value_replaces(&self, node: &'t Node<'a>, merged: &[Map]) -> Result<()> {
        for (written, _) in self.tree.entries(node).filter(|(key, _)| self.is_printed(key)) {
            meter::work(merged.len()).map_err(|limit| self.limit(limit, written))?;
            let key = self.key(written)?;
            if merged.iter().any(|map| map.contains_key(&key)) {
                return Err(self.error("this key is also in a map that `<<` merges", written));
            }
        }
        Ok(())
    }

    fn duplicate_key(&mut self, node: &'t Node<'a>) -> Box<Error> {
        let mut seen = BTreeSet::new();
        for (written, _) in self.tree.entries(node).filter(|(key, _)| !key.is_merge_key()) {
            let key = self.key(written).unwrap_or_default();
            if !seen.insert(key.clone()) {
                let is_quotable = !self.is_printed(written) && self.is_literal(written);
                let name = if is_quotable { format!("the key `{key}`") } else { "this key".to_owned() };
                return self.error(&format!("{name} is set twice"), written);
            }
        }
        self.error("a key is set twice", node)
    }

    fn is_printed(&self, node: &'t Node<'a>) -> bool {
        matches!(&self.tree.resolve(node).kind, Kind::Scalar(text, _) if text.contains(PLACEHOLDER))
    }

    pub fn is_literal(&self, node: &Node<'a>) -> bool {
        self.output
            .trace(node.span())
            .is_some_and(|(span, seen)| seen && span.range().len() == node.span().len())
    }

    fn error(&self, message: &str, node: &Node<'a>) -> Box<Error> {
        Error::new(ErrorKind::Yaml, message, trace(self.output, node.span()))
    }

    fn limit(&self, limit: Limit, node: &Node<'a>) -> Box<Error> {
        Error::limit(limit, trace(self.output, node.span()))
    }
}

/// A scalar's text with the values of its placeholders.
fn fill(text: &str, style: Style, slots: &[Slot]) -> Result<Str> {
    let mut parts = text.split(PLACEHOLDER);
    let mut before = parts.next().unwrap_or_default();
    let mut filled = Str::from(before);
    for (slot, after) in slots.iter().zip(parts) {
        let indent = match slot.form {
            Form::Indented if style == Style::Plain => slot.whole().map(|_| 0)?,
            // The block's own indentation is gone, so what is left before the first line goes before the others.
            Form::Indented | Form::Json | Form::Written(_) if style == Style::Block => {
                let line = before.rsplit('\n').next().unwrap_or_default();
                (line.len() - line.trim_start_matches(' ').len()).min(slot.indent)
            }
            _ => 0,
        };
        slot.write(&mut filled, indent)?;
        filled.push_str(after);
        before = after;
    }
    Ok(filled)
}
