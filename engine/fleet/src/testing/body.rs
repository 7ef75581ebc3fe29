//! What a snapshot says: all that the Composition decides, and nothing that would change without it.

use tenon_pipeline::{Composed, Secrets};
use tenon_value::{Map, Object, Value, map, yaml};

use crate::fleet::Played;
use crate::graph::label;
use crate::tidy::{has_generated_name, without_bookkeeping};

/// The sections that are not empty, each a key of one YAML document.
pub fn of(played: &Played) -> String {
    let (settled, xr) = (&played.settled, played.xr.object());
    let mut composite = map! { "apiVersion" => xr.api_version(), "kind" => xr.kind() };
    composite.extend(status(&settled.reconciled.composite));
    let resources = settled.resources.iter().map(|each| {
        let mut object = without_bookkeeping(&each.applied);
        object.extend(status(&each.desired));
        (label(&each.path).into(), object.into())
    });
    let deleted = settled.reconciled.undesired.iter().map(|(name, _)| Value::from(name.clone()));
    let sections = [
        ("xr", composite.into()),
        ("connectionDetails", connection_keys(played)),
        ("deleted", deleted.collect()),
        ("resources", resources.collect::<Map>().into()),
    ];
    let names = generated_names(&settled.resources, &played.secrets);
    let is_empty = |value: &Value| value.entries().next().is_none() && value.items().is_empty();
    let sections = sections.into_iter().filter(|(_, value)| !is_empty(value));
    // Secrets go first: one that holds a generated name would not be recognised afterwards.
    let sections =
        sections.map(|(key, value)| map! { key => with_names(&played.secrets.mask(&value), &names) });
    sections.map(|section| yaml::to_string(&section.into())).collect()
}

/// The XR's connection details without their values.
fn connection_keys(played: &Played) -> Value {
    let keys = played.settled.connection_details.0.keys();
    Value::Map(keys.map(|key| (key.clone(), Secrets::MASK.into())).collect())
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

/// Each name that is made from a UID, and so differs in a cluster, with what stands for it. The longest is first.
fn generated_names<'r>(resources: &'r [Composed], secrets: &Secrets) -> Vec<(&'r str, String)> {
    let shown = |each: &Composed| format!("<name of {}>", secrets.mask(&label(&each.path).into()).text());
    let generated = resources.iter().filter(|each| has_generated_name(&each.applied));
    let mut names: Vec<_> = generated.map(|each| (each.applied.name(), shown(each))).collect();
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
