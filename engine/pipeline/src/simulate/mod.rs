//! What providers and Kubernetes' controllers would make of a desired resource.

use tenon_schema::Crd;
use tenon_value::{Diagnostic, Manifest, Map, Object, Path, Str, Value, map};

use crate::Store;

/// What the user says that resources of some kind or name look like once they exist.
#[derive(Debug, Default)]
pub struct Fixtures(Vec<Map>);

impl Fixtures {
    /// Reads fixtures.
    pub fn new(manifests: &[Manifest]) -> Result<Self, Diagnostic> {
        Ok(Self(manifests.iter().map(|manifest| manifest.object.clone()).collect()))
    }
}

pub(crate) struct Creation<'a> {
    pub name: &'a str,
    pub identity: &'a str,
    pub crd: &'a dyn Fn(&Map) -> Option<&'a Crd>,
    pub given: Option<&'a Map>,
    pub fixtures: &'a Fixtures,
    pub connection_keys: &'a [Str],
}

pub(crate) struct Simulated {
    pub object: Map,
    pub secret: Option<Map>,
    pub remarks: Vec<Remark>,
}

#[derive(Clone)]
pub(crate) struct Remark {
    pub kind: RemarkKind,
    pub text: String,
    pub field: Path,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RemarkKind {
    Guess,
    Gap,
    Unresolved,
}

pub(crate) fn create(desired: &Map, creation: &Creation<'_>) -> Simulated {
    let mut object = desired.clone();
    let mut at_provider = desired["spec"]["forProvider"].clone();
    at_provider.make_map().insert("id", format!("{}-simulated-{}", desired.kind(), creation.name));
    object.insert("status", map! { "atProvider" => at_provider, "conditions" => ready("True") });
    Simulated { object, secret: None, remarks: Vec::new() }
}

impl Simulated {
    pub fn has_references(&self) -> bool {
        false
    }

    pub fn resolve(&self, _stores: &[&Store]) -> (Map, Vec<Remark>) {
        (self.object.clone(), Vec::new())
    }
}

fn ready(status: &str) -> Value {
    Value::from_iter([map! { "type" => "Ready", "status" => status }])
}

pub(crate) fn unready(object: &Map) -> Map {
    let mut object = object.clone();
    object.child("status").insert("conditions", ready("False"));
    object
}

pub(crate) fn connection_keys_in(_text: &str) -> Vec<Str> {
    Vec::new()
}
