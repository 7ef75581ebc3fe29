//! The Go dialect: [`calls`] checks what needs no data, and the other modules follow the data.

mod calls;
mod control;
mod expressions;
mod pieces;

use std::collections::BTreeSet;

use super::tracer::{Rules, Tracer, Walk};
use super::values::Shape;
use super::yaml::{self, Output};
use super::{Analysis, Setting, finding};
use crate::go::syntax::ast::Definition;
use crate::go::syntax::{self, Definitions, Part, UnknownFunctions};
use crate::{Delimiters, Error, Program};
pub use pieces::Pieces;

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
        let mut analysis = self.follow_data(setting).within(setting.budget);
        analysis.findings.extend(calls::check(
            &self.source,
            self.definitions.values(),
            Some(&[&self.definitions]),
        ));
        Analysis { findings: finding::tidy(analysis.findings), ..analysis }
    }

    fn follow_data(&self, setting: Setting<'_>) -> Analysis {
        let mut walker = Walker::new(&self.source, &self.definitions, Tracer::new(setting, Rules::Upstream));
        let request = walker.tracer.values.request();
        let output = walker.call(Program::ROOT, request, None);
        let (mut findings, inventory) = yaml::read(&output, Output::Stream, setting, &walker.tracer.vetted);
        for name in self.definitions.keys() {
            if !walker.called.contains(&**name) {
                let output = walker.call(name, Shape::unknown(), None);
                findings.extend(yaml::read(&output, Output::Stream, setting, &walker.tracer.vetted).0);
            }
        }
        findings.extend(walker.tracer.take_findings());
        Analysis { findings, inventory, connection_keys: walker.tracer.values.connection_keys }
    }
}

pub struct Walker<'a> {
    tracer: Tracer<'a>,
    source: &'a str,
    /// The pieces of a `Template` step.
    parts: &'a [Part],
    /// Where named templates are looked for: in the piece that runs, and then in what all pieces share.
    definitions: [&'a Definitions; 2],
    /// The variables in scope in the current template, by slot.
    variables: Vec<Shape>,
    /// What the variables were at each `break` and `continue` of the current loop.
    exits: Vec<Vec<Shape>>,
    /// The templates that are running.
    calls: Vec<&'a Definition>,
    called: BTreeSet<&'a [u8]>,
}

impl<'a> Walker<'a> {
    fn new(source: &'a str, definitions: &'a Definitions, tracer: Tracer<'a>) -> Self {
        Self {
            tracer,
            source,
            parts: &[],
            definitions: [definitions; 2],
            variables: Vec::new(),
            exits: Vec::new(),
            calls: Vec::new(),
            called: BTreeSet::new(),
        }
    }
}

impl<'a> Walk<'a> for Walker<'a> {
    fn tracer(&mut self) -> &mut Tracer<'a> {
        &mut self.tracer
    }
}
