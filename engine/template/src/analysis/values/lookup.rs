//! Reading a field, a key or an item of a value.

use tenon_value::{Str, Value};

use super::places::{ENTRY, ITEM};
use super::request::{CONNECTION, NAMES};
use super::{ANY_MAP, Atom, Shape, Values};
use crate::Span;
use crate::analysis::finding::did_you_mean;
use crate::analysis::schema::{self, Member};
use crate::analysis::text::Text;
use crate::analysis::{Finding, Pattern};

/// How far merged maps are followed, since they may hold each other.
const MAX_MERGE_DEPTH: usize = 6;

/// What reading a key gave, from all that the value and the key may be.
#[derive(Default)]
pub struct Lookup {
    pub shape: Shape,
    /// Whether any of them may have the key.
    pub found: bool,
    pub(super) misses: Vec<Miss>,
}

pub(super) enum Miss {
    Field(usize, Str),
    /// A field that may be there, but is very like the declared one that comes last.
    Misspelt(usize, Str, Str),
    Resource(Pattern),
    /// A key of a dict whose keys are declared.
    Key(usize, Str),
}

impl Lookup {
    pub(super) fn find(&mut self, shape: &Shape) {
        self.found |= shape.atoms().iter().any(|atom| *atom != Atom::Absent);
        self.shape = self.shape.or(shape);
    }

    /// Whether a schema rules the key out, and nothing else may have it.
    pub fn is_fault(&self) -> bool {
        !self.found && !self.misses.is_empty()
    }
}

