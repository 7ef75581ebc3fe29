//! The documents that Crossplane's CLI prints for one reconcile, and those of nested XRs.

use tenon_fleet::Rendered;
use tenon_pipeline::{Condition, read_conditions};
use tenon_value::{Map, Value, map};

use super::flags::Include;

const API_VERSION: &str = "render.crossplane.io/v1beta1";

/// The XR, its composed resources, and whatever else was asked for.
pub fn of(rendered: Rendered<'_>, include: &Include) -> impl Iterator<Item = Map> {
    let reconciled = rendered.reconciled;
    let mut xr = if include.full_xr { rendered.xr } else { Map::new() };
    xr.merge(&reconciled.composite);

    let results = reconciled.events.into_iter().filter(|_| include.results).map(|event| {
        let severity = if event.is_warning { "Warning" } else { "Normal" };
        map! { "apiVersion" => API_VERSION, "kind" => "Result", "severity" => severity, "reason" => event.reason, "message" => event.message }
    });
    let context = reconciled.context.filter(|_| include.context);
    let context =
        context.map(|fields| map! { "apiVersion" => API_VERSION, "kind" => "Context", "fields" => fields });
    let as_observed = include.observed;
    let composed = rendered.resources.into_iter().map(move |each| {
        each.observed.filter(|_| as_observed).unwrap_or_else(|| with_fixed_times(each.desired))
    });
    std::iter::once(with_fixed_times(xr)).chain(composed).chain(results).chain(context)
}

/// The CLI rewrites the conditions of anything with a status, and so writes `null` where there are none.
fn with_fixed_times(mut object: Map) -> Map {
    if let Some(status @ Value::Map(_)) = object.get("status")
        && let Some(conditions) = read_conditions(status)
    {
        let fixed = |condition| {
            Condition { last_transition_time: Some(Condition::FIXED_TIME.into()), ..condition }.to_value()
        };
        let rewritten = if status["conditions"].is_null() {
            Value::Null
        } else {
            conditions.into_iter().map(fixed).collect()
        };
        object.child("status").insert("conditions", rewritten);
    }
    object
}
