//! The CRDs that Crossplane derives from an XRD.
//!
//! Crossplane does not take an XRD's schema whole. Of the root, `spec` and `status` it keeps a few keywords, and
//! its own fields replace any of the same name.

use std::sync::LazyLock;

use tenon_value::{Map, Value, map, yaml};

use crate::crd::Version;
use crate::{Crd, Scope, Xrd};

/// Names become label values.
const MAX_NAME_LENGTH: i64 = 63;

const KEPT_OF_ROOT: [&str; 2] = ["description", "x-kubernetes-validations"];
const KEPT_OF_STATUS: [&str; 5] =
    ["description", "oneOf", "properties", "required", "x-kubernetes-validations"];

pub(crate) fn composite(xrd: &Xrd) -> Crd {
    let scope = xrd.scope();
    let mut spec = fields(&["selection", "composite"]);
    set_default(&mut spec, "compositionUpdatePolicy", xrd, "defaultCompositionUpdatePolicy");
    if scope == Scope::Namespaced {
        spec.child("resourceRefs").child("items").child("properties").remove("namespace");
    }
    let status = if scope == Scope::LegacyCluster {
        spec.merge(&fields(&["legacyComposite"]));
        fields(&["status", "legacyStatus"])
    } else {
        spec = map! { "crossplane" => object_of(spec) };
        fields(&["status"])
    };
    derive(xrd, xrd.composite_kind(), scope == Scope::Namespaced, &spec, &status)
}

pub(crate) fn claim(xrd: &Xrd, kind: &str) -> Crd {
    let mut spec = fields(&["selection", "claim"]);
    set_default(&mut spec, "compositeDeletePolicy", xrd, "defaultCompositeDeletePolicy");
    derive(xrd, kind, true, &spec, &fields(&["status", "legacyStatus"]))
}

fn fields(groups: &[&str]) -> Map {
    static FIELDS: LazyLock<Value> = LazyLock::new(|| {
        yaml::parse(include_str!("crossplane_fields.yaml")).expect("the fields are valid YAML")
    });
    let entries = groups.iter().flat_map(|&group| FIELDS[group].entries());
    entries.map(|(name, schema)| (name.clone(), schema.clone())).collect()
}

fn set_default(fields: &mut Map, field: &str, xrd: &Xrd, setting: &str) {
    if let Some(default) = xrd.manifest().object["spec"][setting].as_str() {
        fields.child(field).insert("default", default);
    }
}

fn derive(xrd: &Xrd, kind: &str, is_namespaced: bool, spec: &Map, status: &Map) -> Crd {
    let derive_version = |version: &Value| {
        let mut derived = version.as_map().cloned().unwrap_or_default();
        let mut root = root_schema(&version["schema"]["openAPIV3Schema"], spec, status);
        if xrd.scope() == Scope::LegacyCluster {
            allow_fields_of_crossplane_1(root.child("properties").child("spec").child("properties"));
        }
        derived.child("schema").insert("openAPIV3Schema", root);
        derived.child("subresources").insert("status", Map::new());
        derived
    };
    let versions = xrd.manifest().object["spec"]["versions"].items().iter().map(derive_version).collect();
    Crd::of(xrd.group(), kind, is_namespaced, Version::all_in(&versions), Some(xrd.manifest().clone()))
}

/// Their names are free in Crossplane 2, so an XRD's own field comes first.
fn allow_fields_of_crossplane_1(properties: &mut Map) {
    for (name, schema) in &fields(&["crossplane1"]) {
        if !properties.contains_key(name) {
            properties.insert(name.clone(), schema.clone());
        }
    }
}

fn root_schema(written: &Value, own_spec: &Map, own_status: &Map) -> Map {
    let parts = &written["properties"];
    let name_length = parts["metadata"]["properties"]["name"]["maxLength"].as_i64();
    let name_length = name_length.unwrap_or(MAX_NAME_LENGTH).min(MAX_NAME_LENGTH);
    let kept_of_spec = [&KEPT_OF_STATUS[..], &["x-kubernetes-preserve-unknown-fields"]].concat();
    let properties = map! {
        "apiVersion" => map! { "type" => "string" },
        "kind" => map! { "type" => "string" },
        "metadata" => object_of(map! { "name" => map! { "type" => "string", "maxLength" => name_length } }),
        "spec" => part(&parts["spec"], &kept_of_spec, own_spec),
        "status" => part(&parts["status"], &KEPT_OF_STATUS, own_status),
    };
    let mut root = part(written, &KEPT_OF_ROOT, &properties);
    root.insert("required", Value::from_iter(["spec"]));
    root
}

/// An object's schema with the `kept` keywords of what was written, and Crossplane's `own` properties.
fn part(written: &Value, kept: &[&str], own: &Map) -> Map {
    let kept = written.entries().filter(|(key, value)| kept.contains(&key.as_str()) && !value.is_null());
    let mut part: Map = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
    part.insert("type", "object");
    part.child("properties").extend(own.iter().map(|(name, schema)| (name.clone(), schema.clone())));
    part
}

fn object_of(properties: Map) -> Map {
    map! { "type" => "object", "properties" => properties }
}
