//! Running the CEL rules of a schema at each place of an object that has them.

use tenon_value::{Manifest, Path, Severity, Value};

use super::old::Old;
use super::report::{Report, Trail, Violation, subject};
use crate::cel::{Budget, Verdict, VerdictKind};
use crate::node::Node;

pub(super) struct Walk<'a> {
    pub report: &'a mut Report,
    pub budget: Budget,
    /// The CRD or XRD, and where in it the schema is.
    pub manifest: Option<&'a Manifest>,
    pub schema_place: &'a Path,
}

/// What is known of a value's past.
#[derive(Clone, Copy, Default)]
pub(super) struct Past<'a> {
    /// The value that it replaces.
    old: Option<Old<'a>>,
    /// The nearest value, this or one around it, that replaces one: if that is unchanged, so is this.
    nearest: Option<(&'a Value, Old<'a>)>,
}

impl<'a> Past<'a> {
    pub fn inner(self, value: &'a Value, old: Option<Old<'a>>) -> Self {
        Self { old, nearest: old.map(|old| (value, old)).or(self.nearest) }
    }

    fn is_unchanged(self) -> bool {
        self.nearest.is_some_and(|(new, old)| old.is_same_as(new))
    }
}

impl Walk<'_> {
    /// Checks the value that is `at` a place in the object, whose schema is `written` at a place in the root's.
    pub fn check(&mut self, value: &Value, node: &Node, past: Past<'_>, at: &Trail<'_>, written: &Trail<'_>) {
        if value.is_null() || self.budget.is_spent() || !node.reaches_rules() {
            return;
        }
        if let Some(rules) = node.rules(at.is_root()) {
            for verdict in rules.check(value, past.old.map(|old| old.value), &mut self.budget) {
                if verdict.kind != VerdictKind::Failed || verdict.is_transition || !past.is_unchanged() {
                    self.report(&verdict, node, at, written);
                }
            }
        }
        let properties = written.field("properties");
        for (name, value) in value.entries() {
            let Some(field) = node.field(name).filter(|field| field.reaches_rules()) else { continue };
            let is_property = node.names.contains_key(name);
            let written =
                if is_property { properties.field(name) } else { written.field("additionalProperties") };
            let past = past.inner(value, past.old.and_then(|old| old.field(name)));
            self.check(value, field, past, &at.field(name), &written);
        }
        if let Some(item_node) = node.item().filter(|item| item.reaches_rules()) {
            let old_items = past.old.and_then(Old::items);
            for (index, item) in value.items().iter().enumerate() {
                let past = past.inner(item, old_items.as_ref().and_then(|old| old.find(item)));
                self.check(item, item_node, past, &at.index(index), &written.field("items"));
            }
        }
    }

    fn report(&mut self, verdict: &Verdict, node: &Node, at: &Trail<'_>, written: &Trail<'_>) {
        let (severity, code) = match verdict.kind {
            VerdictKind::Failed | VerdictKind::Error => (Severity::Error, "rule-failed"),
            VerdictKind::Cost => (Severity::Error, "rule-cost"),
            VerdictKind::NotChecked => (Severity::Warning, "not-checked"),
        };
        let rule = node.rule_location(verdict.rule, || {
            let rules = self.schema_place.join(&written.path()).field("x-kubernetes-validations");
            Some(self.manifest?.origin.locate(&rules.index(verdict.rule).field("rule")))
        });
        let path = at.path().join(&verdict.field);
        let message = format!("{}: {}", subject(&path), verdict.message);
        let violation = Violation { rule, ..Violation::new(severity, code, path, message) };
        if severity == Severity::Error {
            self.report.add(|| violation);
        } else {
            self.report.warn(violation);
        }
    }
}
