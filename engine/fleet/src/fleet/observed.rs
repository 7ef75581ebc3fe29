//! Decides whose each observed resource is.

use std::collections::BTreeMap;

use tenon_pipeline::Composite;
use tenon_value::{Diagnostic, Manifest, Object};

use super::Member;

/// With one XR all are its own, as in Crossplane's CLI. With several, each resource must say whose it is.
pub fn assign(observed: &[Manifest], members: &mut [Member], diagnostics: &mut Vec<Diagnostic>) {
    if let [only] = members {
        only.observed = (0..observed.len()).collect();
    } else {
        let owners: Vec<_> = {
            let mut by_name = BTreeMap::<&str, Vec<(usize, &Composite)>>::new();
            for (index, composite) in members
                .iter()
                .enumerate()
                .filter_map(|(index, member)| Some((index, member.composite.as_ref().ok()?)))
            {
                composite.names().for_each(|name| by_name.entry(name).or_default().push((index, composite)));
            }
            let owner_of = |resource: &Manifest| {
                let candidates =
                    Composite::names_in(&resource.object).filter_map(|name| by_name.get(name)).flatten();
                candidates
                    .into_iter()
                    .find(|(_, composite)| composite.owns(&resource.object))
                    .map(|(index, _)| *index)
            };
            observed.iter().map(owner_of).collect()
        };
        for (index, (resource, owner)) in observed.iter().zip(owners).enumerate() {
            match owner {
                Some(owner) => members[owner].observed.push(index),
                None => diagnostics.push(unowned(resource)),
            }
        }
    }
    for Member { composite, observed: own, .. } in members {
        if let Ok(composite) = composite {
            composite.adopt_identity(own.iter().map(|&index| &observed[index].object));
        }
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
