//! The project's schemas, and those of the kinds that are instructions to function-go-templating.

use std::cell::RefCell;
use std::collections::BTreeMap;

use tenon_template::analysis::{Kind, Schemas};
use tenon_value::{Diagnostic, Location, Map, Value, map};

use super::Project;

const INSTRUCTIONS: &str = "meta.gotemplating.fn.crossplane.io/v1alpha1";

/// Asks the project for each kind only once.
pub struct KnownSchemas<'a> {
    project: &'a dyn Project,
    known: RefCell<BTreeMap<Kind, Result<Option<Value>, Diagnostic>>>,
}

impl<'a> KnownSchemas<'a> {
    pub fn new(project: &'a dyn Project) -> Self {
        Self { project, known: RefCell::default() }
    }

    /// Has the error about a kind, if it was asked for and gave one, point at a place outside the templates.
    pub fn place_error(&self, kind: &Kind, locate: impl FnOnce(&str) -> Option<Location>) {
        if let Some(Err(error)) = self.known.borrow_mut().get_mut(kind)
            && error.labels.is_empty()
        {
            *error = error.clone().at(locate(Kind::field_at_fault(error)));
        }
    }

    /// The errors that have a place of their own, such as those in a CRD.
    pub fn into_placed_errors(self) -> impl Iterator<Item = Diagnostic> {
        self.known.into_inner().into_values().filter_map(Result::err).filter(|error| !error.labels.is_empty())
    }
}

impl Schemas for KnownSchemas<'_> {
    fn schema(&self, kind: &Kind) -> Result<Option<Value>, Diagnostic> {
        let find = || match kind.api_version.as_str() {
            INSTRUCTIONS => Ok(instruction(&kind.kind)),
            api_version => self.project.schema(api_version, &kind.kind),
        };
        match self.known.borrow_mut().entry(kind.clone()).or_insert_with(find) {
            Err(error) if !error.labels.is_empty() => Ok(None),
            found => found.clone(),
        }
    }
}

fn instruction(kind: &str) -> Option<Value> {
    let fields =
        |names: &str| -> Map { names.split(' ').map(|name| (name.into(), Map::new().into())).collect() };
    let object = |names: &str| map! { "properties" => fields(names) };
    let (name, schema) = match kind {
        "CompositeConnectionDetails" | "Context" => ("data", Map::new()),
        "ClaimConditions" => {
            let condition = object("type status reason message target lastTransitionTime observedGeneration");
            ("conditions", map! { "type" => "array", "items" => condition })
        }
        "ExtraResources" => {
            let requirement = object("apiVersion kind matchName matchLabels namespace");
            ("requirements", map! { "additionalProperties" => requirement })
        }
        _ => return None,
    };
    let mut properties = fields("apiVersion kind metadata");
    properties.insert(name, schema);
    Some(map! { "properties" => properties }.into())
}
