//! Which kinds, namespaces and provider configs a desired resource may use, itself or through what it wraps.

use std::collections::BTreeSet;

use tenon_value::{Map, Object, Path, Segment, Value};

use super::input::Allowed;
use super::patterns::{cluster_scoped_twin, full_kind, layers, matches, matches_kind};
use super::{Change, Verdict};
use crate::labels::CLAIM_NAMESPACE;

/// Stands for the namespace of the XR, or else of its claim.
pub const OWN_NAMESPACE: &str = "$own";

pub fn check(allowed: &Allowed<'_>, change: &Change<'_>, verdict: &mut Verdict) {
    let own = Some(change.xr.namespace()).filter(|own| !own.is_empty()).or(change.xr.label(CLAIM_NAMESPACE));
    for (name, object) in &change.desired {
        let mut faults = BTreeSet::new();
        for (depth, layer) in layers(object).enumerate() {
            let namespace = if depth == 0 { destination(change, name, object) } else { layer.namespace() };
            let verb = if depth == 0 { "is" } else { "wraps" };
            faults.extend(kind_fault(allowed, &layer).map(|kind| format!("{verb} {kind}")));
            faults.extend(namespace_faults(allowed, &layer, namespace, own));
            faults.extend(provider_config_fault(allowed, &layer));
            faults.extend(patch_fault(allowed, &layer));
        }
        verdict.violations.extend(faults.into_iter().map(|fault| format!("`{name}` {fault}")));
    }
}

/// The namespace that Crossplane puts a resource in, whatever it asks for.
fn destination<'a>(change: &Change<'a>, name: &str, object: &'a Map) -> &'a str {
    match change.xr.namespace() {
        "" => change.observed.get(name).copied().unwrap_or(object).namespace(),
        own => own,
    }
}

fn kind_fault(allowed: &Allowed<'_>, object: &Map) -> Option<String> {
    let is_allowed = allowed.kinds.as_ref()?.iter().any(|it| matches_kind(it, object.kind(), object.group()));
    (!is_allowed).then(|| format!("a kind that is not in `allowed.kinds`, {}", full_kind(object)))
}

fn namespace_faults(allowed: &Allowed<'_>, object: &Map, namespace: &str, own: Option<&str>) -> Vec<String> {
    let Some(patterns) = &allowed.namespaces else { return Vec::new() };
    let spec = &object["spec"];
    let target = match (object.group(), object.kind()) {
        ("", "Namespace") if object.name().is_empty() => {
            return vec!["is a Namespace with no name to hold against `allowed.namespaces`".to_owned()];
        }
        ("", "Namespace") => object.name(),
        ("helm.crossplane.io" | "helm.m.crossplane.io", "Release") => spec["forProvider"]["namespace"].text(),
        _ => "",
    };
    let secrets = spec["connectionDetails"].items().iter().chain([&spec["writeConnectionSecretToRef"]]);
    let is_allowed = |used: &str| {
        patterns
            .iter()
            .any(|&pattern| if pattern == OWN_NAMESPACE { own == Some(used) } else { matches(pattern, used) })
    };
    [namespace, target]
        .into_iter()
        .chain(secrets.map(|reference| reference["namespace"].text()))
        .filter(|used| !used.is_empty() && !is_allowed(used))
        .map(|used| format!("uses a namespace that is not in `allowed.namespaces`, `{used}`"))
        .collect()
}

fn provider_config_fault(allowed: &Allowed<'_>, object: &Map) -> Option<String> {
    let (patterns, spec) = (allowed.provider_configs.as_ref()?, &object["spec"]);
    ["forProvider", "initProvider", "providerConfigRef"].iter().find_map(|field| spec.get(field))?;
    let is_namespaced = cluster_scoped_twin(object.group()).is_some();
    let field = |name, default| spec["providerConfigRef"][name].as_str().unwrap_or(default);
    let name = field("name", "default");
    let kind = field("kind", if is_namespaced { "ClusterProviderConfig" } else { "ProviderConfig" });
    let is_allowed = patterns.iter().any(|pattern| {
        let (of_kind, of_name) = pattern.split_once('/').unwrap_or((kind, pattern));
        of_kind == kind && matches(of_name, name)
    });
    (!is_allowed).then(|| format!("uses a config that is not in `allowed.providerConfigs`, `{kind}/{name}`"))
}

/// An `Object` can take fields of its manifest from other objects, which no function sees.
fn patch_fault(allowed: &Allowed<'_>, object: &Map) -> Option<String> {
    layers(object).nth(1)?;
    let guarded: [(bool, &[&str]); 4] = [
        (allowed.kinds.is_some(), &["apiVersion"]),
        (allowed.kinds.is_some(), &["kind"]),
        (allowed.namespaces.is_some(), &["metadata", "namespace"]),
        (allowed.provider_configs.is_some(), &["spec", "providerConfigRef"]),
    ];
    let overlaps = |a: &[Segment], b: &[Segment]| a.starts_with(b) || b.starts_with(a);
    let patched = object["spec"]["references"].items().iter().filter_map(patched_field).find(|patched| {
        guarded
            .iter()
            .any(|(is_on, field)| *is_on && overlaps(patched.segments(), Path::of(field).segments()))
    })?;
    Some(format!("takes its manifest's `{patched}` from another object, so `allowed` cannot be checked"))
}

fn patched_field(reference: &Value) -> Option<Path> {
    let source = reference.get("patchesFrom")?["fieldPath"].as_str();
    reference["toFieldPath"].as_str().or(source)?.parse().ok()
}
