use std::fmt;
use std::sync::OnceLock;

use serde::Deserialize;
use tenon_value::{Diagnostic, Manifest, Map, Object, Path, Value, map, typed};

use crate::admission::{self, Admission, Write};
use crate::names::NameRule;
use crate::node::{Lazy, is_set};
use crate::resource;

/// A kind and its versions: a CRD, one of the CRDs that Crossplane derives from an XRD, or a built-in kind.
pub struct Crd {
    group: String,
    kind: String,
    is_namespaced: bool,
    pub(crate) versions: Vec<Version>,
    /// The CRD or XRD that defines the kind; a built-in kind has none.
    manifest: Option<Manifest>,
}

pub(crate) struct Version {
    pub name: String,
    pub is_served: bool,
    pub is_deprecated: bool,
    pub deprecation_warning: Option<String>,
    /// Whether `status` is written apart from the rest.
    pub has_status: bool,
    /// The `scale` subresource's paths, or null.
    pub scale: Value,
    pub root: Lazy,
    /// Where the schema is in the manifest.
    pub place: Path,
    has_transition_rules: OnceLock<bool>,
}

#[derive(Deserialize)]
struct Document {
    spec: Spec,
}

#[derive(Deserialize)]
struct Spec {
    group: String,
    names: Names,
    scope: Scope,
    versions: Vec<Named>,
}

#[derive(Deserialize)]
struct Names {
    kind: String,
}

#[derive(Deserialize, PartialEq)]
enum Scope {
    Namespaced,
    Cluster,
}

#[derive(Deserialize)]
struct Named {
    #[expect(dead_code, reason = "read to see that it is there")]
    name: String,
}

impl Crd {
    /// Reads a CustomResourceDefinition. Its schemas are compiled as objects reach them.
    pub fn new(manifest: Manifest) -> Result<Self, Diagnostic> {
        let invalid = |message: &str, path: &Path| {
            let message = format!("the CRD `{}` {message}", manifest.name());
            Diagnostic::error("invalid-schema", message).at(manifest.origin.locate(path))
        };
        if manifest.api_version() != "apiextensions.k8s.io/v1" {
            return Err(invalid("is not of version `apiextensions.k8s.io/v1`", &Path::of(&["apiVersion"])));
        }
        let Document { spec } = typed::from_map(&manifest.object)
            .map_err(|error| error.into_diagnostic("invalid-schema", "CRD", Some(&manifest.origin)))?;
        if spec.versions.is_empty() {
            return Err(invalid("has no versions", &Path::of(&["spec", "versions"])));
        }
        let versions = Version::all_in(&manifest.object["spec"]["versions"]);
        if let Some(version) = versions.iter().find(|version| version.root.schema.as_map().is_none()) {
            return Err(invalid(&format!("has no schema for version `{}`", version.name), &version.place));
        }
        let is_namespaced = spec.scope == Scope::Namespaced;
        Ok(Self::of(&spec.group, &spec.names.kind, is_namespaced, versions, Some(manifest)))
    }

    /// A kind of Kubernetes itself, from each version's name and OpenAPI schema, which must have no `$ref`.
    ///
    /// Only the structure and the metadata of its objects are checked: the rest of its rules are not in a schema.
    pub fn built_in(group: &str, kind: &str, is_namespaced: bool, versions: Vec<(String, Value)>) -> Self {
        let version = |(name, schema): (String, Value)| {
            Value::from(map! {
                "name" => name,
                "served" => true,
                "schema" => map! { "openAPIV3Schema" => schema },
                "subresources" => map! { "status" => Map::new() },
            })
        };
        Self::of(
            group,
            kind,
            is_namespaced,
            Version::all_in(&versions.into_iter().map(version).collect()),
            None,
        )
    }

    pub(crate) fn of(
        group: &str,
        kind: &str,
        is_namespaced: bool,
        versions: Vec<Version>,
        manifest: Option<Manifest>,
    ) -> Self {
        Self { group: group.to_owned(), kind: kind.to_owned(), is_namespaced, versions, manifest }
    }

    /// The API group; empty for Kubernetes' core group.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// The kind.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Whether its objects are in namespaces.
    pub fn is_namespaced(&self) -> bool {
        self.is_namespaced
    }

    /// The CRD, or the XRD that it was derived from. A built-in kind has none.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// The names of the versions that can be used.
    pub fn served_versions(&self) -> impl Iterator<Item = &str> {
        self.versions.iter().filter(|version| version.is_served).map(|version| version.name.as_str())
    }

    /// The whole schema of a version, with `apiVersion`, `kind` and all of `metadata` spelt out, also in
    /// embedded resources.
    pub fn schema(&self, version: &str) -> Option<Value> {
        self.version(version).map(|version| resource::spelt_out(&version.root.schema))
    }

    /// The schema of a version as it was written, which costs nothing to get.
    pub fn written_schema(&self, version: &str) -> Option<&Value> {
        self.version(version).map(|version| &version.root.schema)
    }

    /// What the API server would make of a write of `object`, where `old` is the object that it has.
    pub fn admit(&self, object: &Map, old: Option<&Map>, write: Write) -> Admission {
        admission::admit(self, object, old, write)
    }

    /// Whether any of its rules compares an object with its earlier self. It errs towards yes.
    pub fn has_transition_rules(&self) -> bool {
        fn mentions_old_self(schema: &Value) -> bool {
            let mut rules = schema["x-kubernetes-validations"].items().iter();
            let below = schema["properties"].entries().map(|(_, property)| property);
            let mut below =
                below.chain(["items", "additionalProperties"].iter().filter_map(|key| schema.get(key)));
            rules.any(|rule| rule["rule"].text().contains("oldSelf")) || below.any(mentions_old_self)
        }
        self.versions.iter().any(|version| {
            *version.has_transition_rules.get_or_init(|| mentions_old_self(&version.root.schema))
        })
    }

    pub(crate) fn version(&self, name: &str) -> Option<&Version> {
        self.versions.iter().find(|version| version.name == name)
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.manifest.is_none()
    }

    pub(crate) fn name_rule(&self) -> NameRule {
        if self.is_built_in() {
            NameRule::of_built_in(&self.group, &self.kind)
        } else {
            NameRule::DnsSubdomain
        }
    }
}

impl fmt::Debug for Crd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crd").field("group", &self.group).field("kind", &self.kind).finish_non_exhaustive()
    }
}

impl Version {
    /// Reads a CRD's `spec.versions`.
    pub fn all_in(versions: &Value) -> Vec<Self> {
        let read = |(index, version): (usize, &Value)| Self {
            name: version["name"].text().to_owned(),
            is_served: is_set(version, "served"),
            is_deprecated: is_set(version, "deprecated"),
            deprecation_warning: version["deprecationWarning"].as_str().map(str::to_owned),
            has_status: version["subresources"]["status"].as_map().is_some(),
            scale: version["subresources"]["scale"].clone(),
            root: Lazy::new(&version["schema"]["openAPIV3Schema"]),
            place: Path::of(&["spec", "versions"]).index(index).field("schema").field("openAPIV3Schema"),
            has_transition_rules: OnceLock::new(),
        };
        versions.items().iter().enumerate().map(read).collect()
    }
}
