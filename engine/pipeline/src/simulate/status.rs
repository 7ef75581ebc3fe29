//! The status of a custom resource, while it is well and during a passing fault.

use tenon_value::{Map, Object, Value};

use super::outputs::Block;
use super::seed::Seed;
use super::values::{STATES, is_state};
use super::{Remark, built_in, is_wrapper, or_insert};
use crate::Condition;
use crate::conditions::set_conditions;

/// Outputs that hold an input and whatever the provider adds to it.
const TOTALS: [(&str, &str); 4] = [
    ("tagsAll", "tags"),
    ("effectiveLabels", "labels"),
    ("terraformLabels", "labels"),
    ("effectiveAnnotations", "annotations"),
];

pub fn healthy(object: &Map, schema: Option<&Value>, seed: &Seed, remarks: &mut Vec<Remark>) -> Map {
    let kind = || format!("{}.{}", object.kind(), object.group());
    let fields = schema.map(|schema| &schema["properties"]["status"]["properties"]);
    let is_managed = object["spec"].get("forProvider").is_some()
        || fields.is_some_and(|fields| fields.get("atProvider").is_some());
    let mut status = Map::new();
    match schema {
        _ if is_wrapper(object) => {}
        Some(schema) if is_managed => status.insert("atProvider", at_provider(object, schema, seed, remarks)),
        Some(schema) => status = of_operator(object, &schema["properties"]["status"], seed, remarks),
        None if is_managed => {
            let mut observed = inputs(object);
            add_identifiers(observed.make_map(), seed);
            status.insert("atProvider", observed);
            let outputs = if seed.is_of("aws") { "`id` and `arn`" } else { "`id`" };
            remarks.push(Remark::gap(format!(
                "{} has no CRD: it gets no defaults, and no outputs but {outputs}",
                kind()
            )));
        }
        None => remarks.push(Remark::gap(format!(
            "{} has no CRD: it gets no defaults, and no status but Ready",
            kind()
        ))),
    }
    let ready = Condition::new("Ready", "True", "Available");
    let synced = is_managed.then(|| Condition::new("Synced", "True", "ReconcileSuccess"));
    let message = fields.is_some_and(|fields| {
        fields["conditions"]["items"]["required"].items().iter().any(|field| field.text() == "message")
    });
    let conditions = std::iter::once(ready).chain(synced).map(|mut condition| {
        condition.message = if message { "simulated" } else { "" }.into();
        condition.to_value()
    });
    status.insert("conditions", conditions.collect::<Value>());
    if fields.is_some_and(|fields| {
        fields.get("observedGeneration").is_some_and(|field| field["type"].text() == "integer")
    }) {
        status.insert("observedGeneration", object.metadata()["generation"].clone());
    }
    status
}

/// `forProvider`, over `initProvider`.
fn inputs(object: &Map) -> Value {
    let spec = &object["spec"];
    let (Some(initial), Some(lasting)) = (spec["initProvider"].as_map(), spec["forProvider"].as_map()) else {
        return spec["forProvider"].clone();
    };
    let mut both = initial.clone();
    both.merge(lasting);
    both.into()
}

fn add_identifiers(observed: &mut Map, seed: &Seed) {
    or_insert(observed, "id", seed.id.clone());
    if seed.is_of("aws") {
        or_insert(observed, "arn", seed.arn());
    }
}

fn at_provider(object: &Map, schema: &Value, seed: &Seed, remarks: &mut Vec<Remark>) -> Value {
    let part = |top: &str, name: &str| &schema["properties"][top]["properties"][name];
    let (schema, mut inputs) = (part("status", "atProvider"), inputs(object));
    let Some(fields) = schema["properties"].as_map() else {
        if schema["x-kubernetes-preserve-unknown-fields"] != Value::Bool(true) {
            return Map::new().into();
        }
        remarks.push(Remark::gap(format!("the outputs of {}: its CRD names none", object.kind())));
        add_identifiers(inputs.make_map(), seed);
        return inputs;
    };
    let mut observed = Block::root(schema, part("spec", "forProvider")).observe(&inputs, seed);
    for (total, input) in TOTALS {
        if fields.contains_key(total) && inputs[input].as_map().is_some() {
            observed.insert(total, inputs[input].clone());
        }
    }
    // An RDS Instance has its host in `address`, and adds the port in `endpoint`.
    if seed.is_database()
        && observed["endpoint"].as_str().is_some()
        && observed["endpoint"] == observed["address"]
    {
        let port = observed["port"].as_i64().unwrap_or(seed.port());
        observed.insert("endpoint", format!("{}:{port}", seed.host()));
    }
    if fields.contains_key("outputs") && !observed.contains_key("outputs") {
        remarks.push(Remark::gap(format!("the `outputs` of {}: its CRD does not name them", object.kind())));
    }
    observed.into()
}

