//! Whether an observed resource is ready.

use tenon_value::{Map, Object, Value};

use crate::steps::auto_ready::health_of;

/// Fields of which every managed resource, XR and claim has at least one in its spec.
const RECONCILED_BY_CROSSPLANE: [&str; 9] = [
    "forProvider",
    "providerConfigRef",
    "deletionPolicy",
    "managementPolicies",
    "crossplane",
    "compositionRef",
    "compositionUpdatePolicy",
    "compositeDeletePolicy",
    "resourceRefs",
];

/// A kind that has no conditions is ready once it exists. One of Crossplane's merely has none yet.
pub fn is_ready(object: &Map) -> bool {
    // Every resource is asked in every call, and templates read few of them.
    let peek = |value: &Value, key| value.as_map().map(|map| map.peek(key)).unwrap_or_default();
    if !peek(object.metadata(), "deletionTimestamp").is_null() {
        return false;
    }
    let conditions = peek(&object["status"], "conditions");
    let conditions = conditions.items();
    let is_true = |kind| {
        let found = conditions.iter().find(|each| peek(each, "type").text() == kind);
        found.is_some_and(|condition| peek(condition, "status").text() == "True")
    };
    health_of(object).unwrap_or_else(|| match (object.group(), object.kind()) {
        ("pkg.crossplane.io", "Provider" | "Function" | "Configuration") => {
            is_true("Installed") && is_true("Healthy")
        }
        (_, "CustomResourceDefinition" | "CompositeResourceDefinition") => is_true("Established"),
        ("policy", "PodDisruptionBudget") => true,
        _ if conditions.is_empty() => {
            !RECONCILED_BY_CROSSPLANE.iter().any(|field| object["spec"].get(field).is_some())
        }
        _ => is_true("Ready"),
    })
}
