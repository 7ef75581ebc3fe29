//! Pipelines, commands, operands and variables.

use super::Machine;
use super::call::Arguments;
use crate::data::Val;
use crate::error::{Error, Result, Span};
use crate::go::syntax::ast::{Literal, Operand, Pipeline, Term, Variable};
use crate::library::Parameter;
use crate::meter;

impl<'a> Machine<'a> {
    pub(super) fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Val) -> Result<Val> {
        let mut piped = None;
        for command in &pipeline.commands {
            let arguments =
                Arguments { written: &command.arguments, piped: piped.take(), span: command.span };
            // Go unwraps the interface after each command, which turns a nil into a missing value.
            piped = Some(match self.operand(&command.head, arguments, dot)? {
                Val::Nil => Val::Missing,
                value => value,
            });
        }
        let value = piped.unwrap_or_default();
        for target in &pipeline.targets {
            self.set(target, value.clone())?;
        }
        Ok(value)
    }

    /// Evaluates an operand. The arguments go to the function, or to the last field if that is a method.
    pub(super) fn operand(
        &mut self,
        operand: &'a Operand,
        arguments: Arguments<'a>,
        dot: &Val,
    ) -> Result<Val> {
        meter::work(1 + operand.fields.len()).map_err(|limit| Error::limit(limit, operand.span))?;
        let Some((last, leading)) = operand.fields.split_last() else {
            return self.term(operand, arguments, dot);
        };
        let mut receiver = self.term(operand, Arguments::none(operand.span), dot)?;
        for field in leading {
            receiver = self.field(operand, receiver, field, Arguments::none(field.span), dot)?;
        }
        self.field(operand, receiver, last, arguments, dot)
    }

    #[inline]
    fn term(&mut self, operand: &'a Operand, arguments: Arguments<'a>, dot: &Val) -> Result<Val> {
        match &operand.term {
            Term::Function(callee) => self.call(*callee, arguments, dot),
            _ if arguments.len() > 0 => Err(self.takes_no_arguments(operand.span)),
            Term::Dot => Ok(dot.clone()),
            Term::Variable(variable) => Ok(self.variables[self.slot(variable)?].clone()),
            Term::Pipeline(pipeline) => self.descend(operand.span, |machine| machine.pipeline(pipeline, dot)),
            Term::Literal(Literal::Nil) => Err(Error::runtime("`nil` can only be an argument", operand.span)),
            Term::Literal(literal) => super::call::constant(literal, Parameter::Any, operand.span),
        }
    }

    pub(super) fn takes_no_arguments(&self, span: Span) -> Box<Error> {
        Error::runtime(format!("`{}` is not a function, so it takes no arguments", self.source(span)), span)
    }

    pub(super) fn source(&self, span: Span) -> &'a str {
        &self.program.source[span.range()]
    }

    pub(super) fn set(&mut self, variable: &Variable, value: Val) -> Result<()> {
        let slot = self.slot(variable)?;
        self.variables[slot] = value;
        Ok(())
    }

    #[inline]
    fn slot(&self, variable: &Variable) -> Result<usize> {
        variable.position(&self.program.source).map(|slot| self.frame + slot)
    }
}
