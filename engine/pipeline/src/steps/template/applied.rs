//! What Crossplane last applied to a resource, as far as the observed resource tells.
//!
//! Crossplane applies on the server side, so a field that it stops sending is removed, and one that it starts to
//! send is taken from its provider. The API server records which fields are whose in `metadata.managedFields`.

use tenon_value::{Map, Object, Str, Value, json, map};

use crate::protocol::SecretData;

/// How the name of Crossplane's field manager for composed resources begins.
const MANAGER: &str = "apiextensions.crossplane.io/composed";

/// The fields that Crossplane owns. With no record of that, all that an author can write.
pub fn last_applied(observed: &Map) -> Map {
    let is_ours =
        |entry: &&Value| entry["manager"].text().starts_with(MANAGER) && entry["subresource"].is_null();
    let mut records = observed.metadata()["managedFields"].items().iter().filter(is_ours).peekable();
    let mut applied = if records.peek().is_some() {
        let mut fields = Map::new();
        records.filter_map(|entry| entry["fieldsV1"].as_map()).for_each(|owned| fields.merge(owned));
        with_string_data(owned_of_map(observed, &fields), observed, &fields)
    } else {
        writable(observed)
    };
    applied.remove("status");
    applied.extend([
        ("apiVersion".into(), observed.api_version().into()),
        ("kind".into(), observed.kind().into()),
    ]);
    let metadata = applied.child("metadata");
    for field in ["name", "namespace"] {
        metadata.extend(observed.metadata().get(field).map(|value| (field.into(), value.clone())));
    }
    // Crossplane names the controller itself.
    let owners = metadata.remove("ownerReferences").unwrap_or_default();
    let others = Vec::from_iter(
        owners.items().iter().filter(|owner| owner["controller"] != Value::Bool(true)).cloned(),
    );
    if !others.is_empty() {
        metadata.insert("ownerReferences", Value::from_iter(others));
    }
    applied
}

/// A set of fields with none below it means the whole value.
fn owned(value: &Value, fields: &Value) -> Value {
    match (value, fields.as_map().filter(|fields| !fields.is_empty())) {
        (Value::Map(map), Some(fields)) => owned_of_map(map, fields).into(),
        (Value::List(items), Some(fields)) => owned_of_list(items, fields),
        _ => value.clone(),
    }
}

fn owned_of_map(map: &Map, fields: &Map) -> Map {
    let named = fields.iter().filter_map(|(key, below)| Some((key.strip_prefix("f:")?, below)));
    named.filter_map(|(name, below)| Some((name.into(), owned(map.get(name)?, below)))).collect()
}

/// Items are named by their key fields (`k:`), their value (`v:`) or their index (`i:`).
fn owned_of_list(items: &[Value], fields: &Map) -> Value {
    let selectors = fields.iter().filter_map(|(key, below)| {
        let (how, text) = key.split_once(':')?;
        Some((how, json::parse(text).ok()?, below))
    });
    let selectors = Vec::from_iter(selectors);
    let of_item = |(index, item): (usize, &Value)| {
        selectors.iter().find_map(|(how, selector, below)| match *how {
            "k" if selector.entries().all(|(key, value)| item[key.as_str()] == *value) => {
                let mut kept = selector.as_map()?.clone();
                kept.merge(&owned_of_map(item.as_map()?, below.as_map()?));
                Some(kept.into())
            }
            "v" if selector == item => Some(item.clone()),
            "i" if selector.as_i64() == Some(index as i64) => Some(owned(item, below)),
            _ => None,
        })
    };
    items.iter().enumerate().filter_map(of_item).collect()
}

/// The API server records a Secret's `stringData` as owned, but stores it as `data`.
fn with_string_data(mut applied: Map, observed: &Map, fields: &Map) -> Map {
    let keys = fields["f:stringData"].entries().filter_map(|(key, _)| key.strip_prefix("f:"));
    let stored = std::cell::LazyCell::new(|| SecretData::of_secret(observed));
    for key in keys {
        match stored.0.get(key).map(|bytes| str::from_utf8(bytes)) {
            Some(Ok(text)) => applied.child("stringData").insert(key, text),
            Some(Err(_)) => applied.child("data").insert(key, observed["data"][key].clone()),
            None => {}
        }
    }
    applied
}

