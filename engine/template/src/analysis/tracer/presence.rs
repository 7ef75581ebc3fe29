//! Whether an observed resource is there when it is read. On the first reconcile none is.

use std::collections::BTreeSet;

use tenon_value::Str;

use super::Tracer;
use crate::Span;
use crate::analysis::values::Shape;
use crate::analysis::{Finding, Pattern};

/// The names and keys under which a template finds what changes from one reconcile to the next.
const CHANGING: [&str; 9] = [
    "observed",
    "connections",
    "desired",
    "request",
    "context",
    "lookups",
    "resource",
    "status",
    "resourceRefs",
];

const HELP: &str =
    "give the value a `default`, test whether it is defined, or wait for the resource with `dependsOn`";

/// What the conditions around some code depend on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    /// There are none.
    #[default]
    Nothing,
    /// Only what is the same in every reconcile.
    Claim,
    /// What the cluster holds, so they may well wait for a resource.
    Cluster,
}

#[derive(Default)]
pub struct Presence {
    pub guard: Guard,
    /// Whether what is being evaluated may be undefined.
    pub is_optional: bool,
    /// Whether something that changes was read, and may have reached a variable or a condition.
    pub has_asked: bool,
    /// Whether a round of a loop may have ended because of such a thing.
    may_have_exited: bool,
    /// The step's variables that are made from something that changes.
    pub changing_variables: BTreeSet<Str>,
    /// The resources that `dependsOn` waits for.
    awaited: Vec<Pattern>,
    /// The names of the resource that is being composed.
    own: Vec<Pattern>,
    /// The resources whose read is already an error here.
    reported: Vec<Pattern>,
    /// The missing names that the template has tested for.
    pub(super) tested: BTreeSet<Str>,
}

impl Presence {
    /// Starts on a part of the step, which is under no condition yet.
    pub fn begin(&mut self, own: Vec<Pattern>, awaited: Vec<Pattern>) {
        let changing_variables = std::mem::take(&mut self.changing_variables);
        *self = Self { changing_variables, own, awaited, ..Self::default() };
    }

    /// Gives the guard to go back to.
    pub fn enter_branch(&mut self) -> Guard {
        let inner = self.guard.max(if self.has_asked { Guard::Cluster } else { Guard::Claim });
        std::mem::replace(&mut self.guard, inner)
    }

    /// Takes a `break` or a `continue`, whose conditions guard the rest of the loop too.
    pub fn exit_early(&mut self) {
        self.may_have_exited |= self.guard == Guard::Cluster;
    }

    pub fn note_keys(&mut self, keys: &[Pattern]) {
        let changes = |key: &str| CHANGING.contains(&key) || self.changing_variables.contains(key);
        self.has_asked |= keys.iter().filter_map(Pattern::exact).any(changes);
    }
}

impl Tracer<'_> {
    /// Reports the read of a value that is part of a resource which may not exist yet.
    pub(super) fn demand(&mut self, value: &Shape, span: Span) {
        let Presence { guard, is_optional, may_have_exited, awaited, own, .. } = &self.presence;
        if *is_optional || *guard == Guard::Cluster || *may_have_exited {
            return;
        }
        let Some(name) = self.values.observed_resource(value) else {
            return;
        };
        self.budget.spend(awaited.len() / 4);
        if awaited.iter().any(|each| each.overlaps(&name)) || self.presence.reported.contains(&name) {
            return;
        }
        // By the time that others are ready, this one may exist too.
        let is_first = awaited.is_empty() || (name.exact().is_some() && own.contains(&name));
        let message = match is_first {
            true => {
                format!("`{name}` does not exist on the first reconcile, so this read fails then")
            }
            false => format!("`dependsOn` does not lead to `{name}`, so this read may come before it exists"),
        };
        let finding = if is_first && *guard == Guard::Nothing {
            self.presence.reported.push(name);
            Finding::error("unguarded-read", message, span)
        } else {
            Finding::warning("unguarded-read", message, span)
        };
        self.report(finding.help(HELP.to_owned()));
    }
}
