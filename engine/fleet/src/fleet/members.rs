//! Picks the claims and XRs out of a run's documents.

use std::collections::{BTreeMap, BTreeSet};

use tenon_pipeline::Composite;
use tenon_value::{Diagnostic, Manifest, Object, Value};

use super::Member;
use crate::catalog::{Catalog, Definition, defined_twice};
use crate::documents::File;

/// The claims and XRs, in the order of their files. Unrelated documents are passed over.
pub fn find(files: &[File], catalog: &Catalog, diagnostics: &mut Vec<Diagnostic>) -> Vec<Member> {
    let kinds: BTreeSet<_> = catalog.composite_kinds().collect();
    let (mut members, mut seen) = (Vec::new(), BTreeMap::new());
    for document in files.iter().flat_map(|file| &file.documents) {
        let before = members.len();
        for written in &document.manifests {
            if !kinds.contains(&(written.group(), written.kind())) {
                diagnostics.extend(without_group(written, &kinds).or_else(|| near_miss(written, &kinds)));
                continue;
            }
            let first = *seen
                .entry((written.group(), written.kind(), written.namespace(), written.name()))
                .or_insert(written);
            let composite = Composite::new(written, catalog.xrd_of(written)).and_then(|composite| {
                if std::ptr::eq(first, written) { Ok(composite) } else { Err(defined_twice(first, written)) }
            });
            members.push(Member { written: written.clone(), composite, observed: Vec::new() });
        }
        // In a schema or a Composition, `1.0` is hardly ever meant as a version.
        let is_definition = document.manifests.iter().any(|manifest| Definition::of(manifest).is_some());
        let matters = |warning: &&Diagnostic| {
            members.len() > before || (is_definition && warning.code != "lost-digits")
        };
        diagnostics.extend(document.warnings.iter().filter(matters).cloned());
        diagnostics.extend(
            document
                .strays
                .iter()
                .filter(|(value, _)| !value["apiVersion"].is_null() && !value["spec"].is_null())
                .map(|(_, origin)| {
                    Diagnostic::warning("unknown-kind", "this document has no `kind`, so it is not rendered")
                        .at(origin.field(&[]))
                }),
        );
    }
    members
}

/// Fails each member whose XR another has too. A claim wins over the XR that it is bound to.
pub fn refuse_shared_xrs(members: &mut [Member]) {
    // Among thousands of claims of one name, two will draw the same suffix.
    let mut drawn = BTreeSet::new();
    for composite in
        members.iter_mut().flat_map(|member| &mut member.composite).filter(|each| each.is_claimed())
    {
        let kind = composite.object().kind().to_owned();
        composite.avoid_names(|name| drawn.contains(&(kind.clone(), name.to_owned())));
        drawn.insert((kind, composite.object().name().to_owned()));
    }
    let mut in_order: Vec<_> = members
        .iter()
        .enumerate()
        .filter_map(|(index, member)| Some((index, member.composite.as_ref().ok()?)))
        .collect();
    in_order.sort_by_key(|(_, composite)| !composite.is_claimed());
    let (mut seen, mut refused) = (BTreeMap::new(), Vec::new());
    for (index, composite) in in_order {
        let (xr, written) = (composite.object(), composite.written());
        let first = *seen.entry((xr.group(), xr.kind(), xr.namespace(), xr.name())).or_insert(written);
        if !std::ptr::eq(first, written) {
            let message = format!("{} is already the XR of {}", xr.display_name(), first.display_name());
            let error = Diagnostic::error("duplicate-object", message)
                .at(written.origin.field(&["metadata", "name"]))
                .label(first.origin.field(&["metadata", "name"]), "it is rendered for this claim");
            refused.push((index, error));
        }
    }
    refused.into_iter().for_each(|(index, error)| members[index].composite = Err(error));
}

/// Refuses a document of a known kind whose `apiVersion` can be no object's.
fn without_group(manifest: &Manifest, kinds: &BTreeSet<(&str, &str)>) -> Option<Diagnostic> {
    // A claim may share its kind with one of Kubernetes' own, such as Service.
    if manifest.api_version().contains('/') || manifest.api_version() == "v1" {
        return None;
    }
    let (group, _) = kinds.iter().find(|(_, kind)| *kind == manifest.kind())?;
    let (problem, field) = match manifest.object["apiVersion"] {
        Value::Null => ("has no `apiVersion`", "kind"),
        _ => ("has an `apiVersion` that is not GROUP/VERSION", "apiVersion"),
    };
    let error = Diagnostic::error("invalid-claim", format!("{} {problem}", manifest.display_name()));
    Some(error.at(manifest.origin.field(&[field])).help(format!("write `apiVersion: {group}/VERSION`")))
}

/// Warns of a document that was probably meant to be rendered.
fn near_miss(manifest: &Manifest, kinds: &BTreeSet<(&str, &str)>) -> Option<Diagnostic> {
    let message =
        format!("{} is not rendered: no XRD or Composition for its kind is loaded", manifest.display_name());
    let warning = Diagnostic::warning("unknown-kind", message);
    let siblings: Vec<_> =
        kinds.iter().filter(|(group, _)| *group == manifest.group()).map(|(_, kind)| *kind).collect();
    if !siblings.is_empty() {
        let warning = warning.at(manifest.origin.field(&["kind"])).help("a claim needs its XRD");
        let is_claim_of = |kind: &&str| kind.strip_prefix('X') == Some(manifest.kind());
        return Some(if siblings.iter().any(is_claim_of) {
            warning
        } else {
            warning.suggest(manifest.kind(), siblings)
        });
    }
    let groups = kinds.iter().filter(|(_, kind)| *kind == manifest.kind()).map(|(group, _)| *group);
    let group = tenon_value::closest(manifest.group(), groups)?;
    Some(
        warning.at(manifest.origin.field(&["apiVersion"])).help(format!("did you mean the group `{group}`?")),
    )
}