fn writable(observed: &Map) -> Map {
    let mut object = observed.clone();
    let written = ["annotations", "generateName", "labels", "ownerReferences"];
    let kept =
        written.iter().filter_map(|&field| Some((field.into(), observed.metadata().get(field)?.clone())));
    let mut metadata: Map = kept.collect();
    // A provider's notes of how creation went. Were these applied again, it could never renew them.
    if let Some(Value::Map(annotations)) = metadata.get_mut("annotations") {
        let lasting =
            annotations.iter().filter(|(key, _)| !key.starts_with("crossplane.io/external-create-"));
        *annotations = lasting.map(|(key, value)| (key.clone(), value.clone())).collect();
    }
    object.insert("metadata", metadata);
    // What the controller of a nested XR or claim keeps in its spec.
    if let Some(Value::Map(spec)) = object.get_mut("spec") {
        let machinery = if spec["crossplane"].as_map().is_some() { spec.child("crossplane") } else { spec };
        machinery.remove("resourceRefs");
    }
    object
}

/// The record that an API server would keep of one apply. Lists are owned whole, as most CRDs have them.
pub fn record_of(applied: &Map) -> Value {
    fn fields(map: &Map) -> Map {
        let below = |value: &Value| Value::Map(value.as_map().map(fields).unwrap_or_default());
        map.iter().map(|(key, value)| (Str::from("f:") + key.as_str(), below(value))).collect()
    }
    Value::from_iter([map! {
        "apiVersion" => applied.api_version(), "fieldsType" => "FieldsV1", "fieldsV1" => fields(applied),
        "manager" => MANAGER, "operation" => "Apply",
    }])
}

#[cfg(test)]
mod tests {
    use tenon_value::yaml::parse;

    use super::*;

    fn applied_of(observed: &str) -> Value {
        last_applied(parse(observed).expect("it is YAML").as_map().expect("it is a map")).into()
    }

    #[test]
    fn only_what_crossplane_owns_is_applied_again() {
        let applied = applied_of(
            r#"
            apiVersion: v1
            kind: Service
            metadata:
              name: web
              uid: '1'
              finalizers: [ours, theirs]
              managedFields:
                - manager: provider
                  fieldsV1: {"f:spec": {"f:clusterIP": {}}}
                - manager: apiextensions.crossplane.io/composed/abc
                  fieldsV1:
                    f:metadata: {f:finalizers: {'v:"ours"': {}}}
                    f:spec:
                      f:selector: {}
                      f:ports: {'k:{"port":80,"protocol":"TCP"}': {.: {}, f:name: {}}}
            spec:
              clusterIP: 10.0.0.1
              selector: {app: web}
              ports: [{port: 443, protocol: TCP}, {port: 80, protocol: TCP, name: http, nodePort: 30000}]
            status: {loadBalancer: {}}"#,
        );
        let expected = "{apiVersion: v1, kind: Service, metadata: {name: web, finalizers: [ours]},
                         spec: {selector: {app: web}, ports: [{port: 80, protocol: TCP, name: http}]}}";
        assert_eq!(applied, parse(expected).unwrap());
    }

    #[test]
    fn string_data_is_found_in_data() {
        let applied = applied_of(
            "{apiVersion: v1, kind: Secret, data: {a: eA==, b: eQ==}, metadata: {name: s, managedFields: [
               {manager: apiextensions.crossplane.io/composed/abc, fieldsV1: {'f:stringData': {'f:a': {}}}}]}}",
        );
        assert_eq!((&applied["stringData"], &applied["data"]), (&parse("{a: x}").unwrap(), &Value::Null));
    }

    #[test]
    fn with_no_record_no_field_is_lost() {
        let applied = applied_of(
            "{apiVersion: a/v1, kind: K, spec: {x: 1}, status: {y: 2}, metadata: {name: k, uid: u, resourceVersion: '7',
               annotations: {crossplane.io/external-name: e, crossplane.io/external-create-pending: t}}}",
        );
        let expected = "{apiVersion: a/v1, kind: K, spec: {x: 1},
                         metadata: {name: k, annotations: {crossplane.io/external-name: e}}}";
        assert_eq!(applied, parse(expected).unwrap());
    }
}
