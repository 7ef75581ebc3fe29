//! Pipelines, operands and variables.

use super::Walker;
use super::calls::arity;
use crate::Span;
use crate::analysis::Pattern;
use crate::analysis::text::Text;
use crate::analysis::values::{Atom, Shape};
use crate::go::syntax::ast::{Callee, Literal, Operand, Pipeline, Term, Variable};

/// A value, and where it is written.
#[derive(Clone)]
pub struct Argument {
    pub shape: Shape,
    pub span: Span,
}

impl<'a> Walker<'a> {
    pub(super) fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Shape) -> Shape {
        let mut piped = None;
        for command in &pipeline.commands {
            let shape = self.operand(&command.head, &command.arguments, piped, dot);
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
        if !self.budget.spend(2) {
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
        for field in &operand.fields {
            value = self.read(&value, &[String::from_utf8_lossy(&field.name).as_ref().into()], field.span);
        }
        self.budget.spend(value.atoms().len().pow(2) / 16);
        // The arguments of a method.
        written.iter().for_each(|argument| _ = self.operand(argument, &[], None, dot));
        value
    }

    fn constant(&self, literal: &Literal, span: Span) -> Shape {
        self.budget.spend(span.range().len() / 16);
        match literal {
            Literal::Nil => Shape::absent(),
            Literal::Bool(value) => Atom::Bool(*value).into(),
            Literal::String(bytes) => Text::literal(&String::from_utf8_lossy(bytes), span).into(),
            Literal::Number(_) => {
                self.template.text(span).parse().map_or(Atom::Unknown, Atom::Integer).into()
            }
        }
    }

    /// Reads a key that is one of `keys`, and reports it if none of them can be there.
    pub(super) fn read(&mut self, value: &Shape, keys: &[Pattern], span: Span) -> Shape {
        let lookup = self.values.look_up_any(value, keys);
        if lookup.found {
            self.sound_reads.insert(span.range().start);
        }
        if !lookup.is_fault() {
            return lookup.shape;
        }
        if let Some(mut finding) = self.values.explain(&lookup, span) {
            if finding.help.is_none() && keys == ["observed".into()] {
                finding.help = Some("within `range` and `with`, the request is `$`".to_owned());
            }
            self.report(finding);
        }
        Shape::unknown()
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
        let mut arguments = Vec::new();
        for operand in written {
            let shape = self.operand(operand, &[], None, dot);
            if arguments.is_empty() && decisive.is_some() && shape.truth() == decisive {
                return shape;
            }
            arguments.push(Argument { shape, span: operand.span });
        }
        arguments.extend(piped);
        let fits = |(fixed, variadic)| arguments.len() == fixed || (variadic && arguments.len() > fixed);
        if !arity(callee).is_some_and(fits) {
            return Shape::unknown();
        }
        let function = match callee {
            Callee::Library(function) => function.name,
            _ => self.template.text(name),
        };
        self.function(function, &arguments, name)
    }
}
