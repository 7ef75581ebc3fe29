use std::collections::BTreeMap;
use std::fmt;

use tenon_value::{Map, Str};

/// `RunFunctionRequest`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// What identifies the request, and what its sender supports.
    pub meta: Option<RequestMeta>,
    /// The XR and its composed resources as they are.
    pub observed: Option<State>,
    /// What the steps so far want them to be.
    pub desired: Option<State>,
    /// The step's input.
    pub input: Option<Map>,
    /// What earlier steps passed on.
    pub context: Option<Map>,
    /// What was found for [`Requirements::extra_resources`](super::Requirements::extra_resources).
    pub extra_resources: BTreeMap<Str, Vec<Resource>>,
    /// The step's credentials by name. One without data is of a kind that this protocol does not know.
    pub credentials: BTreeMap<Str, Option<SecretData>>,
    /// What was found for [`Requirements::resources`](super::Requirements::resources).
    pub required_resources: BTreeMap<Str, Vec<Resource>>,
    /// What was found for [`Requirements::schemas`](super::Requirements::schemas).
    pub required_schemas: BTreeMap<Str, Option<Map>>,
}

impl Request {
    /// The observed XR.
    pub fn composite(&self) -> &Map {
        static NONE: Map = Map::new();
        let composite = self.observed.as_ref().and_then(|observed| observed.composite.as_ref());
        composite.and_then(|composite| composite.object.as_ref()).unwrap_or(&NONE)
    }
}

/// The XR that a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject<'a> {
    /// Its kind.
    pub kind: &'a str,
    /// Its name.
    pub name: &'a str,
    /// Its namespace, or else its claim's.
    pub namespace: &'a str,
}

/// `RequestMeta`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RequestMeta {
    /// Opaque; the response repeats it.
    pub tag: Str,
    /// What the sender supports.
    pub capabilities: Vec<Capability>,
}

/// A feature of the protocol, by its number. A newer Crossplane may send some that have no name here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capability(pub i32);

impl Capability {
    const NAMES: [&str; 6] = [
        "UNSPECIFIED",
        "CAPABILITIES",
        "REQUIRED_RESOURCES",
        "CREDENTIALS",
        "CONDITIONS",
        "REQUIRED_SCHEMAS",
    ];

    /// The sender reads [`Requirements::resources`](super::Requirements::resources).
    pub const REQUIRED_RESOURCES: Self = Self(2);

    /// All that tenon supports when it plays Crossplane's part.
    pub fn all() -> Vec<Self> {
        (1..Self::NAMES.len() as i32).map(Self).collect()
    }

    /// Its name in the protocol.
    pub fn name(self) -> Option<String> {
        Self::NAMES.get(usize::try_from(self.0).ok()?).map(|name| format!("CAPABILITY_{name}"))
    }
}

/// An XR and its composed resources.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// The XR.
    pub composite: Option<Resource>,
    /// The composed resources, by their names in the Composition.
    pub resources: BTreeMap<Str, Resource>,
}

/// One object, and what Crossplane knows of it besides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resource {
    /// The object.
    pub object: Option<Map>,
    /// Its connection details.
    pub connection_details: SecretData,
    /// Whether a step has found it ready.
    pub ready: Ready,
}

impl From<Map> for Resource {
    fn from(object: Map) -> Self {
        Self { object: Some(object), ..Self::default() }
    }
}

/// Whether a resource is ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ready {
    /// No step has said.
    #[default]
    Unspecified = 0,
    /// It is.
    True = 1,
    /// It is not.
    False = 2,
}

/// Secret values by key. `Debug` shows only the keys.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct SecretData(pub BTreeMap<Str, Vec<u8>>);

impl fmt::Debug for SecretData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
