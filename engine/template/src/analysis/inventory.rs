use std::collections::BTreeSet;
use std::fmt;

use tenon_value::{Diagnostic, Str};

use super::Pattern;

/// A kind, in one version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    /// Its group and version.
    pub api_version: Str,
    /// Its name.
    pub kind: Str,
}

impl Kind {
    /// The field of an object that an error about its schema points at.
    pub fn field_at_fault(error: &Diagnostic) -> &'static str {
        if error.code == "unknown-version" { "apiVersion" } else { "kind" }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.kind, self.api_version)
    }
}

/// Something that a step composes or requires.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    /// The name that the request will have it under.
    pub name: Pattern,
    /// Its kind, if that is known.
    pub kind: Option<Kind>,
    /// For a provider-kubernetes `Object`, the kind of its manifest, if that is known.
    pub wrapped: Option<Kind>,
}

impl Resource {
    /// A resource of which nothing is known, not even its name.
    pub fn any() -> Self {
        Self { name: Pattern::any(), kind: None, wrapped: None }
    }
}

/// What one or more steps may compose and require.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The composed resources.
    pub composed: BTreeSet<Resource>,
    /// The required resources.
    pub required: BTreeSet<Resource>,
}

impl Inventory {
    /// The inventory of a step that cannot be read.
    pub fn anything() -> Self {
        Self { composed: [Resource::any()].into(), required: [Resource::any()].into() }
    }

    /// Adds what another step composes and requires.
    pub fn extend(&mut self, other: Self) {
        self.composed.extend(other.composed);
        self.required.extend(other.required);
    }
}

/// The resources that a name may stand for. One that has exactly this name rules out the computed ones.
pub fn named<'a>(resources: &'a BTreeSet<Resource>, name: &Pattern) -> Vec<&'a Resource> {
    let mut found: Vec<_> = resources.iter().filter(|resource| resource.name.overlaps(name)).collect();
    if name.exact().is_some() && found.iter().any(|resource| resource.name == *name) {
        found.retain(|resource| resource.name == *name);
    }
    found
}
