//! Puts the values into a skeleton.

use std::collections::BTreeSet;

use tenon_value::yaml::syntax::Style;
use tenon_value::{List, Map, Str, Value};

use super::skeleton::{Content, Node};
use super::{invalid, literal_span, trace};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::meter;
use crate::safe::output::{Form, Output, Slot};
use crate::safe::values::weigh;

pub struct Substitution<'a> {
    pub output: &'a Output,
    /// The entries so far of every map that is still open.
    entries: Vec<(Str, Value)>,
    /// About how many bytes the values that went in take. Aliases can put one in many times.
    pub weight: usize,
}

impl<'a> Substitution<'a> {
    pub fn new(output: &'a Output) -> Self {
        Self { output, entries: Vec::new(), weight: 0 }
    }

    /// A node's value, or none if it is `omit`.
    pub fn value(&mut self, node: &Node, depth: usize) -> Result<Option<Value>> {
        let printed = match &node.content {
            Content::Whole(slot) => self.output.slots()[*slot].whole()?,
            Content::Text { .. } => Some(self.key(node)?.into()),
            Content::List(nodes) if node.constant.is_none() => {
                let mut items = List::with_capacity(nodes.len());
                for item in nodes {
                    items.extend(self.value(item, depth + 1)?);
                }
                return Ok(Some(Value::List(items)));
            }
            Content::Map { entries, merged } if node.constant.is_none() => {
                let written = self.map(entries, depth)?;
                return Ok(Some(self.merge(written, entries, merged, depth)?.into()));
            }
            _ => return Ok(node.constant.clone()),
        };
        let weight = printed.as_ref().map_or(Ok(0), |value| weigh(value, depth));
        self.add_weight(weight, node).map(|()| printed)
    }

    /// A scalar as text, which is what a key always is.
    pub fn key(&self, node: &Node) -> Result<Str> {
        let slots = self.output.slots();
        match (&node.content, &node.constant) {
            (Content::Text { parts, first, style }, _) => fill(parts, *style, &slots[*first..]),
            (Content::Whole(slot), _) => match &slots[*slot] {
                Slot { value: Value::String(key), form: Form::Written(_) | Form::Yaml, .. } => {
                    Ok(key.clone())
                }
                _ => fill(&[Str::new(), Str::new()], Style::Plain, &slots[*slot..]),
            },
            (_, Some(Value::String(key))) => Ok(key.clone()),
            _ => Ok(Str::new()),
        }
    }

    fn map(&mut self, entries: &[(Node, Node)], depth: usize) -> Result<Map> {
        let first = self.entries.len();
        self.entries.reserve(entries.len().max(16));
        for (written, value) in entries {
            let key = self.key(written)?;
            if written.constant.is_none() {
                self.add_weight(Ok(key.len()), written)?;
            }
            if let Some(value) = self.value(value, depth + 1)? {
                self.entries.push((key, value));
            }
        }
        let count = self.entries.len() - first;
        let map: Map = self.entries.drain(first..).collect();
        if map.len() < count {
            self.refuse_duplicate_key(entries)?;
        }
        Ok(map)
    }

    fn refuse_duplicate_key(&self, entries: &[(Node, Node)]) -> Result<()> {
        let mut seen = BTreeSet::new();
        for (written, _) in entries.iter().filter(|(_, value)| !self.is_omitted(value)) {
            let key = self.key(written)?;
            if !seen.insert(key.clone()) {
                let is_quotable =
                    literal_span(self.output, &written.span).is_some() && written.constant.is_some();
                let name = if is_quotable { format!("the key `{key}`") } else { "this key".to_owned() };
                return Err(self.error(&format!("{name} is set twice"), written));
            }
        }
        Ok(())
    }

    /// Adds what `<<` names to a map. A written key wins, and then that of the first map named.
    fn merge(
        &mut self,
        written: Map,
        entries: &[(Node, Node)],
        merged: &[Node],
        depth: usize,
    ) -> Result<Map> {
        if merged.is_empty() {
            return Ok(written);
        }
        let mut maps = Vec::new();
        for source in merged {
            let named = match self.value(source, depth)? {
                None => Some(Vec::new()),
                Some(Value::List(items)) => items.iter().map(|item| item.as_map().cloned()).collect(),
                Some(value) => value.as_map().map(|map| vec![map.clone()]),
            };
            let named = named.ok_or_else(|| self.error("`<<` merges a map or a list of maps", source))?;
            meter::work(named.iter().map(Map::len).sum()).map_err(|limit| self.limit(limit, source))?;
            maps.extend(named);
        }
        let mut all: Map =
            maps.iter().rev().flatten().map(|(key, value)| (key.clone(), value.clone())).collect();
        // A key that a value makes may not replace a merged one, as it may not replace a written one.
        for (key, _) in entries.iter().filter(|(key, _)| key.constant.is_none()) {
            if all.contains_key(&self.key(key)?) {
                return Err(self.error("this key is also in a map that `<<` merges", key));
            }
        }
        all.extend(written.iter().map(|(key, value)| (key.clone(), value.clone())));
        Ok(all)
    }

    pub fn is_omitted(&self, node: &Node) -> bool {
        matches!(node.content, Content::Whole(slot) if matches!(self.output.slots()[slot].form, Form::Omit | Form::Nothing))
    }

    fn add_weight(&mut self, bytes: std::result::Result<usize, Limit>, node: &Node) -> Result<()> {
        self.weight += bytes.map_err(|limit| self.limit(limit, node))?;
        meter::allow_text(self.weight).map_err(|limit| self.limit(limit, node))
    }

    fn error(&self, message: &str, node: &Node) -> Box<Error> {
        invalid(message, self.output, node.span.clone())
    }

    fn limit(&self, limit: Limit, node: &Node) -> Box<Error> {
        Error::limit(limit, trace(self.output, node.span.clone()))
    }
}

/// The parts of a scalar's text, with a value between each two.
fn fill(parts: &[Str], style: Style, slots: &[Slot]) -> Result<Str> {
    let slots = &slots[..parts.len() - 1];
    let length = parts.iter().map(Str::len).chain(slots.iter().map(|slot| slot.value.text().len())).sum();
    let mut filled = Str::with_capacity(length);
    for (before, slot) in parts.iter().zip(slots) {
        let indent = match slot.form {
            Form::Indented if style == Style::Plain => slot.whole().map(|_| 0)?,
            // The block's own indentation is gone, so what is left before the first line goes before the others.
            Form::Indented | Form::Json | Form::Written(_) if style == Style::Block => {
                let line = before.rsplit('\n').next().unwrap_or_default();
                (line.len() - line.trim_start_matches(' ').len()).min(slot.indent)
            }
            _ => 0,
        };
        filled.push_str(before);
        slot.write(&mut filled, indent)?;
    }
    filled.push_str(&parts[slots.len()]);
    Ok(filled)
}
