//! The maps whose keys a `Template` step spells out, so that any other key is a fault.

use tenon_value::{Str, Value, map};

use super::lookup::{Lookup, Miss};
use super::places::CONSTANT;
use super::{Atom, Shape, Values};
use crate::analysis::schema;
use crate::analysis::types::Types;

/// What such a map holds.
#[derive(Clone, PartialEq)]
pub enum Declared {
    /// The top-level names.
    Names,
    Lookups,
    /// The part of the step's `values` at this path.
    Values(Str),
    /// The macros and variables of an imported file.
    Exports,
}

pub struct DeclaredKeys {
    pub of: Declared,
    pub names: Vec<Str>,
}

impl Values<'_> {
    pub fn declared(&mut self, of: Declared, entries: impl IntoIterator<Item = (Str, Shape)>) -> Shape {
        let id = self.new_dict();
        self.dicts[id].entries.extend(entries);
        self.budget.spend(self.dicts[id].entries.len());
        self.dicts[id].declares = Some(of);
        Atom::Dict(id).into()
    }

    /// Data that the author wrote. It decides no condition, since it is there to be changed.
    pub fn data(&mut self, value: &Value, path: &str) -> Shape {
        match value {
            _ if !self.budget.spend(1 + path.len() / 16) => Shape::unknown(),
            Value::Map(entries) => {
                let entry =
                    |(key, value): (&Str, _)| (key.clone(), self.data(value, &schema::join(path, key)));
                let entries: Vec<_> = entries.iter().map(entry).collect();
                self.declared(Declared::Values(path.into()), entries)
            }
            Value::List(items) => {
                let items = items.iter().map(|item| self.data(item, &format!("{path}[]"))).collect();
                self.list(items)
            }
            Value::String(text) => {
                let schema = map! { "type" => "string", CONSTANT => text.clone() };
                Atom::Place(self.root_at("the step", path, schema.into())).into()
            }
            Value::Null => Shape::unknown(),
            scalar => Atom::Of(Types::of_value(scalar)).into(),
        }
    }

    /// Whether a value is an imported file.
    pub fn is_module(&self, value: &Shape) -> bool {
        matches!(value.only(), Some(&Atom::Dict(id)) if self.dicts[id].declares == Some(Declared::Exports))
    }

    /// The keys of a map that the step declares.
    pub fn declared_keys(&self, map: &Shape) -> Option<DeclaredKeys> {
        let &Atom::Dict(id) = map.only()? else { return None };
        let dict = &self.dicts[id];
        self.budget.spend(dict.entries.len());
        Some(DeclaredKeys { of: dict.declares.clone()?, names: dict.entries.keys().cloned().collect() })
    }

    /// The key that a lookup missed in such a map, and those that it has.
    pub fn missing_key(&self, lookup: &Lookup) -> Option<(DeclaredKeys, Str)> {
        lookup.misses.iter().find_map(|miss| match miss {
            Miss::Key(id, name) => Some((self.declared_keys(&Atom::Dict(*id).into())?, name.clone())),
            _ => None,
        })
    }
}
