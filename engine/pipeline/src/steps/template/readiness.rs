//! Whether an observed resource is ready.

use tenon_value::{Map, Object};

use crate::steps::auto_ready::{has_ready_condition, health_of};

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
    if !object.metadata()["deletionTimestamp"].is_null() {
        return false;
    }
    let conditions = object["status"]["conditions"].items();
    let is_true =
        |kind| conditions.iter().any(|each| each["type"].text() == kind && each["status"].text() == "True");
    health_of(object).unwrap_or_else(|| match (object.group(), object.kind()) {
        ("pkg.crossplane.io", "Provider" | "Function" | "Configuration") => {
            is_true("Installed") && is_true("Healthy")
        }
        (_, "CustomResourceDefinition" | "CompositeResourceDefinition") => is_true("Established"),
        ("policy", "PodDisruptionBudget") => true,
        _ if conditions.is_empty() => {
            !RECONCILED_BY_CROSSPLANE.iter().any(|field| object["spec"].get(field).is_some())
        }
        _ => has_ready_condition(object),
    })
}
