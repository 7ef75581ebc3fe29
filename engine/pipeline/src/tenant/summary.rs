//! What came of a tenant's passes, and what is to be said about them.

use std::collections::HashSet;

use tenon_value::{Diagnostic, Manifest, Map, Object, Severity, Str};

use super::node::{Life, Node, label};
use super::pass::{Deletion, Log};
use super::report::report;
use super::{Tenant, World};
use crate::protocol::SecretData;
use crate::{Event, Reconciled};

/// A tenant at rest.
#[derive(Debug)]
#[non_exhaustive]
pub struct Settled {
    /// The last reconcile of the outermost XR, with the events, findings and deletions of all XRs.
    pub reconciled: Reconciled,
    /// Every composed resource. A nested XR is followed by its own.
    pub resources: Vec<Composed>,
    /// If it has converged, notes on how, and on what was simulated.
    pub report: Vec<Diagnostic>,
    /// The outermost XR's connection details.
    pub connection_details: SecretData,
    /// The paths of the resources from before an upgrade that some pass deleted, be they back by now or not.
    pub deleted: Vec<Vec<Str>>,
}

/// A resource that some XR of a tenant composes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Composed {
    /// Its name in its Composition, after those of the nested XRs that lead to it.
    pub path: Vec<Str>,
    /// What Crossplane applies. A nested XR also has what its own reconcile wrote to it.
    pub desired: Map,
    /// Only what Crossplane applies.
    pub applied: Map,
    /// What its XR last saw of it.
    pub observed: Option<Map>,
    /// The pass in which it appeared, counted from 1.
    pub pass: usize,
}

pub fn summarise(
    tenant: &Tenant<'_>,
    log: Log<'_>,
    outcome: Result<(), Diagnostic>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Settled, Diagnostic> {
    let mut reconciled = tenant.root.last.as_ref().map(|last| last.reconciled.clone()).unwrap_or_default();
    (reconciled.used_clock, reconciled.used_randomness) = (log.used_clock, log.used_randomness);
    let (first, mut errors) = (warnings.len(), Vec::new());
    tenant.root.walk(&mut |path, node| {
        warnings.extend(node.warnings.iter().map(|warning| within(warning.clone(), path)));
        errors.extend(node.error.clone().map(|error| in_pass(within(error, path), tenant)));
        if let Some(nested) = node.last.as_ref().filter(|_| !path.is_empty()) {
            add_nested(&mut reconciled, &nested.reconciled, path);
        }
    });
    errors.extend(outcome.err());
    if let Some(last) = errors.pop() {
        warnings.extend(errors);
        return Err(last);
    }
    let mut said: HashSet<_> =
        warnings[first..].iter().chain(&reconciled.findings).map(ToString::to_string).collect();
    let passing = log.outdated.into_iter().rev().filter(|(each, ..)| said.insert(each.to_string()));
    let passing: Vec<_> = passing.map(|(each, path, pass)| until(within(each, &path), pass)).collect();
    warnings.extend(
        passing.into_iter().rev().chain(log.deletions.iter().filter(|_| !log.is_quiet).map(short_lived)),
    );
    warnings.extend(unclaimed(tenant));

    let mut resources = Vec::new();
    flatten(&tenant.root, &[], &mut resources);
    let report = if tenant.world.reach.converge && !log.is_quiet {
        report(tenant, &resources, &log.deletions, warnings)
    } else {
        Vec::new()
    };
    let connection_details =
        tenant.root.last.as_ref().map(|last| last.connection_details.clone()).unwrap_or_default();
    let old = log.deletions.iter().filter(|deletion| deletion.passes.0 <= tenant.earlier_passes);
    let deleted =
        old.map(|deletion| [&deletion.path, std::slice::from_ref(&deletion.name)].concat()).collect();
    Ok(Settled { reconciled, resources, report, connection_details, deleted })
}

pub fn within(diagnostic: Diagnostic, path: &[Str]) -> Diagnostic {
    match path.split_last() {
        Some((name, above)) => diagnostic.note(format!("in the nested XR `{}`", label(above, name))),
        None => diagnostic,
    }
}

fn in_pass(error: Diagnostic, tenant: &Tenant<'_>) -> Diagnostic {
    let is_simulated = tenant.world.reach.converge && tenant.root.last.is_some();
    if is_simulated { error.note("with simulated resources, which fixtures can complete") } else { error }
}

/// What is wrong only for a while does not fail a claim: Crossplane tries again.
fn until(mut diagnostic: Diagnostic, pass: usize) -> Diagnostic {
    diagnostic.severity = diagnostic.severity.min(Severity::Warning);
    diagnostic.note(format!("only up to pass {pass}"))
}

fn add_nested(all: &mut Reconciled, nested: &Reconciled, path: &[Str]) {
    let of_xr = |event: &Event| Event {
        message: format!("{}: {}", path.join(" > "), event.message),
        ..event.clone()
    };
    all.events.extend(nested.events.iter().map(of_xr));
    all.findings.extend(nested.findings.iter().map(|finding| within(finding.clone(), path)));
    all.undesired
        .extend(nested.undesired.iter().map(|(name, given)| (label(path, name).into(), given.clone())));
}

fn short_lived(deletion: &Deletion<'_>) -> Diagnostic {
    let Deletion { path, name, passes: (created, deleted), before, after, .. } = deletion;
    let message =
        format!("`{}` is created in pass {created} and deleted in pass {deleted}", label(path, name));
    Diagnostic::warning("deletion", message).at(before.history.blame_loss(name, &after.history))
}

/// Given resources of a nested XR that is neither composed nor given.
fn unclaimed(tenant: &Tenant<'_>) -> Vec<Diagnostic> {
    let mut taken = HashSet::new();
    tenant.root.walk(&mut |_, node| taken.extend(node.given.iter().map(|&given| std::ptr::from_ref(given))));
    let World { observed, .. } = tenant.world;
    let is_stray = |resource: &&&Manifest| {
        let has_owner =
            |owner: &&Manifest| resource.controller().is_some_and(|own| own["name"].text() == owner.name());
        !taken.contains(&std::ptr::from_ref(**resource)) && !observed.iter().any(has_owner)
    };
    let warn = |resource: &&Manifest| {
        let message =
            format!("the observed {} belongs to an XR that is not composed", resource.display_name());
        Diagnostic::warning("ignored-observed", message).at(resource.origin.field(&["metadata", "name"]))
    };
    observed.iter().filter(is_stray).map(warn).collect()
}

fn flatten(node: &Node<'_>, above: &[Str], all: &mut Vec<Composed>) {
    for (name, resource) in &node.resources {
        let (path, mut desired) = ([above, std::slice::from_ref(name)].concat(), resource.desired.clone());
        let child = if let Life::Nested(child) = &resource.life { Some(child) } else { None };
        if let Some(last) =
            child.filter(|child| !child.composite.is_claimed()).and_then(|child| child.last.as_ref())
        {
            desired.merge(&last.reconciled.composite);
        }
        let observed = node.view.resources.get(name).cloned().unwrap_or_else(|| node.given(name).cloned());
        all.push(Composed {
            path: path.clone(),
            desired,
            applied: resource.desired.clone(),
            observed,
            pass: resource.pass,
        });
        child.into_iter().for_each(|child| flatten(child, &path, all));
    }
}
