//! The names that templates see.

use std::collections::BTreeMap;

use tenon_value::{Map, Object, Str, Value, map};

use super::Plan;
use crate::labels;
use crate::protocol::{Request, SecretData, State};

pub const ALL: [&str; 16] = [
    "xr",
    "spec",
    "claim",
    "values",
    "observed",
    "desired",
    "connections",
    "credentials",
    "environment",
    "context",
    "lookups",
    "request",
    "item",
    "index",
    "key",
    "resource",
];

/// Those that show other resources, which may be unready or gone for a moment.
pub const OF_RESOURCES: [&str; 5] = ["observed", "desired", "connections", "lookups", "request"];

/// The others that can change while the XR's spec stays the same.
pub const OF_SURROUNDINGS: [&str; 3] = ["credentials", "environment", "context"];

/// Those that `forEach` binds.
pub const OF_ITEM: [&str; 3] = ["item", "index", "key"];

pub fn of(request: &Request, plan: &Plan) -> Map {
    let (xr, context) = (request.composite(), request.context.clone().unwrap_or_default());
    let or_empty = |value: &Value| value.as_map().cloned().unwrap_or_default();
    let resources = request.observed.iter().flat_map(|observed| &observed.resources);
    let connections = resources.map(|(name, each)| (name.clone(), as_text(&each.connection_details)));
    let credentials =
        request.credentials.iter().filter_map(|(name, data)| Some((name.clone(), as_text(data.as_ref()?))));
    let mut names = map! {
        "claim" => claim(xr),
        "connections" => connections.collect::<Map>(),
        "context" => context.clone(),
        "credentials" => credentials.collect::<Map>(),
        "desired" => objects(request.desired.as_ref()),
        "environment" => or_empty(&context[labels::ENVIRONMENT_KEY]),
        "lookups" => Map::new(),
        "observed" => objects(request.observed.as_ref()),
        "spec" => or_empty(&xr["spec"]),
        "values" => plan.values.clone(),
        "xr" => xr.clone(),
    };
    if plan.reads_request {
        names.insert("request", request.to_value());
    }
    names
}

/// A nested XR has its root's claim, and one with no claim stands for itself.
fn claim(xr: &Map) -> Map {
    let reference = &xr["spec"]["claimRef"];
    let by_reference = || reference["name"].as_str().zip(reference["namespace"].as_str());
    let by_label = || xr.label(labels::CLAIM_NAME).zip(xr.label(labels::CLAIM_NAMESPACE));
    let (name, namespace) = by_reference().or_else(by_label).unwrap_or((xr.name(), xr.namespace()));
    map! { "name" => name, "namespace" => namespace }
}

fn objects(state: Option<&State>) -> Map {
    static NONE: BTreeMap<Str, crate::protocol::Resource> = BTreeMap::new();
    let resources = state.map_or(&NONE, |state| &state.resources).iter();
    resources.filter_map(|(name, resource)| Some((name.clone(), resource.object.clone()?.into()))).collect()
}

/// What is not text is left out, since it would not pass through a template unharmed.
fn as_text(data: &SecretData) -> Value {
    let texts =
        data.0.iter().filter_map(|(key, bytes)| Some((key.clone(), str::from_utf8(bytes).ok()?.into())));
    Value::Map(texts.collect())
}
