//! Calls a function natively, in a unit test.

use serde_json::Value as Json;
pub use serde_json::json;

use crate::wire::Writer;
use crate::{Function, Map, Request, Response, State, Value, respond};

/// Calls a function with a request that is encoded as a host would. Any of these keys may be given:
///
/// | Key | Value |
/// |---|---|
/// | `config`, `xr`, `context` | A map |
/// | `observed`, `desired` | Objects by their names in the Composition |
/// | `required` | Lists of objects by the requirements' names |
/// | `credentials` | Maps of strings by the credentials' names |
pub fn call(function: Function, request: Json) -> Response {
    let given = object(request);
    let keys = ["config", "xr", "context", "observed", "desired", "required", "credentials"];
    given.iter().for_each(|(key, _)| assert!(keys.contains(&key), "a request has no `{key}`"));

    let mut observed = state(&given["observed"]);
    observed.composite = Some(map_of(&given["xr"]).into());
    let mut out = Writer::default();
    out.message(2, |out| observed.encode(out));
    out.message(3, |out| state(&given["desired"]).encode(out));
    out.message(4, |out| crate::map! { "config" => given["config"].clone() }.encode(out));
    out.message(5, |out| map_of(&given["context"]).encode(out));
    for (name, data) in map_of(&given["credentials"]).iter() {
        let write = |out: &mut Writer| {
            for (key, value) in map_of(data).iter() {
                out.entry(1, key, |out| out.raw(value.text().as_bytes()));
            }
        };
        out.entry(7, name, |out| out.message(1, write));
    }
    for (name, found) in map_of(&given["required"]).iter() {
        out.entry(8, name, |out| {
            for item in found.items() {
                out.message(1, |out| out.message(1, |out| map_of(item).encode(out)));
            }
        });
    }
    respond(function, &Request::decode(out.0.leak()))
}

/// JSON as a value, to compare with what a function gave.
pub fn value(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => number.as_f64().map_or(Value::Null, Value::Number),
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(value).collect(),
        Json::Object(fields) => {
            Value::Map(fields.into_iter().map(|(key, json)| (key, value(json))).collect())
        }
    }
}

/// A JSON object as a map.
pub fn object(json: Json) -> Map {
    map_of(&value(json))
}

fn map_of(value: &Value) -> Map {
    assert!(matches!(value, Value::Null | Value::Map(_)), "expected a map, found {}", value.describe());
    value.as_map().cloned().unwrap_or_default()
}

fn state(resources: &Value) -> State {
    let mut state = State::default();
    for (name, resource) in map_of(resources).iter() {
        state.resources.insert(name.to_owned().into(), map_of(resource).into());
    }
    state
}
