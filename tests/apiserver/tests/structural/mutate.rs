//! Makes the mistakes that people make, and some that they do not. A mutated object may still be valid.

use std::sync::LazyLock;

use tenon_value::{List, Map, Value};

use crate::fixture;
use crate::generate::Generator;
use crate::random::Random;

static METADATA: LazyLock<Value> = LazyLock::new(|| fixture(include_str!("fixtures/metadata.yaml")));

/// Changes one thing in a resource, but not its own `apiVersion` or `kind`.
pub fn mutate(resource: &mut Map, random: &mut Random) {
    let parts: Vec<_> = resource
        .keys()
        .filter(|key| !["apiVersion", "kind", "metadata"].contains(&key.as_str()))
        .cloned()
        .collect();
    match random.below(20) {
        0..3 => mutate_metadata(resource, random),
        3 => resource.insert(*random.pick(&["sepc", "spec", "status"]), anything(random)),
        _ if parts.is_empty() => mutate_metadata(resource, random),
        4 => drop(resource.remove(random.pick(&parts).as_str())),
        _ => mutate_within(resource.entry(random.pick(&parts).as_str()), random),
    }
}

fn mutate_metadata(resource: &mut Map, random: &mut Random) {
    let changes = random.pick(METADATA.items()).entries();
    resource.child("metadata").extend(changes.map(|(name, value)| (name.clone(), value.clone())));
}

fn anything(random: &mut Random) -> Value {
    Generator { random, room: 0 }.anything()
}

fn mutate_within(value: &mut Value, random: &mut Random) {
    match value {
        Value::Map(map) if map["kind"].text() == "Inner" && random.percent(40) => {
            mutate_metadata(map, random)
        }
        Value::Map(map) if !map.is_empty() && random.percent(80) => {
            let name = map.at(random.below(map.len())).0.clone();
            mutate_within(map.entry(&name), random);
        }
        Value::List(items) if !items.is_empty() && random.percent(50) => {
            let index = random.below(items.len());
            mutate_within(&mut items.make_mut()[index], random);
        }
        _ if random.percent(12) => *value = Value::Null,
        _ if random.percent(25) => *value = anything(random),
        Value::Map(map) => mutate_map(map, random),
        Value::List(items) => mutate_list(items, random),
        Value::String(text) if random.percent(30) => *text = text.repeat(random.below(4)),
        Value::String(text) => *text = random.typo(text).into(),
        Value::Bool(flag) => *value = flag.to_string().into(),
        _ => {
            let step = random.pick(&[-10.0, -1.0, -0.5, 0.25, 1.0, 10.0, 4e9]);
            *value = Value::number(value.as_f64().unwrap_or_default() + step);
        }
    }
}

fn mutate_map(map: &mut Map, random: &mut Random) {
    if map.is_empty() || random.percent(25) {
        return map.insert(random.typo("extra"), anything(random));
    }
    let name = map.at(random.below(map.len())).0.clone();
    if let Some(value) = map.remove(&name).filter(|_| random.percent(50)) {
        map.insert(random.typo(&name), value);
    }
}

fn mutate_list(items: &mut List, random: &mut Random) {
    match random.below(5) {
        _ if items.is_empty() => items.push(anything(random)),
        0 => items.clear(),
        1 => items.make_mut().reverse(),
        2 => items.push(anything(random)),
        _ => items.push(random.pick(items).clone()),
    }
}
