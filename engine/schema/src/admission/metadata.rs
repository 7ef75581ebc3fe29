//! The rules for `metadata`, whose types decoding has checked.

use tenon_value::Value;

use super::report::{Report, Trail};
use crate::names::NameRule;

const CODE: &str = "invalid-metadata";
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub(super) fn check(metadata: &Value, names: NameRule, at: &Trail<'_>, report: &mut Report) {
    let prefix = metadata["generateName"].as_str();
    if prefix.is_some_and(|prefix| !names.allows_prefix(prefix)) {
        let problem = format_args!("must be the start of a name of {}", names.describe());
        report.error(CODE, &at.field("generateName"), problem);
    }
    check_name(&metadata["name"], names, &at.field("name"), report);
    check_name(&metadata["namespace"], NameRule::DnsLabel, &at.field("namespace"), report);
    if metadata["generation"].as_i64().is_some_and(i64::is_negative)
        && !matches!(at, Trail::Field(Trail::Root, _))
    {
        report.error(CODE, &at.field("generation"), "must not be negative");
    }
    let labels = at.field("labels");
    for (key, value) in metadata["labels"].entries() {
        check_key(key, &labels.field(key), report);
        check_name(value, NameRule::LabelValue, &labels.field(key), report);
    }
    check_annotations(&metadata["annotations"], &at.field("annotations"), report);
    check_finalizers(metadata["finalizers"].items(), &at.field("finalizers"), report);
    check_owners(metadata["ownerReferences"].items(), &at.field("ownerReferences"), report);
}

/// What an update may not do.
pub(super) fn check_update(metadata: &Value, old: &Value, at: &Trail<'_>, report: &mut Report) {
    if old["deletionTimestamp"].is_null() {
        return;
    }
    let finalizers = at.field("finalizers");
    for (index, finalizer) in metadata["finalizers"].items().iter().enumerate() {
        if !old["finalizers"].items().contains(finalizer) {
            report.error(CODE, &finalizers.index(index), "cannot be added while the object is being deleted");
        }
    }
}

fn check_name(name: &Value, rule: NameRule, at: &Trail<'_>, report: &mut Report) {
    if name.as_str().is_some_and(|name| !rule.allows(name)) {
        report.error(CODE, at, format_args!("must be {}", rule.describe()));
    }
}

fn check_key(key: &str, at: &Trail<'_>, report: &mut Report) {
    if !NameRule::QualifiedName.allows(key) {
        report.error(CODE, at, format_args!("must have a key of {}", NameRule::QualifiedName.describe()));
    }
}

fn check_annotations(annotations: &Value, at: &Trail<'_>, report: &mut Report) {
    // Unlike a label's, the prefix may have capitals.
    for (key, _) in annotations.entries().filter(|(key, _)| !NameRule::QualifiedName.allows(key)) {
        check_key(&key.to_lowercase(), &at.field(key), report);
    }
    if annotations.entries().map(|(key, value)| key.len() + value.text().len()).sum::<usize>()
        > MAX_ANNOTATION_BYTES
    {
        report
            .error(CODE, at, format_args!("must be at most {} KiB in all", MAX_ANNOTATION_BYTES >> 10))
            .blocking();
    }
}

fn check_finalizers(finalizers: &[Value], at: &Trail<'_>, report: &mut Report) {
    for (index, finalizer) in finalizers.iter().enumerate() {
        check_name(&finalizer.text().into(), NameRule::QualifiedName, &at.index(index), report);
    }
    if ["orphan", "foregroundDeletion"]
        .iter()
        .all(|name| finalizers.iter().any(|known| known.text() == *name))
    {
        report.error(CODE, at, "cannot have both `orphan` and `foregroundDeletion`");
    }
}

fn check_owners(owners: &[Value], at: &Trail<'_>, report: &mut Report) {
    let mut controller: Option<&Value> = None;
    for (index, owner) in owners.iter().enumerate() {
        let at = at.index(index);
        for name in
            ["apiVersion", "kind", "name", "uid"].into_iter().filter(|&name| owner[name].text().is_empty())
        {
            report.error(CODE, &at.field(name), "is required");
        }
        let api_version = owner["apiVersion"].text();
        if api_version.ends_with('/') || api_version.matches('/').count() > 1 {
            report.error(CODE, &at.field("apiVersion"), "must be a version, or a group, `/` and a version");
        }
        if (api_version, owner["kind"].text()) == ("v1", "Event") {
            report.error(CODE, &at, "is an Event, which cannot own anything");
        }
        // The server drops a reference that is an exact copy of another.
        if owner["controller"] == Value::Bool(true) && *controller.get_or_insert(owner) != owner {
            report.error(
                CODE,
                &at.field("controller"),
                "marks a second controller, and there can be only one",
            );
        }
    }
}
