//! The Go dialect: [`calls`] checks what needs no data, and the other modules follow the data.

mod calls;
mod control;
mod expressions;
mod functions;
mod strings;

use std::collections::BTreeSet;

use tenon_value::{Severity, Str};

use super::budget::Budget;
use super::values::{Shape, Values};
use super::{Analysis, Finding, Inventory, Setting, finding, yaml};
use crate::go::syntax::ast::Definition;
use crate::go::syntax::{self, Definitions, UnknownFunctions};
use crate::limits::MAX_ANALYSIS_STEPS;
use crate::{Delimiters, Error, Program, Span};

/// A Go template that is parsed for analysis. Unlike a [`Program`], it may call functions that do not exist.
#[derive(Debug)]
pub struct Template {
    source: Box<str>,
    definitions: Definitions,
}

impl Template {
    /// Parses a template.
    pub fn parse(source: &str, delimiters: &Delimiters) -> Result<Self, Box<Error>> {
        let (definitions, _) = syntax::parse(source, delimiters, UnknownFunctions::Keep)?;
        Ok(Self { source: source.into(), definitions })
    }

    /// Finds its faults, and what it composes and requires.
    pub fn analyse(&self, setting: Setting<'_>) -> Analysis {
        let (mut findings, mut inventory) = self.follow_data(setting);
        if setting.budget.is_spent() {
            // What was not reached may have excused what was found.
            let message =
                format!("following the templates' values takes more than {MAX_ANALYSIS_STEPS} steps");
            let help = "in this template, only the calls of functions and templates were checked".to_owned();
            findings = vec![Finding::warning("not-analysed", message, Span::default()).help(help)];
            inventory = Inventory::anything();
        }
        findings.extend(calls::check(self));
        Analysis { findings: finding::tidy(findings), inventory }
    }

    fn follow_data(&self, setting: Setting<'_>) -> (Vec<Finding>, Inventory) {
        let mut walker = Walker::new(self, setting);
        let output = walker.call(Program::ROOT, walker.request.clone(), None);
        let (mut findings, inventory) = yaml::read(&output, setting, &walker.vetted);
        for name in self.definitions.keys() {
            if !walker.called.contains(&**name) {
                let output = walker.call(name, Shape::unknown(), None);
                findings.extend(yaml::read(&output, setting, &walker.vetted).0);
            }
        }
        for mut finding in walker.findings {
            // A helper may serve several kinds of value, and read what only some of them have.
            if !finding.callers.is_empty() && walker.sound_reads.contains(&finding.span.range().start) {
                finding.severity = Severity::Warning;
            }
            findings.push(finding);
        }
        (findings, inventory)
    }

    fn text(&self, span: Span) -> &str {
        &self.source[span.range()]
    }
}

/// Goes through a template as the evaluator does, but into every branch, and with shapes for values.
struct Walker<'a> {
    template: &'a Template,
    budget: &'a Budget,
    values: Values<'a>,
    request: Shape,
    /// The variables in scope in the current template, by slot.
    variables: Vec<Shape>,
    /// What the variables were at each `break` and `continue` of the current loop.
    exits: Vec<Vec<Shape>>,
    /// The templates that are running, and where each was called.
    calls: Vec<(&'a Definition, Option<Span>)>,
    depth: usize,
    called: BTreeSet<&'a [u8]>,
    /// The paths of the claim's text that the template tests by itself.
    vetted: BTreeSet<Str>,
    /// Where a key is read that may be there.
    sound_reads: BTreeSet<usize>,
    findings: Vec<Finding>,
}

impl<'a> Walker<'a> {
    fn new(template: &'a Template, setting: Setting<'a>) -> Self {
        let mut values = Values::new(setting);
        Self {
            template,
            budget: setting.budget,
            request: values.request(),
            values,
            variables: Vec::new(),
            exits: Vec::new(),
            calls: Vec::new(),
            depth: 0,
            called: BTreeSet::new(),
            vetted: BTreeSet::new(),
            sound_reads: BTreeSet::new(),
            findings: Vec::new(),
        }
    }

    fn report(&mut self, mut finding: Finding) {
        const MAX_CALLERS: usize = 4;
        self.budget.spend(16);
        finding.callers =
            self.calls.iter().rev().filter_map(|(_, caller)| *caller).take(MAX_CALLERS).collect();
        self.findings.push(finding);
    }
}
