//! The SDK as a function's author uses it.

use tenon_guest::testing::{call, json, object, value};
use tenon_guest::{Request, Response, Result};

#[test]
fn paths_reach_items_and_keys_with_dots() {
    let mut xr = object(json!({"spec": {"zones": ["a", {"b": 1}], "labels": {"x.io/y": "z"}}}));
    assert_eq!(xr.read("spec.zones[1].b"), Ok(1));
    assert_eq!(xr.read("spec.labels[x.io/y]"), Ok("z"));
    assert_eq!(xr.read::<Option<u8>>("spec.zones[7].b"), Ok(None));
    for path in ["", "spec.", "a..b", "a[", "a[]", "a[b]c"] {
        assert_eq!(xr.at(path).unwrap_err().to_string(), format!("`{path}` is not a field path"));
    }
    xr.set("status.a[b.c]", true).unwrap();
    assert_eq!(xr["status"], value(json!({"a": {"b.c": true}})));
    let error = xr.set("spec.zones[0].x", 1).unwrap_err();
    assert_eq!(error.to_string(), "`spec.zones[0].x` leads through a string that has no `x`");
}

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    sizes: Vec<u8>,
}

fn count(request: &Request, response: &mut Response) -> Result {
    response.xr().set("status.count", request.config::<Config>()?.sizes.len() as u32)
}

#[test]
fn a_fault_in_the_config_is_fatal_and_names_the_field_but_not_its_value() {
    for (config, message) in [
        (json!(null), None),
        (json!({"sizes": [1, "secret"]}), Some("`config.sizes[1]`: expected a whole number, found a string")),
        (json!({"sizes": [1.5]}), Some("`config.sizes[0]`: expected a whole number, found a number")),
        (json!({"sizes": [256]}), Some("`config.sizes[0]`: the value is out of range")),
        (json!({"size": 1}), Some("`config.size`: there is no such field, only sizes")),
        (json!([[1]]), Some("`config`: expected a map, found a list")),
    ] {
        assert_eq!(call(count, json!({"config": config})).fatal(), message);
    }
}

#[test]
fn a_function_sees_every_part_of_the_request() {
    fn look(request: &Request, response: &mut Response) -> Result {
        assert_eq!(request.observed().resources["a"].object["kind"].text(), "A");
        assert_eq!(request.required("found"), Some(vec![object(json!({"kind": "B"}))]));
        assert_eq!((request.required("none"), request.required("unasked")), (Some(vec![]), None));
        assert_eq!(request.credential("db", "user"), Some(&b"admin"[..]));
        response.context.insert("new", request.context()["old"].clone());
        Ok(())
    }
    let request = json!({
        "observed": {"a": {"kind": "A"}}, "context": {"old": [1]},
        "required": {"found": [{"kind": "B"}], "none": []}, "credentials": {"db": {"user": "admin"}},
    });
    assert_eq!(call(look, request).context, object(json!({"old": [1], "new": [1]})));
}
