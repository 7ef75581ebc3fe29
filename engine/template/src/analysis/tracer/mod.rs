//! What the walkers of all dialects share: reading keys, the functions of the library, and reporting.

mod functions;
mod names;
mod presence;
mod safe;
mod strings;

use std::collections::BTreeSet;

use tenon_value::{Severity, Str};

use super::budget::Budget;
use super::values::{Shape, Values};
use super::{Finding, Pattern, Setting};
use crate::Span;
use crate::go::with_stack;
pub use presence::{Guard, Presence};
pub use safe::takes_undefined;

/// How deeply templates and macros are followed into each other.
pub const MAX_CALLS: usize = 32;

/// How often a loop's body is walked to see what one round leaves for the next.
pub const MAX_ROUNDS: usize = 3;

/// A value, and where it is written.
#[derive(Clone)]
pub struct Argument {
    pub shape: Shape,
    pub span: Span,
}

/// The kind of step that a template is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    /// A `GoTemplate`: what is printed is text, and what is missing is empty.
    Upstream,
    /// A `Template`: what is printed stays a value, and what is missing is an error.
    Safe,
}

pub struct Tracer<'a> {
    pub rules: Rules,
    pub budget: &'a Budget,
    pub values: Values<'a>,
    pub presence: Presence,
    /// Where the templates that are running were called.
    pub callers: Vec<Span>,
    /// The paths of the claim's text that the template tests by itself.
    pub vetted: BTreeSet<Str>,
    pub findings: Vec<Finding>,
    /// Where a key is read that may be there.
    sound_reads: BTreeSet<usize>,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(setting: Setting<'a>, rules: Rules) -> Self {
        Self {
            rules,
            budget: setting.budget,
            values: Values::new(setting),
            presence: Presence::default(),
            callers: Vec::new(),
            vetted: BTreeSet::new(),
            findings: Vec::new(),
            sound_reads: BTreeSet::new(),
            depth: 0,
        }
    }

    pub fn report(&mut self, mut finding: Finding) {
        const MAX_CALLERS: usize = 4;
        self.budget.spend(16);
        finding.callers = self.callers.iter().rev().copied().take(MAX_CALLERS).collect();
        self.findings.push(finding);
    }

    pub fn take_findings(&mut self) -> Vec<Finding> {
        let mut findings = std::mem::take(&mut self.findings);
        for finding in findings.iter_mut().filter(|finding| finding.code.starts_with("unknown-")) {
            // A helper may serve several kinds of value, and read what only some of them have.
            if !finding.callers.is_empty() && self.sound_reads.contains(&finding.span.range().start) {
                finding.severity = Severity::Warning;
            }
        }
        findings
    }

    /// Reads a key that is one of `keys`, and reports it if none of them can be there.
    pub fn read(&mut self, value: &Shape, keys: &[Pattern], span: Span) -> Shape {
        let lookup = self.values.look_up_any(value, keys);
        if lookup.found {
            self.sound_reads.insert(span.range().start);
        }
        self.presence.note_keys(keys);
        if !lookup.is_fault() {
            if self.values.observed_resource(value).is_none() {
                self.demand(&lookup.shape, span);
            }
            return lookup.shape;
        }
        if let Some(mut finding) = self.values.explain(&lookup, span) {
            if finding.help.is_none() && keys == ["observed".into()] && self.rules == Rules::Upstream {
                finding.help = Some("within `range` and `with`, the request is `$`".to_owned());
            }
            self.report(finding);
        } else if let Some((keys, name)) = self.values.missing_key(&lookup) {
            self.report_missing_key(&keys, &name, span);
        }
        Shape::unknown()
    }
}

/// Goes through a template as the evaluator does, but into every branch, and with shapes for values.
pub trait Walk<'a>: Sized {
    fn tracer(&mut self) -> &mut Tracer<'a>;

    /// Runs something that may contain itself, unless that goes too deep or the budget is spent.
    fn descend<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        const MAX_DEPTH: usize = 1_000;
        let Tracer { budget, depth, .. } = *self.tracer();
        budget.spend(if depth < MAX_DEPTH { 1 } else { usize::MAX }).then(|| {
            self.tracer().depth += 1;
            let result = with_stack(|| work(self));
            self.tracer().depth -= 1;
            result
        })
    }

    /// Runs something that runs only if what was evaluated so far allows it.
    fn conditionally<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.tracer().presence.enter_branch();
        let result = work(self);
        self.tracer().presence.guard = outer;
        result
    }

    /// Evaluates something whose value may be undefined if `is_optional`, as the subject of `default` may.
    fn optionally<T>(&mut self, is_optional: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.tracer().presence.is_optional;
        self.tracer().presence.is_optional = is_optional;
        let result = work(self);
        self.tracer().presence.is_optional = outer;
        result
    }
}
