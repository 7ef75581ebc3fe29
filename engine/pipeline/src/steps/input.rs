//! What the inputs of all steps have in common.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tenon_value::{Diagnostic, Map, typed};

use crate::Call;
use crate::protocol::Request;

/// Reads a step's input. Crossplane's SDK refuses unknown fields, so the type must do that too.
pub fn read<'r, T: Deserialize<'r>>(request: &'r Request, call: &Call<'_>) -> Result<T, Diagnostic> {
    static NONE: Map = Map::new();
    typed::from_map(request.input.as_ref().unwrap_or(&NONE))
        .map_err(|error| error.into_diagnostic("invalid-input", "input", call.input_origin))
}

/// An input's `metadata`. Nothing reads it, but it must be well formed.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Metadata<'a> {
    name: &'a str,
    generate_name: &'a str,
    namespace: &'a str,
    self_link: &'a str,
    uid: &'a str,
    resource_version: &'a str,
    generation: i64,
    creation_timestamp: &'a str,
    deletion_timestamp: &'a str,
    deletion_grace_period_seconds: i64,
    labels: BTreeMap<&'a str, &'a str>,
    annotations: BTreeMap<&'a str, &'a str>,
    owner_references: Vec<IgnoredAny>,
    finalizers: Vec<&'a str>,
    managed_fields: Vec<IgnoredAny>,
}
