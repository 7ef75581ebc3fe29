//! What a snapshot says: all that the Composition decides, and nothing that would change without it.

use tenon_pipeline::{Composed, Secrets};
use tenon_value::{Map, Object, Value, map, yaml};

use crate::fleet::Played;
use crate::graph::label;
use crate::tidy::{has_generated_name, without_bookkeeping};

/// The sections that are not empty, each a key of one YAML document.
pub fn of(played: &Played) -> String {
    let (settled, xr) = (&played.settled, played.xr.object());
    let names = generated_names(&settled.resources);
    let shown = |object: Map| with_names(&hide(&object.into(), &played.secrets), &names);
    let mut composite = map! { "apiVersion" => xr.api_version(), "kind" => xr.kind() };
    composite.extend(status(&settled.reconciled.composite));
    let resources = settled.resources.iter().map(|each| {
        let mut object = without_bookkeeping(&each.applied);
        object.extend(status(&each.desired));
        (label(&each.path).into(), shown(object))
    });
    let keys = settled.connection_details.0.keys().map(|key| Value::from(key.clone()));
    let deleted = settled.reconciled.undesired.iter().map(|(name, _)| Value::from(name.clone()));
    let sections = [
        ("xr", shown(composite)),
        ("connectionDetails", keys.collect()),
        ("deleted", deleted.collect()),
        ("resources", resources.collect::<Map>().into()),
    ];
    let sections =
        sections.into_iter().filter(|(_, value)| value.entries().count() + value.items().len() > 0);
    sections.map(|(key, value)| yaml::to_string(&map! { key => value }.into())).collect()
}

/// An object's status, without times and the condition that only says that Crossplane is watching.
fn status(object: &Map) -> Option<(tenon_value::Str, Value)> {
    let mut status = object["status"].as_map()?.clone();
    if let Some(Value::List(conditions)) = status.get("conditions") {
        let kept = conditions.iter().filter(|each| each["reason"].text() != "WatchCircuitClosed");
        let timeless = kept.cloned().map(|mut condition| {
            if let Value::Map(fields) = &mut condition {
                fields.remove("lastTransitionTime");
            }
            condition
        });
        let timeless: Value = timeless.collect();
        status.insert("conditions", timeless);
    }
    Some(("status".into(), status.into()))
}

/// A value with only the keys of each Secret in it, and with no secret anywhere else.
pub fn hide(value: &Value, secrets: &Secrets) -> Value {
    secrets.mask(&keys_only(value))
}

fn keys_only(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(keys_only).collect(),
        Value::Map(object) => {
            let fields = object.iter().map(|(key, value)| {
                let is_data = object.kind() == "Secret" && matches!(key.as_str(), "data" | "stringData");
                let shown = match value {
                    Value::Map(data) if is_data => {
                        Value::Map(data.keys().map(|key| (key.clone(), Secrets::MASK.into())).collect())
                    }
                    _ if is_data && !value.is_null() => Secrets::MASK.into(),
                    _ => keys_only(value),
                };
                (key.clone(), shown)
            });
            Value::Map(fields.collect())
        }
        other => other.clone(),
    }
}

/// Each name that is made from a UID, and so differs in a cluster, with what stands for it. The longest is first.
fn generated_names(resources: &[Composed]) -> Vec<(&str, String)> {
    let generated = resources.iter().filter(|each| has_generated_name(&each.applied));
    let mut names: Vec<_> =
        generated.map(|each| (each.applied.name(), format!("<name of {}>", label(&each.path)))).collect();
    names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    names
}

fn with_names(value: &Value, names: &[(&str, String)]) -> Value {
    match value {
        Value::String(text) if names.iter().any(|(name, _)| text.contains(name)) => {
            names.iter().fold(text.to_string(), |text, (name, shown)| text.replace(name, shown)).into()
        }
        Value::List(items) => items.iter().map(|item| with_names(item, names)).collect(),
        Value::Map(map) => {
            Value::Map(map.iter().map(|(key, value)| (key.clone(), with_names(value, names))).collect())
        }
        other => other.clone(),
    }
}
