//! Takes the secrets out of a difference.

use tenon_pipeline::Secrets;
use tenon_value::{Map, Path, Segment, Value};

use super::fields::Difference;
use super::{Action, Change};

/// The change that may be shown for a difference between two objects.
pub fn change(difference: Difference, objects: [&Value; 2], secrets: &Secrets) -> Change {
    let Difference { action, field, old_path, path, before, after, string_field } = difference;
    let places = [(objects[0], &old_path), (objects[1], &path)];
    let masked = places.map(|(object, path)| masked_at(object, path, secrets));
    let is_secret =
        places.iter().zip(&masked).any(|((object, path), masked)| path.get(object) != masked.as_ref());
    let [old, new] = masked;
    let (action, field, before, after) = match string_field {
        _ if !is_secret => (action, field, before, after),
        // Even the keys of JSON may be secret, so it is shown as the string that it is.
        Some(whole) => (Action::Modify, whole, old, new),
        None if action == Action::Reorder => (action, field, old, new),
        None => (action, field, before.and(old), after.and(new)),
    };
    Change { field: text(&field, secrets), before, after, is_secret, ..Change::new(action) }
}

pub fn text(text: &str, secrets: &Secrets) -> String {
    secrets.mask(&text.into()).text().to_owned()
}

/// A value may be secret by where it stands. Masking all of its object to learn that would take most of a diff's time.
fn masked_at(object: &Value, path: &Path, secrets: &Secrets) -> Option<Value> {
    let mut masked = &secrets.mask(&only_the_way_to(object, path.segments())?);
    for segment in path.segments() {
        let inner = match segment {
            // A key may have been masked too.
            Segment::Field(name) => {
                masked.get(name).or(masked.entries().find(|(key, _)| *key != "kind").map(|(_, value)| value))
            }
            Segment::Index(_) => masked.items().first(),
        };
        masked = inner.unwrap_or(masked);
    }
    Some(masked.clone())
}

/// With the `kind` of each map on the way, which is what makes a Secret.
fn only_the_way_to(value: &Value, path: &[Segment]) -> Option<Value> {
    Some(match path {
        [] => value.clone(),
        [Segment::Index(index), rest @ ..] => {
            Value::from_iter([only_the_way_to(value.items().get(*index)?, rest)?])
        }
        [Segment::Field(name), rest @ ..] => {
            let kind = value.get("kind").map(|kind| ("kind".into(), kind.clone()));
            Map::from_iter(kind.into_iter().chain([(name.clone(), only_the_way_to(value.get(name)?, rest)?)]))
                .into()
        }
    })
}
