//! From a syntax tree whose scalars hold placeholders to a value.

use std::collections::BTreeSet;
use std::ops::Range;

use tenon_value::limits::MAX_DEPTH;
use tenon_value::yaml::syntax::{Kind, Node, Style, Tag, Tree};
use tenon_value::yaml::{self, OddityKind};
use tenon_value::{List, Map, Path, Segment, Str, Value};

use super::{Oddity, malformed, trace};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{Limit, MAX_FINDINGS};
use crate::meter::{self, BYTES_PER_STEP};
use crate::safe::output::{Form, Output, PLACEHOLDER, Slot};
use crate::safe::values::weigh;

pub struct Substitution<'t, 'a> {
    output: &'t Output,
    tree: &'t Tree<'a>,
    /// Where each placeholder is in the text.
    places: Vec<usize>,
    /// The entries so far of every map that is still open.
    entries: Vec<(Str, Value)>,
    oddities: Vec<Oddity>,
    /// About how many bytes the values that went in take. Aliases can put one in many times.
    weight: usize,
}

impl<'t, 'a> Substitution<'t, 'a> {
    pub fn new(output: &'t Output, tree: &'t Tree<'a>) -> Self {
        let mut places = Vec::with_capacity(output.slots().len());
        places.extend(output.text().match_indices(PLACEHOLDER).map(|(at, _)| at));
        Self { output, tree, places, entries: Vec::with_capacity(32), oddities: Vec::new(), weight: 0 }
    }

    pub fn run(mut self) -> Result<(Value, Vec<Oddity>)> {
        let value = self.value(self.tree.root(), "", 0)?;
        Ok((value.unwrap_or_default(), self.oddities))
    }

    /// A node's value, or none if it is `omit`. `key` is that of the field that it belongs to.
    fn value(&mut self, node: &'t Node<'a>, key: &str, depth: usize) -> Result<Option<Value>> {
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
        let weight = value.as_ref().map_or(Ok(0), |value| weigh(value, depth.min(MAX_DEPTH)));
        self.weight += weight.map_err(|limit| self.limit(limit, node))?;
        meter::allow_text(self.weight).map_err(|limit| self.limit(limit, node))?;
        Ok(value)
    }

    /// The values of a scalar's placeholders.
    fn slots_of(&self, node: &Node<'a>, text: &str, style: Style) -> Result<&'t [Slot]> {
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

    fn key(&self, written: &'t Node<'a>) -> Result<Str> {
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

    fn is_literal(&self, node: &Node<'a>) -> bool {
        self.output
            .trace(node.span())
            .is_some_and(|(span, seen)| seen && span.range().len() == node.span().len())
    }

    fn note_boolean_key(&mut self, node: &Node<'a>, key: &str) {
        if let (Kind::Scalar(text, _), "true" | "false") = (&node.kind, key) {
            self.note_oddity(node, text, &Value::Bool(key == "true"), None);
        }
    }

    fn note_oddity(&mut self, node: &Node<'a>, text: &str, value: &Value, kind: Option<OddityKind>) {
        let (code, message, help) = match (value, kind) {
            (_, Some(OddityKind::LostDigits { read_as })) => (
                "lost-digits",
                format!("this value is read as the number {read_as}, and loses digits"),
                "quote it if it is a version or an ID",
            ),
            (Value::Bool(truth), _) if text.len() <= "yes".len() && text.is_ascii() => (
                "yaml-boolean",
                format!("`{text}` is read as the boolean {truth}"),
                "quote it if it is text, or else write `true` or `false`",
            ),
            _ => return,
        };
        let oddity =
            Oddity { code, message, help: Some(help.to_owned()), span: trace(self.output, node.span()) };
        if self.is_literal(node)
            && self.oddities.len() < MAX_FINDINGS / 10
            && !self.oddities.contains(&oddity)
        {
            self.oddities.push(oddity);
        }
    }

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
