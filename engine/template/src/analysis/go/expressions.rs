//! Pipelines, operands and variables.

use super::Walker;
use super::calls::arity;
use crate::Span;
use crate::analysis::text::Text;
use crate::analysis::tracer::{Argument, Rules, Walk, takes_undefined};
use crate::analysis::values::{Atom, Margin, Shape};
use crate::go::syntax::ast::{Callee, Command, Literal, Operand, Pipeline, Term, Variable};

impl<'a> Walker<'a> {
    pub(super) fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Shape) -> Shape {
        let mut piped = None;
        for (index, command) in pipeline.commands.iter().enumerate() {
            let is_optional =
                pipeline.commands.get(index + 1).map_or(self.tracer.presence.is_optional, is_lenient);
            let shape = self.optionally(is_optional, |walker| {
                walker.operand(&command.head, &command.arguments, piped, dot)
            });
            piped = Some(Argument { shape, span: command.span });
        }
        let value = piped.map_or_else(Shape::unknown, |last| last.shape);
        pipeline.targets.iter().for_each(|target| self.assign(target, value.clone()));
        value
    }

    pub(super) fn assign(&mut self, variable: &Variable, value: Shape) {
        if let Some(slot) = variable.slot {
            self.variables.resize_with(self.variables.len().max(slot + 1), Shape::unknown);
            self.variables[slot] = value;
        }
    }

    fn operand(
        &mut self,
        operand: &'a Operand,
        written: &'a [Operand],
        piped: Option<Argument>,
        dot: &Shape,
    ) -> Shape {
        if !self.tracer.budget.spend(2) {
            return Shape::unknown();
        }
        let mut value = match &operand.term {
            Term::Function(callee) if operand.fields.is_empty() => {
                return self.apply(*callee, operand.span, written, piped, dot);
            }
            Term::Function(callee) => self.apply(*callee, operand.span, &[], None, dot),
            Term::Dot => dot.clone(),
            Term::Variable(variable) => variable
                .slot
                .and_then(|slot| self.variables.get(slot).cloned())
                .unwrap_or_else(Shape::unknown),
            Term::Pipeline(pipeline) => {
                self.descend(|walker| walker.pipeline(pipeline, dot)).unwrap_or_else(Shape::unknown)
            }
            Term::Literal(literal) => self.constant(literal, operand.span),
        };
        for (index, field) in operand.fields.iter().enumerate() {
            let (name, findings) = (String::from_utf8_lossy(&field.name), self.tracer.findings.len());
            value = self.tracer.read(&value, &[name.as_ref().into()], field.span);
            if index == 0 && matches!(operand.term, Term::Dot) && self.tracer.findings.len() > findings {
                self.point_to_top_level(&name);
            }
        }
        self.tracer.budget.spend(value.atoms().len().pow(2) / 16);
        // The arguments of a method.
        written.iter().for_each(|argument| _ = self.operand(argument, &[], None, dot));
        value
    }

    /// Adds to the last finding that the dot lacks what `$` has.
    fn point_to_top_level(&mut self, name: &str) {
        if self.tracer.rules == Rules::Safe
            && let Some(top_level) = self.variables.first()
            && self.tracer.values.look_up(top_level, &name.into()).found
            && let Some(finding) = self.tracer.findings.last_mut()
        {
            finding.help = Some(format!("within `range` and `with`, write `$.{name}`"));
        }
    }

    fn constant(&self, literal: &Literal, span: Span) -> Shape {
        self.tracer.budget.spend(span.range().len() / 16);
        match literal {
            Literal::Nil => Shape::absent(),
            Literal::Bool(value) => Atom::Bool(*value).into(),
            Literal::String(bytes) => Text::literal(&String::from_utf8_lossy(bytes), span).into(),
            Literal::Number(_) => {
                self.source[span.range()].parse().map_or(Atom::Unknown, Atom::Integer).into()
            }
        }
    }

    fn apply(
        &mut self,
        callee: Callee,
        name: Span,
        written: &'a [Operand],
        piped: Option<Argument>,
        dot: &Shape,
    ) -> Shape {
        let decisive = matches!(callee, Callee::And | Callee::Or).then_some(matches!(callee, Callee::Or));
        let function = match callee {
            Callee::Library(function) => function.name,
            _ => &self.source[name.range()],
        };
        let is_optional =
            takes_undefined(function) || (function == "index" && self.tracer.presence.is_optional);
        let mut arguments = Vec::new();
        for operand in written {
            let evaluate = |walker: &mut Self| {
                walker.optionally(is_optional, |walker| walker.operand(operand, &[], None, dot))
            };
            let is_lazy = decisive.is_some() && !arguments.is_empty();
            let shape = if is_lazy { self.conditionally(evaluate) } else { evaluate(self) };
            if arguments.is_empty() && decisive.is_some() && shape.truth() == decisive {
                return shape;
            }
            arguments.push(Argument { shape, span: operand.span });
        }
        arguments.extend(piped);
        let fits = |(fixed, variadic)| arguments.len() == fixed || (variadic && arguments.len() > fixed);
        match (callee, arguments.as_slice()) {
            _ if !arity(callee).is_some_and(fits) => Shape::unknown(),
            (Callee::Include, [template, dot]) => self.include(template, dot, name),
            _ => self.tracer.function(function, &arguments, name),
        }
    }

    fn include(&mut self, name: &Argument, dot: &Argument, span: Span) -> Shape {
        let output = match name.shape.constant() {
            Some(name) => self.call(name.as_bytes(), dot.shape.clone(), Some(span)),
            None => Text::hole(None),
        };
        match self.tracer.rules {
            Rules::Upstream => output.into(),
            Rules::Safe => Atom::Markup(output, Margin::Fixed).into(),
        }
    }
}

/// Whether what is piped into a command may be undefined.
fn is_lenient(command: &Command) -> bool {
    matches!(command.head.term, Term::Function(Callee::Library(function)) if takes_undefined(function.name))
}
