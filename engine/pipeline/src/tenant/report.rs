//! Says how a tenant converged, and what its simulation had to guess or leave out.

use std::collections::{BTreeMap, BTreeSet};

use tenon_value::{Diagnostic, Severity};

use super::node::{Life, label};
use super::pass::Deletion;
use super::summary::within;
use super::{Composed, Tenant};
use crate::reconcile::Subject;
use crate::simulate::RemarkKind;
use crate::step::Focus;

/// How many names a line lists.
const MAX_LISTED: usize = 40;

pub fn list(names: impl IntoIterator<Item = String>, most: usize) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.len().checked_sub(most) {
        Some(more @ 1..) => format!("{} and {more} more", names[..most].join(", ")),
        _ => names.join(", "),
    }
}

pub fn report(
    tenant: &Tenant<'_>,
    resources: &[Composed],
    deletions: &[Deletion<'_>],
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let mut by_pass = BTreeMap::<_, Vec<_>>::new();
    resources.iter().for_each(|each| by_pass.entry(each.pass).or_default().push(each.path.join(" > ")));
    let message = format!("at rest after {} passes; resources: {}", tenant.passes, resources.len());
    let mut passes = Diagnostic::new(Severity::Note, "converged", message);
    passes
        .notes
        .extend(by_pass.into_iter().map(|(pass, names)| format!("pass {pass}: {}", list(names, MAX_LISTED))));

    let (mut absent, mut unready, mut remarks) = (Vec::new(), Vec::new(), BTreeMap::<_, BTreeSet<_>>::new());
    tenant.root.walk(&mut |path, node| {
        let Some(last) = &node.last else { return };
        let names = tenant.world.plane.outline(last.composition).names.iter();
        let deleted =
            deletions.iter().filter(|deletion| deletion.path == path).map(|deletion| &deletion.name);
        let appeared = node.resources.keys().chain(deleted);
        let never = names.filter(|pattern| !appeared.clone().any(|name| pattern.matches(name)));
        absent.extend(never.map(|pattern| label(path, &pattern.to_string())));
        unready.extend(last.unready.iter().map(|name| label(path, name)));
        for (name, resource) in &node.resources {
            let Life::Provided(provided) = &resource.life else { continue };
            for remark in provided.simulated.remarks.iter().chain(&provided.remarks) {
                if remark.kind != RemarkKind::Unresolved {
                    remarks.entry(remark.kind).or_default().insert(remark.text.clone());
                    continue;
                }
                let place = last.history.blame(Subject::Composed(name), &remark.field, Focus::Key);
                warnings
                    .push(within(Diagnostic::warning("unresolved-reference", &remark.text).at(place), path));
            }
        }
    });
    for (title, names) in [("never appear", absent), ("never ready", unready)] {
        passes.notes.extend((!names.is_empty()).then(|| format!("{title}: {}", list(names, MAX_LISTED))));
    }
    let remarks = remarks.into_iter().map(|(kind, texts)| {
        let mut note = match kind {
            RemarkKind::Guess => Diagnostic::new(Severity::Note, "guessed", "the simulation guessed these"),
            _ => Diagnostic::new(Severity::Note, "not-simulated", "these could not be simulated"),
        };
        note.notes.extend(texts);
        note
    });
    std::iter::once(passes).chain(remarks).collect()
}
