//! Gives desired resources their names, labels and owner.

use sha2::{Digest, Sha256};
use tenon_value::{Diagnostic, Map, Object, Path, Str, Value, map};

use super::history::Subject;

use super::{Event, Pass};
use crate::Secrets;
use crate::labels::{self, add_annotations, add_labels};
use crate::protocol::State;
use crate::step::Focus;
use crate::well_formed::{NAME_RULE, is_subdomain};

const MAX_GENERATED_NAME: usize = 63;
const SUFFIX_LENGTH: usize = 12;

impl Pass<'_, '_> {
    pub(super) fn compose(&mut self, desired: &State, observed: &State) -> Result<Vec<Map>, Diagnostic> {
        let mut composed = Vec::with_capacity(desired.resources.len());
        for (name, resource) in &desired.resources {
            let mut object = resource.object.clone().unwrap_or_default();
            if let Some(existing) = observed.resources.get(name).and_then(|existing| existing.object.as_ref())
            {
                keep_identity(&mut object, existing);
            }
            if object.api_version().is_empty() {
                let warning = Diagnostic::warning(
                    "no-api-version",
                    "has no `apiVersion`, so a cluster would refuse it",
                );
                self.warnings.push(self.problem(warning, name, &[]));
                object.insert("apiVersion", "");
            }
            self.place(name, &mut object);
            self.label(name, &mut object);
            self.own(name, &mut object)?;
            self.name(name, &mut object)?;
            composed.push(object);
        }
        Ok(composed)
    }

    fn problem(&self, mut diagnostic: Diagnostic, name: &str, fields: &[&str]) -> Diagnostic {
        diagnostic.message = format!("the composed resource `{name}` {}", diagnostic.message);
        Secrets::default().with_stored(&self.stores()).redact(&mut diagnostic);
        let path = Path::of(&[&["metadata"], fields].concat());
        diagnostic.at(self.history.blame(Subject::Composed(name), &path, Focus::Value))
    }

    /// A namespaced XR can compose only in its own namespace.
    fn place(&mut self, name: &str, object: &mut Map) {
        let (ours, asked) = (self.composite.object().namespace(), object.namespace());
        if ours.is_empty() {
            return;
        }
        if !asked.is_empty() && asked != ours {
            let message = format!(
                "cannot create composed resource {name:?} in namespace {asked:?}, using XR namespace {ours:?} instead"
            );
            self.result.events.push(Event::warning("NamespaceOverridden", message));
            let warning = Diagnostic::warning(
                "ignored-setting",
                format!("is put in the XR's namespace, not in `{asked}`"),
            );
            self.warnings.push(self.problem(warning, name, &["namespace"]));
        }
        object.child("metadata").insert("namespace", ours);
    }

    fn label(&mut self, name: &str, object: &mut Map) {
        if object.labels().is_none()
            && let Some((key, value)) = object.metadata()["labels"]
                .entries()
                .find(|(_, value)| !matches!(value, Value::String(_) | Value::Null))
        {
            let message =
                format!("loses all its labels, because `{key}` is {}, not a string", value.describe());
            self.warnings.push(self.problem(
                Diagnostic::warning("lost-labels", message).help("quote the label's value"),
                name,
                &["labels", key],
            ));
        }
        if !name.is_empty() {
            add_annotations(object, &[(labels::RESOURCE_NAME, name)]);
        }
        let inherited = labels::INHERITED_LABELS.map(|key| (key, self.xr.label(key).unwrap_or_default()));
        let has_claim = inherited.iter().all(|(_, value)| !value.is_empty());
        add_labels(object, if has_claim { &inherited } else { &inherited[..1] });
    }

    fn own(&self, name: &str, object: &mut Map) -> Result<(), Diagnostic> {
        let uid = self.composite.uid();
        if object.controller().is_some_and(|owner| owner["uid"].text() != uid) {
            return Err(self.problem(
                Diagnostic::error("invalid-composed", "names another object as its controller"),
                name,
                &["ownerReferences"],
            ));
        }
        let ours = Value::from(map! {
            "apiVersion" => self.xr.api_version(), "blockOwnerDeletion" => true, "controller" => true,
            "kind" => self.xr.kind(), "name" => self.xr.name(), "uid" => uid,
        });
        let mut owners: Vec<Value> =
            object.metadata()["ownerReferences"].items().iter().map(owner_reference).collect();
        match owners.iter_mut().find(|owner| owner["uid"].text() == uid) {
            Some(owner) => *owner = ours,
            None => owners.push(ours),
        }
        object.child("metadata").insert("ownerReferences", owners.into_iter().collect::<Value>());
        Ok(())
    }

    fn name(&self, name: &Str, object: &mut Map) -> Result<(), Diagnostic> {
        if object.name().is_empty() {
            let prefix = match object.metadata()["generateName"].text() {
                "" => format!("{}-", self.xr.label(labels::COMPOSITE).unwrap_or_default()),
                prefix => prefix.to_owned(),
            };
            let metadata = object.child("metadata");
            metadata.insert("name", generated_name(&prefix, self.composite.uid(), name));
            metadata.insert("generateName", prefix);
        }
        if has_valid_name(object) {
            return Ok(());
        }
        let error =
            Diagnostic::error("invalid-composed", format!("has the invalid name `{}`", object.name()))
                .help(NAME_RULE);
        Err(self.problem(error, name, &["name"]))
    }
}

/// A resource that exists keeps its name and namespace, whatever the pipeline now says.
fn keep_identity(object: &mut Map, existing: &Map) {
    let metadata = object.child("metadata");
    for field in ["namespace", "name", "generateName"] {
        match &existing.metadata()[field] {
            value if value.text().is_empty() => _ = metadata.remove(field),
            value => metadata.insert(field, value.clone()),
        }
    }
}

/// An owner reference with just the fields of Kubernetes' type.
fn owner_reference(written: &Value) -> Value {
    let texts =
        ["apiVersion", "kind", "name", "uid"].map(|field| (field.into(), written[field].text().into()));
    let flags = ["controller", "blockOwnerDeletion"]
        .map(|field| written[field].as_bool().map(|flag| (field.into(), flag.into())));
    Value::Map(texts.into_iter().chain(flags.into_iter().flatten()).collect())
}

fn generated_name(prefix: &str, owner_uid: &str, resource_name: &str) -> String {
    let suffix = data_encoding::HEXLOWER.encode(&Sha256::digest([owner_uid, resource_name].concat()));
    let stem = prefix.strip_suffix('-').unwrap_or(prefix);
    let stem = &stem[..stem.floor_char_boundary(MAX_GENERATED_NAME - SUFFIX_LENGTH - 1)];
    format!("{stem}-{}", &suffix[..SUFFIX_LENGTH])
}

/// Whether the name is a DNS subdomain. The names of RBAC's kinds may have colons besides.
fn has_valid_name(object: &Map) -> bool {
    let allows_colons = object.group() == "rbac.authorization.k8s.io"
        && matches!(object.kind(), "Role" | "ClusterRole" | "RoleBinding" | "ClusterRoleBinding");
    if allows_colons { is_subdomain(&object.name().replace(':', "")) } else { is_subdomain(object.name()) }
}

/// How an XR refers to a composed resource. A namespaced XR's are all in its own namespace.
pub fn reference_to(resource: &Map, xr: &Map) -> Map {
    let namespace = if xr.namespace().is_empty() { resource.namespace() } else { "" };
    let fields = [
        ("apiVersion", resource.api_version()),
        ("kind", resource.kind()),
        ("name", resource.name()),
        ("namespace", namespace),
    ];
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(field, value)| (field.into(), value.into()))
        .collect()
}
