//! Tells a tenant that is still growing from one that will never come to rest.

use std::collections::{BTreeMap, BTreeSet};

use tenon_value::{Diagnostic, Map, Path, Str, Value};

use super::node::{Node, label};
use crate::reconcile::Subject;
use crate::step::Focus;

/// How many passes may follow the last that brought a new resource.
const MAX_QUIET_PASSES: usize = 32;
const MAX_PASSES: usize = 256;
const MAX_NAMED: usize = 8;

/// The names that lead to an XR, and that of one of its resources, or none for the XR itself.
type Place = (Vec<Str>, Option<Str>);

/// All that the next pass depends on.
type State = BTreeMap<Place, Map>;

#[derive(Default)]
pub struct Progress {
    /// Those since the last new resource: no earlier one can return before that has left again.
    states: Vec<(State, Vec<Map>)>,
    seen: BTreeSet<Place>,
}

impl Progress {
    /// Takes the state after a pass that changed something.
    pub fn record(&mut self, root: &Node<'_>, pass: usize) -> Result<(), Diagnostic> {
        let (mut objects, mut secrets) = (State::new(), Vec::new());
        root.walk(&mut |path, node| {
            objects.insert((path.to_vec(), None), node.xr());
            let desired = node
                .resources
                .iter()
                .map(|(name, each)| ((path.to_vec(), Some(name.clone())), each.desired.clone()));
            objects.extend(desired);
            secrets.extend(node.view.secrets.iter().cloned());
        });
        let known = self.seen.len();
        self.seen.extend(objects.keys().cloned());
        if self.seen.len() > known {
            self.states.clear();
        }
        let state = (objects, secrets);
        // The same state twice in a row means only that references have caught up.
        let period = self.states.iter().rev().position(|earlier| *earlier == state).map(|back| back + 1);
        let message = match period {
            Some(period @ 2..) => {
                format!("this never comes to rest: it repeats itself every {period} passes")
            }
            _ if self.states.len() >= MAX_QUIET_PASSES || pass >= MAX_PASSES => {
                format!("this has not come to rest after {pass} passes")
            }
            _ => {
                self.states.push(state);
                return Ok(());
            }
        };
        let recent = &self.states[self.states.len().saturating_sub(period.unwrap_or(1))..];
        Err(explain(message, root, &state.0, recent.iter().map(|(objects, _)| objects)))
    }
}

/// Names what changes, and points at what writes the first of it.
fn explain<'s>(
    message: String,
    root: &Node<'_>,
    now: &'s State,
    recent: impl Iterator<Item = &'s State>,
) -> Diagnostic {
    // With no path, the object itself comes and goes.
    let mut changes = BTreeMap::<&Place, Option<Path>>::new();
    for other in recent {
        for place in now.keys().chain(other.keys()) {
            match (now.get(place), other.get(place)) {
                (Some(one), Some(two)) => {
                    let field = first_difference(&own_fields(one), &own_fields(two));
                    field.into_iter().for_each(|field| _ = changes.entry(place).or_insert(Some(field)));
                }
                _ => _ = changes.insert(place, None),
            }
        }
    }
    let mut error = Diagnostic::error("oscillation", message);
    for ((path, name), field) in changes.into_iter().take(MAX_NAMED) {
        let subject = match (name, path.split_last()) {
            (Some(name), _) => format!("`{}`", label(path, name)),
            (None, Some((last, above))) => format!("the XR `{}`", label(above, last)),
            (None, None) => "the XR".to_owned(),
        };
        let mut written = None;
        root.walk(&mut |at, node| {
            if let Some(last) = node.last.as_ref().filter(|_| at == path && error.labels.is_empty()) {
                let subject = name.as_deref().map_or(Subject::Composite, Subject::Composed);
                let place = field.clone().unwrap_or_else(|| Path::of(&["kind"]));
                written = last.history.blame(subject, &place, Focus::Value);
            }
        });
        error = error.at(written).note(match field {
            Some(field) => format!("`{field}` of {subject} keeps changing"),
            None => format!("{subject} comes and goes"),
        });
    }
    error.help("a step reads back what it wrote, and writes something else")
}

/// Without what merely follows from the other changes.
fn own_fields(object: &Map) -> Value {
    let mut object = object.clone();
    object.child("status").remove("conditions");
    object.child("spec").remove("resourceRefs");
    object.child("spec").child("crossplane").remove("resourceRefs");
    object.into()
}

fn first_difference(one: &Value, two: &Value) -> Option<Path> {
    match (one, two) {
        (Value::Map(one), Value::Map(two)) => one.keys().chain(two.keys()).find_map(|key| {
            Some(Path::of(&[key]).join(&first_difference(&one[key.as_str()], &two[key.as_str()])?))
        }),
        _ => (one != two).then(Path::default),
    }
}
