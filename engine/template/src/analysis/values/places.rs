//! The parts of the request, each made when it is first read.

use std::collections::BTreeMap;

use tenon_value::{Str, Value};

use super::Values;
use crate::analysis::{Pattern, schema};

/// Marks the root of an object in the request's schema, and says what messages call it.
pub const SUBJECT: &str = "x-tenon-subject";

/// Marks the object that a claim's author fills in.
pub const CLAIMED: &str = "x-tenon-claimed";

/// Marks a string whose value is known.
pub const CONSTANT: &str = "x-tenon-constant";

/// The steps to a list's items and to a map's values.
pub const ITEM: &str = "[]";
pub const ENTRY: &str = "*";

/// The fields of an XR's `spec` that Crossplane fills in, or that hold the names of objects.
const MACHINERY: [&str; 9] = [
    "claimRef",
    "compositionRef",
    "compositionRevisionRef",
    "compositionRevisionSelector",
    "compositionSelector",
    "crossplane",
    "environmentConfigRefs",
    "resourceRefs",
    "writeConnectionSecretToRef",
];

pub struct Place {
    pub schema: Value,
    /// The object that it is part of, and its path there.
    pub subject: Str,
    pub path: Str,
    pub parent: Option<(usize, Str)>,
    /// The dict that holds what the template has written into it.
    pub written: Option<usize>,
    /// In a `Template` step, the name of the observed resource that it is part of.
    pub resource: Option<Pattern>,
    children: BTreeMap<Str, usize>,
    claimed: bool,
    is_free_text: bool,
}

impl Place {
    pub fn is_list(&self) -> bool {
        self.schema["type"].text() == "array"
    }

    pub fn constant(&self) -> Option<&str> {
        self.schema[CONSTANT].as_str()
    }

    /// Its path, if a claim may put a newline into it.
    pub fn free_text(&self) -> Option<Str> {
        self.is_free_text.then(|| self.path.clone())
    }

    /// Its path, if it is a string that a claim words as it likes.
    pub fn claim_text(&self) -> Option<Str> {
        let is_text = self.schema["type"].text() == "string" && self.schema["enum"].is_null();
        (self.claimed && is_text && is_in_own_spec(&self.path)).then(|| self.path.clone())
    }

    /// Its path, if it is a map and a claim may put a newline into its keys.
    pub fn free_keys(&self) -> Option<Str> {
        let is_map = self.schema["additionalProperties"].as_map().is_some();
        let has_rules = schema::has_rule_on_content(&self.schema);
        (self.claimed && is_map && !has_rules && is_in_own_spec(&self.path)).then(|| self.path.clone())
    }
}

fn is_in_own_spec(path: &str) -> bool {
    let mut fields = path.split(['.', '[']);
    fields.next() == Some("spec") && fields.next().is_none_or(|field| !MACHINERY.contains(&field))
}

impl Values<'_> {
    /// A place that is part of no other.
    pub(super) fn root(&mut self, schema: Value) -> usize {
        self.add_place(schema, None, "")
    }

    /// A place that is part of no other, and that messages put at a path in something.
    pub(super) fn root_at(&mut self, subject: &str, path: &str, schema: Value) -> usize {
        let id = self.root(schema);
        (self.places[id].subject, self.places[id].path) = (subject.into(), path.into());
        id
    }

    /// The place that `step` leads to. `identity` tells apart those that one step may lead to.
    pub(super) fn child(&mut self, parent: usize, step: &str, identity: &str, schema: &Value) -> usize {
        if let Some(&known) = self.places[parent].children.get(identity) {
            return known;
        }
        let id = self.add_place(schema.clone(), Some(parent), step);
        self.places[parent].children.insert(identity.into(), id);
        id
    }

    fn add_place(&mut self, schema: Value, parent: Option<usize>, step: &str) -> usize {
        let (subject, path, claimed) = match parent.map(|parent| &self.places[parent]) {
            Some(parent) if schema[SUBJECT].is_null() => {
                let path = if step == ITEM {
                    format!("{}{ITEM}", parent.path)
                } else {
                    schema::join(&parent.path, step)
                };
                (parent.subject.clone(), path.into(), parent.claimed)
            }
            _ => (schema[SUBJECT].text().into(), Str::new(), !schema[CLAIMED].is_null()),
        };
        let is_open_to_claims = claimed && (is_in_own_spec(&path) || path == "metadata.annotations.*");
        let is_free_text = is_open_to_claims && schema::is_free_text(&schema);
        self.budget.spend(8 + schema["pattern"].text().len());
        let resource = parent.and_then(|parent| self.places[parent].resource.clone());
        let (parent, children) = (parent.map(|parent| (parent, step.into())), BTreeMap::new());
        self.places.push(Place {
            schema,
            subject,
            path,
            parent,
            written: None,
            resource,
            children,
            claimed,
            is_free_text,
        });
        self.places.len() - 1
    }
}