/// The status of a resource that is no provider's.
fn of_operator(object: &Map, schema: &Value, seed: &Seed, remarks: &mut Vec<Remark>) -> Map {
    let status = Block::root(schema, &Value::Null).observe(&Value::Null, seed);
    let is_open = schema["x-kubernetes-preserve-unknown-fields"] == Value::Bool(true);
    if !is_open && schema["properties"]["conditions"]["items"]["properties"].get("status").is_none() {
        let kind = object.kind();
        remarks.push(Remark::guess(format!(
            "{kind} becomes Ready, though its CRD has no place for that condition"
        )));
    }
    status
}

/// Owns up to the states that neither the spec nor the user has given.
pub fn guessed_states(object: &Map, said: &Map) -> impl Iterator<Item = Remark> {
    ["phase", "state", "status"].into_iter().filter_map(|name| {
        let status = &object["status"];
        let state = status["atProvider"][name].as_str().or(status[name].as_str())?;
        let is_given = [&object["spec"]["forProvider"][name], &said["atProvider"][name], &said[name]]
            .iter()
            .any(|given| !given.is_null());
        (!is_given)
            .then(|| Remark::guess(format!("the `{name}` of a healthy {} is `{state}`", object.kind())))
    })
}

/// The same resource during a passing fault. Its IDs stay.
pub fn unready(object: &Map) -> Map {
    let mut object = object.clone();
    if built_in::is_built_in(&object) {
        built_in::disturb(&mut object);
        return object;
    }
    disturb_states(object.child("status"));
    if is_wrapper(&object)
        && let Some(manifest) = object["status"]["atProvider"]["manifest"].as_map().map(unready)
    {
        object.child("status").child("atProvider").insert("manifest", manifest);
    }
    set_conditions(&mut object, [Condition::new("Ready", "False", "Unavailable")]);
    object
}

/// Templates ask `state` or `health.status` as often as they ask the Ready condition.
fn disturb_states(status: &mut Map) {
    for (name, value) in status.iter_mut() {
        match value {
            Value::Map(inner) if matches!(name.as_str(), "atProvider" | "health") => disturb_states(inner),
            Value::Bool(is_ready) if name == "ready" => *is_ready = false,
            Value::String(state) if is_state(name) => {
                if let Some((_, unwell)) = STATES.iter().find(|(well, _)| state == well) {
                    *state = (*unwell).into();
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use tenon_value::yaml::parse;

    use super::*;

    fn status_in_a_blip(object: &str) -> Value {
        unready(parse(object).expect("it is YAML").as_map().expect("it is a map"))["status"].clone()
    }

    #[test]
    fn a_blip_changes_conditions_and_states_but_no_id() {
        let status = status_in_a_blip(
            "{apiVersion: helm.crossplane.io/v1, kind: Release, status: {
               atProvider: {id: running, state: deployed}, conditions: [{type: Ready, status: 'True'}]}}",
        );
        assert_eq!(status["atProvider"], parse("{id: running, state: pending-upgrade}").unwrap());
        assert_eq!(
            Vec::from_iter(status["conditions"].items().iter().map(|each| each["status"].text())),
            ["False"]
        );
    }

    #[test]
    fn a_blip_reaches_the_manifest_of_an_object() {
        let status = status_in_a_blip(
            "{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, status: {atProvider: {manifest: {
               apiVersion: apps/v1, kind: Deployment,
               status: {replicas: 1, availableReplicas: 1, conditions: [{type: Available, status: 'True'}]}}}}}",
        );
        let expected = parse("{replicas: 1, conditions: [{type: Available, status: 'False'}]}").unwrap();
        assert_eq!(status["atProvider"]["manifest"]["status"], expected);
    }
}
