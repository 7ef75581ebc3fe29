//! Plays the providers' part for every resource that is no XR.

use std::rc::Rc;

use tenon_value::{Object, Str};

use super::World;
use super::node::{Life, Node, Provided};
use crate::Store;
use crate::simulate::{self, Creation};

pub fn play(root: &mut Node<'_>, world: World<'_>) {
    let written = root.composite.written();
    let identity = [written.group(), written.kind(), written.namespace(), written.name()].join("\0");
    // All exist before any is resolved, so that a reference never takes a stand-in for what the same pass made.
    if create(root, &identity, world) {
        let targets = targets(root);
        resolve(root, &[&targets, world.store]);
    }
}

/// Says whether anything was made or changed.
fn create(node: &mut Node<'_>, identity: &str, world: World<'_>) -> bool {
    let Some(composition) = node.composition else { return false };
    let names: Vec<Str> = node.resources.keys().cloned().collect();
    let mut has_changed = false;
    for name in names {
        let (given, identity) = (node.given(&name), format!("{identity}\0{name}"));
        let Some(resource) = node.resources.get_mut(&name) else { continue };
        has_changed |= match &mut resource.life {
            Life::Provided(_) => false,
            Life::Nested(child) => create(child, &identity, world),
            Life::Unattended => {
                let creation = Creation {
                    name: &name,
                    identity: &identity,
                    crd: &|object| world.plane.crd(object),
                    given,
                    fixtures: world.fixtures,
                    connection_keys: &world.plane.outline(composition).connection_keys,
                };
                let simulated = Rc::new(simulate::create(&resource.desired, &creation));
                let (object, remarks) = (simulated.object.clone(), Vec::new());
                resource.life = Life::Provided(Rc::new(Provided { simulated, object, remarks }));
                true
            }
        };
    }
    has_changed
}

fn targets(root: &Node<'_>) -> Store {
    let mut objects = Vec::new();
    root.walk(&mut |_, node| {
        objects.extend(node.resources.values().filter_map(|resource| match &resource.life {
            Life::Provided(provided) => Some(provided.simulated.object.clone()),
            _ => None,
        }));
    });
    objects.into_iter().collect()
}

fn resolve(node: &mut Node<'_>, stores: &[&Store]) {
    for resource in node.resources.values_mut() {
        match &mut resource.life {
            Life::Provided(provided) if provided.simulated.has_references() => {
                let (object, remarks) = provided.simulated.resolve(stores);
                *provided = Rc::new(Provided { simulated: Rc::clone(&provided.simulated), object, remarks });
            }
            Life::Nested(child) => resolve(child, stores),
            _ => {}
        }
    }
}
