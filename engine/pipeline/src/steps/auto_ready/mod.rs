//! function-auto-ready: marks a desired resource ready once the observed one is.

mod health;

use std::collections::BTreeMap;

use serde::Deserialize;
use tenon_value::go::duration;
use tenon_value::{Diagnostic, Map};

pub use health::health_of;

use super::input::{self, Metadata};
use crate::protocol::{Ready, Request, Response, SecretData};
use crate::{Call, read_conditions};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Input<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Metadata<'a>,
    ttl: &'a str,
    cel_health_check_customization: Option<BTreeMap<&'a str, &'a str>>,
    cel_health_check_customization_from: Option<&'a str>,
}

pub fn run(request: &Request, default_ttl: i64, call: &mut Call<'_>) -> Result<Response, Diagnostic> {
    let input: Input<'_> = input::read(request, call)?;
    let ttl = if input.ttl.is_empty() { Some(default_ttl) } else { duration::parse(input.ttl) };
    let ttl = ttl.ok_or_else(|| {
        Diagnostic::error("invalid-input", "`ttl` is not a duration such as `5m`")
            .at(call.input_field(&["ttl"]))
    })?;
    if input.cel_health_check_customization.is_some() || input.cel_health_check_customization_from.is_some() {
        call.warn(|call| {
            let message =
                "CEL health checks are ignored, as upstream ignores them unless its alpha feature gate is on";
            Diagnostic::warning("ignored-setting", message).at(call.input_field(&[]))
        });
    }

    let mut response = Response::to(request, ttl);
    for (name, desired) in &mut response.desired.get_or_insert_default().resources {
        // Upstream writes every desired resource back, and does not copy connection details.
        desired.object.get_or_insert_default();
        desired.connection_details = SecretData::default();
        let observed =
            request.observed.as_ref().and_then(|observed| observed.resources.get(name)?.object.as_ref());
        if desired.ready == Ready::Unspecified && observed.is_some_and(is_ready) {
            desired.ready = Ready::True;
        }
    }
    Ok(response)
}

fn is_ready(object: &Map) -> bool {
    health_of(object) == Some(true) || has_ready_condition(object)
}

fn has_ready_condition(object: &Map) -> bool {
    let conditions = read_conditions(&object["status"]).unwrap_or_default();
    conditions.iter().find(|condition| condition.kind == "Ready").is_some_and(|ready| ready.status == "True")
}
