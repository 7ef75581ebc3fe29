//! What the values of a template may be: parts of the request, and the maps and lists that it makes.
//!
//! Maps are shared and mutable, so a write only ever adds to what a map may hold.

mod declared;
mod lookup;
mod places;
mod request;
mod shape;
mod typing;

use std::collections::{BTreeMap, BTreeSet};

use tenon_value::Str;

pub use declared::{Declared, DeclaredKeys};
pub use shape::{Atom, Margin, Shape};

use super::budget::Budget;
use super::text::Text;
use super::{Pattern, Setting};
use crate::Span;
use places::Place;

/// What a template has put into a map.
#[derive(Clone, Default)]
struct Dict {
    entries: BTreeMap<Str, Shape>,
    /// The keys that are computed, and their values.
    other_keys: Shape,
    other_values: Shape,
    /// The maps that were merged into it.
    merged: Shape,
    declares: Option<Declared>,
    is_tuple: bool,
}

/// The dict that takes what is written into maps of which nothing is known, since they may be any map.
const ANY_MAP: usize = 0;

pub struct Values<'a> {
    setting: Setting<'a>,
    budget: &'a Budget,
    places: Vec<Place>,
    dicts: Vec<Dict>,
    /// The items of each list.
    lists: Vec<Shape>,
    /// The dicts that writes have changed, in order.
    changed: Vec<usize>,
    /// The places whose type the template asks for, and so does not take for granted.
    probed: BTreeSet<usize>,
    /// The places that are compared with a constant, in the conditions around the current action.
    pub compared: Vec<Shape>,
    /// Whether the template has asked for the type of any value.
    pub asks_for_types: bool,
    /// The keys of connection details that were read.
    pub connection_keys: BTreeSet<Str>,
}

/// A moment, to tell later whether any map of that time has changed.
#[derive(Clone, Copy)]
pub struct Moment {
    dicts: usize,
    changes: usize,
}

