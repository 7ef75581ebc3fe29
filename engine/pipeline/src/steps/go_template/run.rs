use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use tenon_value::{Location, Str};

use super::documents::Output;

/// What one call of a template wrote, to explain later why another did not.
pub struct TemplateRun {
    output: Rc<Output>,
    /// The document of each resource.
    pub(super) documents: BTreeMap<Str, Range<usize>>,
}

impl TemplateRun {
    pub(super) fn new(output: Rc<Output>) -> Self {
        Self { output, documents: BTreeMap::new() }
    }

    /// The condition by which `other` lacks a resource that this has, or else what computed its name.
    pub fn why_not_in(&self, other: &Self, resource: &str) -> Option<Location> {
        let (output, name) = (&self.output, self.output.name_in(self.documents.get(resource)?));
        match output.decisions.why_not_in(&other.output.decisions, name.start) {
            Some(condition) => output.source.locate(condition.range(), output.input_origin.as_ref()),
            None => output.locate(name).0,
        }
    }
}
