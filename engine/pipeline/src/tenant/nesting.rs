//! Makes an XR of a composed resource, and keeps nesting within bounds.

use std::rc::Rc;

use tenon_value::{Diagnostic, Manifest, Map, Object, Path, Str, Value};

use super::World;
use super::node::Node;
use crate::reconcile::Reconciliation;
use crate::{Composite, Composition};

/// How many XRs may lie between a claim and a resource.
const MAX_DEPTH: usize = 16;

pub struct Ancestor<'a> {
    pub composite: Composite,
    pub last: Rc<Reconciliation<'a>>,
}

fn is_controlled_by(resource: &Manifest, xr: &Map) -> bool {
    let is_xr = |owner: &Value| (owner["kind"].text(), owner["name"].text()) == (xr.kind(), xr.name());
    resource.controller().is_some_and(is_xr)
        && (xr.namespace().is_empty() || xr.namespace() == resource.namespace())
}

/// The given resources but for those of nested XRs.
pub fn given_to_root<'a>(xr: &Composite, world: World<'a>) -> Vec<&'a Manifest> {
    let is_nested = |resource: &Manifest| {
        let Some(Value::Map(owner)) = resource.controller() else { return false };
        let is_given = || world.observed.iter().any(|other| is_controlled_by(resource, &other.object));
        world.reach.nested
            && !is_controlled_by(resource, xr.object())
            && world.plane.composes(owner)
            && (owner.kind() != xr.object().kind() || is_given())
    };
    world.observed.iter().copied().filter(|resource| !is_nested(resource)).collect()
}

pub fn child<'a>(
    desired: &Map,
    name: &str,
    parent: &Node<'a>,
    now: &Reconciliation<'a>,
    world: World<'a>,
) -> Result<Node<'a>, Diagnostic> {
    let mut object =
        parent.given(name).filter(|given| given.kind() == desired.kind()).cloned().unwrap_or_default();
    let mut applied = desired.clone();
    applied.remove("status");
    object.merge(&applied);
    let given: Vec<_> =
        world.observed.iter().copied().filter(|each| is_controlled_by(each, &object)).collect();
    if let Some(owner) =
        given.first().and_then(|first| first.controller()).filter(|_| object.uid().is_empty())
    {
        object.child("metadata").insert("uid", owner["uid"].clone());
    }
    let written = Manifest {
        object,
        origin: now.composition.manifest().origin.child(&Path::of(&["spec", "pipeline"])),
    };
    let composite = Composite::new(&written, world.plane.xrd(desired))
        .map_err(|error| now.blame_composer(error, name))?;
    Ok(Node::new(composite, given))
}

/// A nested XR has no file of its own, so an error in it points at what composed it.
pub fn at_composer(error: Diagnostic, ancestors: &[Ancestor<'_>], path: &[Str]) -> Diagnostic {
    match ancestors.last().zip(path.last()) {
        Some((parent, name)) => parent.last.blame_composer(error, name),
        None => error,
    }
}

/// A Composition may compose its own kind, as long as that ends.
pub fn check(
    xr: &Composite,
    composition: &Composition,
    ancestors: &[Ancestor<'_>],
    path: &[Str],
) -> Result<(), Diagnostic> {
    let is_same = |ancestor: &Ancestor<'_>| {
        std::ptr::eq(ancestor.last.composition, composition)
            && inputs_of(&ancestor.composite) == inputs_of(xr)
    };
    // The outermost XR may be told from its copies by its name.
    let message = if ancestors.iter().skip(1).any(is_same) {
        format!("this {} is composed by another like it, so nesting would never end", xr.object().kind())
    } else if ancestors.len() >= MAX_DEPTH {
        format!("XRs are nested more than {MAX_DEPTH} deep")
    } else {
        return Ok(());
    };
    let kinds: Vec<_> =
        ancestors.iter().map(|each| &each.composite).chain([xr]).map(|each| each.object().kind()).collect();
    let links = ancestors.iter().zip(path).zip(kinds.windows(2)).map(|((ancestor, name), kinds)| {
        format!(
            "Composition `{}` of {} composes the {} `{name}`",
            ancestor.last.composition.name(),
            kinds[0],
            kinds[1]
        )
    });
    let error = Diagnostic::error("endless-nesting", format!("{message}: {}", kinds.join(" > ")));
    let mut said = std::collections::BTreeSet::new();
    Err(links
        .filter(|link| said.insert(link.clone()))
        .fold(at_composer(error, ancestors, path), Diagnostic::note))
}

/// What a template is likely to end its recursion by.
fn inputs_of(xr: &Composite) -> (Map, Option<&Map>, Option<&Map>) {
    let mut spec = xr.object()["spec"].as_map().cloned().unwrap_or_default();
    for field in ["claimRef", "crossplane", "resourceRefs", "writeConnectionSecretToRef"] {
        spec.remove(field);
    }
    (spec, xr.object().labels(), xr.object().annotations())
}
