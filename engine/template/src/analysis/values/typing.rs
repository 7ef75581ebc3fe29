//! What is known of values where they keep their types and a missing one is an error: in a `Template` step.

use tenon_value::Str;

use super::places::Place;
use super::{Atom, Shape, Values};
use crate::Span;
use crate::analysis::Pattern;
use crate::analysis::text::{Piece, Text};
use crate::analysis::types::Types;

impl Values<'_> {
    /// The types that a value may have when it is printed. A template that asks for types may rule some out.
    pub fn types(&self, value: &Shape) -> Types {
        if self.asks_for_types { Types::ANY } else { self.all_types(value) }
    }

    pub fn all_types(&self, value: &Shape) -> Types {
        let of_atom = |atom: &Atom| match atom {
            Atom::Absent => Types::default(),
            Atom::Bool(_) => Types::BOOLEAN,
            Atom::Integer(_) => Types::NUMBER,
            Atom::Of(types) => *types,
            Atom::Text(text) if let Piece::Json(types) = text.piece() => *types,
            Atom::Text(_) => Types::STRING,
            Atom::Place(id) => Types::of_schema(&self.places[*id].schema),
            Atom::Dict(id) if !self.dicts[*id].is_tuple => Types::MAP,
            Atom::Dict(_) | Atom::List(_) => Types::LIST,
            _ => Types::ANY,
        };
        value.atoms().iter().map(of_atom).fold(Types::default(), |all, each| all | each)
    }

    /// A short list whose items are told apart by their positions.
    pub fn tuple(&mut self, items: impl IntoIterator<Item = Shape>) -> Shape {
        let id = self.new_dict();
        let entries =
            items.into_iter().enumerate().map(|(position, item)| (position.to_string().into(), item));
        self.dicts[id].entries.extend(entries);
        self.dicts[id].is_tuple = true;
        Atom::Dict(id).into()
    }

    /// The item at a position of a tuple, or any item of a list.
    pub fn item_at(&mut self, value: &Shape, position: usize) -> Shape {
        let of_atom = |atom: &Atom| match *atom {
            Atom::Dict(id) if self.dicts[id].is_tuple => {
                self.dicts[id].entries.get(position.to_string().as_str()).cloned().unwrap_or_default()
            }
            _ if self.is_list(atom) => self.items(&atom.clone().into()),
            _ => Shape::unknown(),
        };
        value.atoms().iter().map(of_atom).collect()
    }

    /// The keys of a map as strings, and the positions in a list as numbers.
    pub fn typed_keys(&mut self, value: &Shape, span: Span) -> Shape {
        self.by_type(value, |values, one, types| match types {
            Types::MAP => values.keys(one, span),
            Types::LIST => Atom::Of(Types::NUMBER).into(),
            _ => Shape::unknown(),
        })
    }

    /// What Jinja's `for` goes over: the items of a list, or the keys of a map.
    pub fn iterated(&mut self, value: &Shape, span: Span) -> Shape {
        self.by_type(value, |values, one, types| match types {
            Types::MAP => values.keys(one, span),
            Types::LIST => values.items(one),
            _ => Shape::unknown(),
        })
    }

    fn by_type(&mut self, value: &Shape, each: impl Fn(&mut Self, &Shape, Types) -> Shape) -> Shape {
        let present = value.atoms().iter().filter(|atom| **atom != Atom::Absent);
        let of_one = |one: Shape| {
            let types = self.all_types(&one);
            each(self, &one, types)
        };
        present.map(|atom| Shape::from(atom.clone())).map(of_one).collect()
    }

    /// A string of which only the claim's newlines in `from` are known.
    pub fn string_from(&mut self, from: &Shape) -> Shape {
        Text::hole(self.free_text(from)).into()
    }

    /// The name of the observed resource that a value is certainly part of.
    pub fn observed_resource(&self, value: &Shape) -> Option<Pattern> {
        let names = value.atoms().iter().map(|atom| self.place(atom)?.resource.as_ref());
        names.reduce(|first, other| first.filter(|_| first == other))?.cloned()
    }

    /// The path of a claim's text that a value is, or holds the newlines of.
    pub fn claim_text(&mut self, value: &Shape) -> Option<Str> {
        let whole = value.atoms().iter().find_map(|atom| self.place(atom)?.claim_text());
        whole.or_else(|| self.free_text(value))
    }

    fn place(&self, atom: &Atom) -> Option<&Place> {
        if let Atom::Place(id) = atom { Some(&self.places[*id]) } else { None }
    }
}