impl<'a> Values<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self {
            setting,
            budget: setting.budget,
            places: Vec::new(),
            dicts: vec![Dict::default()],
            lists: Vec::new(),
            changed: Vec::new(),
            probed: BTreeSet::new(),
            compared: Vec::new(),
            asks_for_types: false,
            connection_keys: BTreeSet::new(),
        }
    }

    pub fn list(&mut self, items: Shape) -> Shape {
        self.lists.push(items);
        Atom::List(self.lists.len() - 1).into()
    }

    pub fn dict(&mut self, entries: impl IntoIterator<Item = (Shape, Shape)>) -> Shape {
        let id = self.new_dict();
        for (key, value) in entries {
            match key.constant() {
                Some(key) => _ = self.dicts[id].entries.insert(key.into(), value),
                None => self.write(id, &key, &value),
            }
        }
        Atom::Dict(id).into()
    }

    fn new_dict(&mut self) -> usize {
        self.budget.spend(4);
        self.dicts.push(Dict::default());
        self.dicts.len() - 1
    }

    pub fn set(&mut self, map: &Shape, key: &Shape, value: &Shape) {
        for atom in map.atoms() {
            match atom {
                Atom::Unknown if key.constant().is_some() => self.write(ANY_MAP, key, value),
                // Whatever field this replaces is no longer what its schema says.
                Atom::Place(_) if key.constant().is_none() => {
                    self.merge(&atom.clone().into(), &Shape::unknown())
                }
                _ => self.writable(atom).into_iter().for_each(|id| self.write(id, key, value)),
            }
        }
    }

    fn write(&mut self, id: usize, key: &Shape, value: &Shape) {
        self.budget.spend(4);
        let dict = &mut self.dicts[id];
        let slot = match key.constant() {
            Some(key) => dict.entries.entry(key.into()).or_insert_with(Shape::absent),
            None => {
                dict.other_keys = dict.other_keys.or(key);
                &mut dict.other_values
            }
        };
        if widen(slot, value) {
            self.changed.push(id);
        }
    }

    pub fn merge(&mut self, into: &Shape, from: &Shape) {
        self.merge_within(into, from, 0);
    }

    /// Maps within maps are merged in place, which those who already hold them will see.
    fn merge_within(&mut self, into: &Shape, from: &Shape, depth: usize) {
        const MAX_DEPTH: usize = 8;
        for atom in into.atoms() {
            let Some(id) = self.writable(atom).filter(|_| self.budget.spend(4)) else { continue };
            if !widen(&mut self.dicts[id].merged, from) {
                continue;
            }
            self.changed.push(id);
            if depth < MAX_DEPTH {
                for (key, inner) in self.dicts[id].entries.clone() {
                    let from = self.look_up(from, &key.as_str().into()).shape;
                    self.merge_within(&inner, &from, depth + 1);
                }
            }
        }
    }

    fn writable(&mut self, atom: &Atom) -> Option<usize> {
        match *atom {
            Atom::Dict(id) => Some(id),
            Atom::Place(id) if self.places[id].written.is_none() => {
                self.places[id].written = Some(self.new_dict());
                // The place is older than its dict.
                self.changed.push(ANY_MAP);
                self.places[id].written
            }
            Atom::Place(id) => self.places[id].written,
            _ => None,
        }
    }

    pub fn now(&self) -> Moment {
        Moment { dicts: self.dicts.len(), changes: self.changed.len() }
    }

    pub fn changed_since(&self, moment: Moment) -> bool {
        self.changed[moment.changes..].iter().any(|&id| id < moment.dicts)
    }

    /// Notes that the template asks for a value's type.
    pub fn probe(&mut self, value: &Shape) {
        let places =
            value.atoms().iter().filter_map(|atom| if let Atom::Place(id) = atom { Some(id) } else { None });
        self.probed.extend(places);
        self.asks_for_types = true;
    }

    /// What a value prints as. Constants other than strings count as written at `span`.
    pub fn text(&mut self, value: &Shape, span: Span) -> Text {
        self.budget.spend(value.atoms().len());
        let (mut known, mut holes) = (Vec::new(), Vec::new());
        for atom in value.atoms() {
            match atom {
                Atom::Text(text) | Atom::Markup(text, _) => known.push(text.clone()),
                Atom::Bool(value) => known.push(Text::literal(&value.to_string(), span)),
                Atom::Integer(value) => known.push(Text::literal(&value.to_string(), span)),
                Atom::Place(id) if let Some(text) = self.places[*id].constant() => {
                    known.push(Text::literal(text, span));
                }
                _ => holes.push(self.free_text(&atom.clone().into())),
            }
        }
        if !holes.is_empty() {
            known.push(Text::hole(holes.into_iter().flatten().next()));
        }
        Text::choice(known)
    }

    /// The names that a value may spell.
    pub fn patterns(&mut self, value: &Shape) -> Vec<Pattern> {
        let text = self.text(value, Span::default());
        self.budget.spend(text.cost());
        text.patterns()
    }

    /// The path of a claim's field whose newlines a value, or an item of it, holds.
    pub fn free_text(&mut self, value: &Shape) -> Option<Str> {
        let lists = value.atoms().iter().filter(|atom| self.is_list(atom)).map(|atom| atom.clone().into());
        let items = self.items(&lists.collect());
        value.atoms().iter().chain(items.atoms()).find_map(|atom| match atom {
            Atom::Text(text) | Atom::Markup(text, _) => text.free_text(),
            Atom::Place(id) if !self.compared.iter().any(|each| each.atoms().contains(atom)) => {
                self.places[*id].free_text()
            }
            _ => None,
        })
    }

    fn is_list(&self, atom: &Atom) -> bool {
        match atom {
            Atom::Place(id) => self.places[*id].is_list(),
            other => matches!(other, Atom::List(_)),
        }
    }
}

/// Says whether that changed anything.
fn widen(shape: &mut Shape, by: &Shape) -> bool {
    let wider = shape.or(by);
    std::mem::replace(shape, wider) != *shape
}