impl Values<'_> {
    pub fn look_up(&mut self, value: &Shape, key: &Pattern) -> Lookup {
        self.look_up_any(value, std::slice::from_ref(key))
    }

    pub fn look_up_any(&mut self, value: &Shape, keys: &[Pattern]) -> Lookup {
        let mut lookup = Lookup::default();
        for key in keys {
            self.look_into(value, key, 0, &mut lookup);
            if let Some(written) = key.exact().and_then(|key| self.dicts[ANY_MAP].entries.get(key)) {
                lookup.find(written);
            }
        }
        lookup
    }

    /// Whether a map has a key, if the template made the map and that is certain.
    pub fn has_key(&mut self, map: &Shape, key: &Shape) -> Option<bool> {
        let (&Atom::Dict(id), key) = (map.only()?, key.constant()?) else { return None };
        let dict = &self.dicts[id];
        match dict.entries.get(key) {
            Some(value) => (!value.atoms().contains(&Atom::Absent)).then_some(true),
            None if dict.other_keys.atoms().is_empty() && dict.merged.atoms().is_empty() => {
                self.look_up(map, &key.into()).shape.is_absent().then_some(false)
            }
            None => None,
        }
    }

    /// The items of a list, or the values of a map.
    pub fn items(&mut self, value: &Shape) -> Shape {
        let found = self.look_up(value, &Pattern::any()).shape;
        found.atoms().iter().filter(|atom| **atom != Atom::Absent).map(|atom| atom.clone().into()).collect()
    }

    /// The keys of a map, or the positions in a list.
    pub fn keys(&mut self, value: &Shape, span: Span) -> Shape {
        self.keys_within(value, span, 0)
    }

    fn keys_within(&self, value: &Shape, span: Span, depth: usize) -> Shape {
        let of_atom = |atom: &Atom| match *atom {
            Atom::Absent => Shape::default(),
            Atom::Place(id) => {
                Text::hole(self.places[id].free_keys().map(|path| format!("{path}.<key>").into())).into()
            }
            Atom::Dict(id)
                if depth < MAX_MERGE_DEPTH && self.budget.spend(1 + self.dicts[id].entries.len()) =>
            {
                let dict = &self.dicts[id];
                let written = dict.entries.keys().map(|key| Text::literal(key, span).into());
                written
                    .chain([dict.other_keys.clone(), self.keys_within(&dict.merged, span, depth + 1)])
                    .collect()
            }
            _ => Shape::unknown(),
        };
        value.atoms().iter().map(of_atom).collect()
    }

    fn look_into(&mut self, value: &Shape, key: &Pattern, depth: usize, lookup: &mut Lookup) {
        for atom in value.atoms() {
            match *atom {
                _ if depth > MAX_MERGE_DEPTH || !self.budget.spend(2) => {
                    return lookup.find(&Shape::unknown());
                }
                Atom::Place(id) => {
                    self.look_into_schema(id, key, lookup);
                    if let Some(written) = self.places[id].written {
                        self.look_into_dict(written, key, depth, lookup);
                    }
                    let inherited = self.merged_from_above(id, depth);
                    self.look_into(&inherited, key, depth + 1, lookup);
                }
                Atom::Dict(id) => {
                    if key.exact().is_none_or(|key| !self.dicts[id].entries.contains_key(key)) {
                        lookup.find(&Shape::absent());
                        let declared = key.exact().filter(|_| self.dicts[id].declares.is_some());
                        lookup.misses.extend(declared.map(|key| Miss::Key(id, key.into())));
                    }
                    self.look_into_dict(id, key, depth, lookup);
                }
                Atom::List(id) if key.exact().is_none() => lookup.find(&self.lists[id]),
                Atom::Unknown => lookup.find(&Shape::unknown()),
                _ => lookup.find(&Shape::absent()),
            }
        }
    }

    fn look_into_dict(&mut self, id: usize, key: &Pattern, depth: usize, lookup: &mut Lookup) {
        let dict = &self.dicts[id];
        if let Some(key) = key.exact() {
            dict.entries.get(key).into_iter().for_each(|value| lookup.find(value));
        } else if self.budget.spend(dict.entries.len()) {
            let matching = dict.entries.iter().filter(|(name, _)| key.matches(name));
            lookup.find(&matching.map(|(_, value)| value.clone()).collect());
        }
        lookup.find(&dict.other_values);
        self.look_into(&dict.merged.clone(), key, depth + 1, lookup);
    }

    /// What was merged into a place by merging into the maps that hold it.
    fn merged_from_above(&mut self, id: usize, depth: usize) -> Shape {
        let Some((parent, step)) = self.places[id].parent.clone().filter(|_| !self.changed.is_empty()) else {
            return Shape::default();
        };
        let direct = self.places[parent].written.map(|written| self.dicts[written].merged.clone());
        let sources = self.merged_from_above(parent, depth).or(&direct.unwrap_or_default());
        let key = if matches!(step.as_str(), ITEM | ENTRY) { Pattern::any() } else { step.as_str().into() };
        let mut lookup = Lookup::default();
        self.budget.spend(1);
        self.look_into(&sources, &key, depth + 1, &mut lookup);
        lookup.shape
    }

    fn look_into_schema(&mut self, id: usize, key: &Pattern, lookup: &mut Lookup) {
        let schema = self.places[id].schema.clone();
        if !schema[NAMES].is_null() {
            return self.look_up_resource(id, key, lookup);
        }
        if !schema[CONNECTION].is_null() {
            self.connection_keys.extend(key.exact().map(Str::from));
        }
        let mut find = |values: &mut Self, step: &str, schema: &Value| {
            lookup.find(&Atom::Place(values.child(id, step, step, schema)).into());
        };
        match (key.exact(), schema::member(&schema, key.exact().unwrap_or(ENTRY))) {
            (None, _) if self.places[id].is_list() => find(self, ITEM, &schema["items"]),
            (_, Member::Entry(entry)) => find(self, ENTRY, entry),
            (Some(name), Member::Declared(field)) => find(self, name, field),
            (Some(_), Member::Missing)
                if schema::fieldless(&schema).is_some() && self.probed.contains(&id) =>
            {
                lookup.find(&Shape::absent());
            }
            (Some(name), Member::Missing) => lookup.misses.push(Miss::Field(id, name.into())),
            (Some(name), Member::Open) if let Some(meant) = schema::misspelt(&schema, name) => {
                self.budget.spend(schema::field_names(&schema).count());
                lookup.shape = lookup.shape.or(&Shape::unknown());
                lookup.misses.push(Miss::Misspelt(id, name.into(), meant.into()));
            }
            (None, Member::Missing) if schema::fieldless(&schema).is_none() => {
                self.budget.spend(schema::field_names(&schema).count());
                let matching = schema["properties"].entries().filter(|(name, _)| key.matches(name));
                matching.for_each(|(name, field)| find(self, name, field));
            }
            _ => lookup.find(&Shape::unknown()),
        }
    }

    /// The finding for a lookup that is a fault, unless it only missed a [declared key](Self::missing_key).
    pub fn explain(&self, lookup: &Lookup, span: Span) -> Option<Finding> {
        let explain = |miss: &Miss| {
            Some(match miss {
                Miss::Key(..) => return None,
                Miss::Field(id, name) => {
                    let place = &self.places[*id];
                    self.budget.spend(16 + schema::field_names(&place.schema).count());
                    let (message, help) =
                        schema::explain_missing(&place.schema, &place.subject, &place.path, name);
                    Finding::error("unknown-path", message, span).help(help)
                }
                Miss::Misspelt(id, name, meant) => {
                    let place = &self.places[*id];
                    let path = schema::join(&place.path, &name.escape_debug().to_string());
                    let message = format!("{} allows `{path}`, but does not declare it", place.subject);
                    Finding::warning("unknown-path", message, span).help(format!("did you mean `{meant}`?"))
                }
                Miss::Resource(name) => {
                    let composed = &self.setting.inventory.composed;
                    self.budget.spend(16 + 4 * composed.len());
                    let names: Vec<_> = composed.iter().map(|resource| resource.name.to_string()).collect();
                    Finding::error(
                        "unknown-resource",
                        format!("no step composes a resource named `{name}`"),
                        span,
                    )
                    .help(did_you_mean(&name.to_string(), names.iter().map(String::as_str)))
                }
            })
        };
        lookup
            .misses
            .iter()
            .filter_map(explain)
            .min_by_key(|finding| (finding.severity, finding.help.is_none()))
    }
}
