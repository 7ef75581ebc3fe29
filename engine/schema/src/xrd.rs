use std::sync::OnceLock;

use serde::Deserialize;
use tenon_value::{Diagnostic, Manifest, Map, Object, Path, Value, map, typed};

use crate::{Crd, apply_defaults, derived};

/// Where an XRD's composite resources live, and where they keep Crossplane's own fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Scope {
    /// In a namespace, with `spec.crossplane`.
    Namespaced,
    /// In no namespace, with `spec.crossplane`.
    Cluster,
    /// As in Crossplane 1: in no namespace, directly in `spec`, and perhaps with a claim.
    LegacyCluster,
}

/// A CompositeResourceDefinition.
#[derive(Debug)]
pub struct Xrd {
    manifest: Manifest,
    spec: Spec,
    composite_crd: OnceLock<Crd>,
    claim_crd: OnceLock<Crd>,
}

#[derive(Debug, Deserialize)]
struct Document {
    spec: Spec,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    group: String,
    names: Names,
    claim_names: Option<Names>,
    scope: Option<Scope>,
    versions: Vec<Version>,
    default_composition_ref: Option<Reference>,
    enforced_composition_ref: Option<Reference>,
    default_composition_update_policy: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Names {
    kind: String,
}

#[derive(Debug, Deserialize)]
struct Version {
    name: String,
    #[serde(default)]
    referenceable: bool,
}

#[derive(Debug, Deserialize)]
struct Reference {
    name: String,
}

impl Xrd {
    /// Reads an XRD of version `v1` or `v2`.
    pub fn new(manifest: Manifest) -> Result<Self, Diagnostic> {
        let Document { spec } = typed::from_map(&manifest.object)
            .map_err(|error| error.into_diagnostic("invalid-xrd", "XRD", Some(&manifest.origin)))?;
        Ok(Self { manifest, spec, composite_crd: OnceLock::new(), claim_crd: OnceLock::new() })
    }

    /// The document itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The API group of its kinds.
    pub fn group(&self) -> &str {
        &self.spec.group
    }

    /// The kind of its composite resources.
    pub fn composite_kind(&self) -> &str {
        &self.spec.names.kind
    }

    /// The kind of its claims, if it has them.
    pub fn claim_kind(&self) -> Option<&str> {
        self.spec.claim_names.as_ref().map(|names| names.kind.as_str())
    }

    /// The CRD that Crossplane derives for its composite resources.
    pub fn composite_crd(&self) -> &Crd {
        self.composite_crd.get_or_init(|| derived::composite(self))
    }

    /// The CRD that Crossplane derives for its claims, if it has them.
    pub fn claim_crd(&self) -> Option<&Crd> {
        self.claim_kind().map(|kind| self.claim_crd.get_or_init(|| derived::claim(self, kind)))
    }

    /// Its scope, which defaults differently in the two versions of XRDs.
    pub fn scope(&self) -> Scope {
        let is_v1 = self.manifest.api_version().ends_with("/v1");
        self.spec.scope.unwrap_or(if is_v1 { Scope::LegacyCluster } else { Scope::Namespaced })
    }

    /// The `apiVersion` that Crossplane reconciles, and that Compositions must name.
    pub fn referenceable_api_version(&self) -> Option<String> {
        let version = self.spec.versions.iter().find(|version| version.referenceable)?;
        Some(format!("{}/{}", self.spec.group, version.name))
    }

    /// The Composition for XRs that neither name nor select one.
    pub fn default_composition(&self) -> Option<&str> {
        self.spec.default_composition_ref.as_ref().map(|reference| reference.name.as_str())
    }

    /// The Composition for all XRs, whatever they ask for.
    pub fn enforced_composition(&self) -> Option<&str> {
        self.spec.enforced_composition_ref.as_ref().map(|reference| reference.name.as_str())
    }

    /// An XR or a claim with the defaults of its version.
    pub fn with_defaults(&self, resource: &Manifest) -> Result<Map, Diagnostic> {
        let version = resource.api_version().rsplit('/').next().unwrap_or_default();
        let Some(index) = self.spec.versions.iter().position(|known| known.name == version) else {
            let message = format!("the XRD `{}` has no version `{version}`", self.manifest.name());
            return Err(Diagnostic::error("unknown-version", message)
                .at(resource.origin.field(&["apiVersion"]))
                .label(
                    self.manifest.origin.locate(&Path::of(&["spec", "versions"])),
                    "its versions are here",
                ));
        };
        let root = &self.manifest.object["spec"]["versions"].items()[index]["schema"]["openAPIV3Schema"];
        let mut object = resource.object.clone();
        // Crossplane takes only the properties of these two from an XRD, so a default on `spec` itself is lost.
        for (part, own) in [("spec", self.crossplane_properties()), ("status", Map::new())] {
            let mut properties = root["properties"][part]["properties"].as_map().cloned().unwrap_or_default();
            properties.extend(own.iter().map(|(name, schema)| (name.clone(), schema.clone())));
            if let Some(value) = object.get_mut(part) {
                apply_defaults(value, &map! { "properties" => properties }.into());
            }
        }
        Ok(object)
    }

    /// The one default that Crossplane adds to an XRD's `spec`.
    fn crossplane_properties(&self) -> Map {
        let policy = self.spec.default_composition_update_policy.as_deref().map_or(Value::Null, Value::from);
        let properties = map! { "compositionUpdatePolicy" => map! { "default" => policy } };
        match self.scope() {
            Scope::LegacyCluster => properties,
            Scope::Namespaced | Scope::Cluster => {
                map! { "crossplane" => map! { "properties" => properties } }
            }
        }
    }
}
