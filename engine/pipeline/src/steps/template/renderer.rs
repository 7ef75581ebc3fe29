//! Runs the pieces of a plan for one request, and turns their faults into diagnostics.

use std::fmt::Display;
use std::sync::Arc;

use tenon_template::Error;
use tenon_template::safe::{Document, Session};
use tenon_value::{Diagnostic, Origin, Path, Str, Value, map};

use super::Plan;
use super::plan::{Expression, Text};
use crate::Findings;
use crate::step::{Author, Focus};
use crate::steps::input_field::InputField;

pub struct Renderer<'a> {
    pub plan: &'a Arc<Plan>,
    pub session: Session<'a>,
    /// The input's.
    pub origin: Option<&'a Origin>,
    pub findings: Option<&'a mut Findings>,
}

impl Renderer<'_> {
    pub fn text(&mut self, text: &Text) -> Result<Str, Diagnostic> {
        match text.piece {
            Some(piece) => self.session.text(piece).map_err(|error| self.diagnose(&error)),
            None => Ok(text.written.clone()),
        }
    }

    /// Text that must not be empty.
    pub fn name(&mut self, text: &Text) -> Result<Str, Diagnostic> {
        let name = self.text(text)?;
        if name.is_empty() { Err(self.wrong(&text.field, "this comes out empty")) } else { Ok(name) }
    }

    pub fn value(&mut self, expression: &Expression) -> Result<Value, Diagnostic> {
        match expression.piece {
            Some(piece) => self.session.evaluate(piece).map_err(|error| self.diagnose(&error)),
            None => Ok(expression.written.clone()),
        }
    }

    /// Text and numbers are refused: `"false"` would be true, and the price of a mistake is a deletion.
    pub fn holds(&mut self, condition: Option<&Expression>) -> Result<bool, Diagnostic> {
        let Some(condition) = condition else { return Ok(true) };
        match self.value(condition)? {
            Value::Bool(truth) => Ok(self.decide(condition, truth)),
            Value::List(items) => Ok(self.decide(condition, !items.is_empty())),
            Value::Map(entries) => Ok(self.decide(condition, !entries.is_empty())),
            other => {
                let error =
                    self.wrong(&condition.field, format_args!("this is {}, not a boolean", other.describe()));
                Err(error.help("compare it with something, or ask whether it is defined"))
            }
        }
    }

    /// Passes on whether a `when` holds or a `forEach` has items, and records it for coverage.
    pub fn decide(&mut self, expression: &Expression, ran: bool) -> bool {
        expression.piece.into_iter().for_each(|piece| self.session.decide(piece, ran));
        ran
    }

    pub fn document(&mut self, piece: usize) -> Result<Document, Diagnostic> {
        let document = self.session.document(piece).map_err(|error| self.diagnose(&error))?;
        if let Some(findings) = self.findings.as_mut().filter(|findings| findings.has_room()) {
            findings.warnings.extend(document.oddities().into_iter().map(|oddity| {
                let mut warning = Diagnostic::warning(oddity.code, oddity.message);
                warning.help = oddity.help;
                warning.at(self.plan.pieces.locate(oddity.span, self.origin))
            }));
        }
        Ok(document)
    }

    /// Keeps a way to find what wrote each field of a resource, if anyone will ask.
    pub fn record_resource(&mut self, name: &Str, document: Document) {
        let author = self.findings.is_some().then(|| self.author(document, 0));
        if let Some((findings, author)) = self.findings.as_mut().zip(author) {
            findings.authors.insert(name.clone(), author);
        }
    }

    pub fn record_status(&mut self, document: Document) {
        let written = map! { "status" => document.value.clone() };
        let author = self.findings.is_some().then(|| self.author(document, 1));
        if let Some((findings, author)) = self.findings.as_mut().zip(author) {
            findings.composite_authors.push((written, author));
        }
    }

    /// A way to find what wrote each field of a document that stands `depth` levels down in its object.
    fn author(&self, document: Document, depth: usize) -> Author {
        let (plan, origin) = (Arc::clone(self.plan), self.origin.cloned());
        Box::new(move |path, focus| {
            let span = document.locate(&path.without_first(depth), focus == Focus::Key)?;
            plan.pieces.locate(span, origin.as_ref())
        })
    }

    /// A field of what a body wrote is wrong.
    pub fn invalid_output(
        &self,
        body: usize,
        document: &Document,
        fields: &[&str],
        message: String,
    ) -> Diagnostic {
        let pieces = &self.plan.pieces;
        let written =
            document.locate(&Path::of(fields), false).and_then(|span| pieces.locate(span, self.origin));
        Diagnostic::error("invalid-manifest", message)
            .at(written.unwrap_or_else(|| pieces.locate_in(body, 0..0, self.origin)))
    }

    /// What a field of the input comes to is wrong.
    pub fn wrong(&self, field: &Path, message: impl Display) -> Diagnostic {
        self.error("template-error", field, message)
    }

    pub fn error(&self, code: &'static str, field: &Path, message: impl Display) -> Diagnostic {
        InputField::at(field.clone()).error_in(code, message, self.origin)
    }

    fn diagnose(&self, error: &Error) -> Diagnostic {
        self.plan.pieces.diagnose(error, self.origin)
    }
}
