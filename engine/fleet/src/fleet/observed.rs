//! Decides whose each observed resource is.

use std::collections::BTreeMap;

use tenon_pipeline::{Composite, Reach};
use tenon_value::{Diagnostic, Manifest, Map, Object};

use super::Member;

/// The group of the Result and Context documents in an earlier output.
const RENDER_GROUP: &str = "render.crossplane.io";

/// With one XR all are its own, as in Crossplane's CLI. With several, each resource must say whose it is.
///
/// The claims and XRs themselves are passed over, so that an earlier output can be observed as it is.
pub fn assign(
    observed: &[Manifest],
    members: &mut [Member],
    reach: Reach,
    diagnostics: &mut Vec<Diagnostic>,
) {
    if observed.is_empty() {
        return;
    }
    let mut strays = Vec::new();
    if let [only] = members {
        only.observed = (0..observed.len()).collect();
    } else {
        let index = Index::new(members);
        let mut owners: Vec<_> = observed.iter().map(|resource| index.owner_of(&resource.object)).collect();
        if reach.nested {
            inherit(observed, &mut owners);
        }
        for (position, owner) in owners.into_iter().enumerate() {
            match owner {
                Some(owner) => members[owner].observed.push(position),
                None => strays.push(&observed[position]),
            }
        }
    }
    for Member { composite, observed: own, .. } in members.iter_mut() {
        if let Ok(composite) = composite {
            composite.adopt_identity(own.iter().map(|&index| &observed[index].object));
            // Only now is the name of a claim's XR known.
            let is_itself = |&index: &usize| composite.is_itself(&observed[index].object);
            if own.iter().any(is_itself) {
                own.retain(|index| !is_itself(index) && observed[*index].group() != RENDER_GROUP);
            }
        }
    }
    let index = Index::new(members);
    strays.retain(|stray| stray.group() != RENDER_GROUP && !index.has(&stray.object));
    diagnostics.extend(strays.into_iter().map(unowned));
}

/// Gives each resource of a nested XR the owner of that XR.
fn inherit(observed: &[Manifest], owners: &mut [Option<usize>]) {
    let mut orphans = BTreeMap::<_, Vec<_>>::new();
    for (position, resource) in
        observed.iter().enumerate().filter(|&(position, _)| owners[position].is_none())
    {
        let controller = resource.controller().map(|xr| (xr["kind"].text(), xr["name"].text()));
        orphans.entry(controller).or_default().push(position);
    }
    let mut owned: Vec<_> = (0..observed.len()).filter(|&position| owners[position].is_some()).collect();
    while let Some(position) = owned.pop() {
        let xr = &observed[position];
        let Some(children) = orphans.get_mut(&Some((xr.kind(), xr.name()))) else { continue };
        let is_in_reach = |&mut child: &mut usize| {
            xr.namespace().is_empty() || observed[child].namespace() == xr.namespace()
        };
        for child in children.extract_if(.., is_in_reach) {
            owners[child] = owners[position];
            owned.push(child);
        }
    }
}

/// The members, with their positions, by each name that they go by.
struct Index<'a>(BTreeMap<&'a str, Vec<(usize, &'a Composite)>>);

impl<'a> Index<'a> {
    fn new(members: &'a [Member]) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (position, member) in members.iter().enumerate() {
            if let Ok(composite) = &member.composite {
                composite
                    .names()
                    .for_each(|name| by_name.entry(name).or_default().push((position, composite)));
            }
        }
        Self(by_name)
    }

    fn owner_of(&self, resource: &Map) -> Option<usize> {
        let mut candidates = Composite::names_in(resource).filter_map(|name| self.0.get(name)).flatten();
        let is_owner = |composite: &Composite| composite.owns(resource) && !composite.is_itself(resource);
        candidates.find(|(_, composite)| is_owner(composite)).map(|(position, _)| *position)
    }

    fn has(&self, object: &Map) -> bool {
        let names = [object.name(), object["spec"]["claimRef"]["name"].text()];
        names
            .into_iter()
            .filter_map(|name| self.0.get(name))
            .flatten()
            .any(|(_, composite)| composite.is_itself(object))
    }
}

fn unowned(resource: &Manifest) -> Diagnostic {
    Diagnostic::warning(
        "ignored-observed",
        format!("the observed {} belongs to nothing that is rendered", resource.display_name()),
    )
    .at(resource.origin.field(&["metadata", "name"]))
    .help("with several XRs, a resource needs a controller reference or Crossplane's labels")
}
