//! Pipelines, operands, variables and fields.

use super::calls::Call;
use super::control::Machine;
use crate::data::Val;
use crate::error::{Error, Result, Span};
use crate::go::constant;
use crate::go::syntax::ast::{Callee, Command, Field, Operand, Pipeline, Term, Variable};
use crate::library::{self, Parameter};
use crate::meter;
use crate::safe::functions::{describe, plain, tolerates_undefined};

/// What reading something that is not there does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Undefined {
    Refuse,
    /// It gives [`Val::Missing`], for `default` or the like to take.
    Allow,
}

impl Undefined {
    pub fn allowed_if(is_allowed: bool) -> Self {
        if is_allowed { Self::Allow } else { Self::Refuse }
    }
}

pub const OPTIONAL_HELP: &str = "if it is optional, give it a `default`, or test for it with `defined`";

impl<'a> Machine<'a, '_> {
    pub fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Val, undefined: Undefined) -> Result<Val> {
        let mut piped = None;
        for (index, command) in pipeline.commands.iter().enumerate() {
            let undefined = match pipeline.commands.get(index + 1) {
                Some(next) => Undefined::allowed_if(takes_undefined(next)),
                None if pipeline.targets.is_empty() => undefined,
                None => Undefined::Refuse,
            };
            let call = Call { written: &command.arguments, piped: piped.take(), span: command.span };
            piped = Some(self.operand(&command.head, call, dot, undefined)?);
        }
        let value = piped.unwrap_or(Val::Nil);
        pipeline.targets.iter().try_for_each(|target| self.set(target, value.clone()))?;
        Ok(value)
    }

    /// Evaluates an operand. The call's arguments go to the function, or to the last field if that is a method.
    pub fn operand(
        &mut self,
        operand: &'a Operand,
        call: Call<'a>,
        dot: &Val,
        undefined: Undefined,
    ) -> Result<Val> {
        meter::work(1 + operand.fields.len()).map_err(|limit| Error::limit(limit, operand.span))?;
        let Some((last, leading)) = operand.fields.split_last() else {
            return self.term(operand, call, dot, undefined);
        };
        let mut receiver = self.term(operand, Call::bare(operand.span), dot, undefined)?;
        for field in leading {
            receiver = self.field(operand, field, receiver, Call::bare(field.span), dot, undefined)?;
        }
        self.field(operand, last, receiver, call, dot, undefined)
    }

    fn term(&mut self, operand: &'a Operand, call: Call<'a>, dot: &Val, undefined: Undefined) -> Result<Val> {
        match &operand.term {
            Term::Function(callee) => self.call(*callee, call, dot, undefined),
            _ if call.count() > 0 => Err(self.not_a_function(operand.span)),
            Term::Dot => Ok(dot.clone()),
            Term::Variable(variable) => Ok(self.variables[self.slot(variable)?].clone()),
            Term::Pipeline(inner) => {
                self.descend(operand.span, |machine| machine.pipeline(inner, dot, undefined))
            }
            Term::Literal(literal) => Ok(constant(literal, Parameter::Any, operand.span)?.boxed()),
        }
    }

    fn field(
        &mut self,
        operand: &Operand,
        field: &Field,
        receiver: Val,
        call: Call<'a>,
        dot: &Val,
        undefined: Undefined,
    ) -> Result<Val> {
        let found = match &receiver {
            Val::Dict(dict) => dict.get(&field.name),
            Val::Pairs(_) => library::lookup_in_pairs(&receiver, &field.name.as_slice().into()),
            Val::Missing | Val::Nil => None,
            _ => {
                let name = &self.source[field.span.range()][1..];
                if let Some(method) = library::methods_of(&receiver).and_then(|methods| methods.get(name)) {
                    return self.call_function(method, Some(receiver), call, dot, Undefined::Refuse);
                }
                let found = public_fields(&receiver).into_iter().find(|(known, _)| *known == name);
                Some(found.ok_or_else(|| self.no_such_field(operand, field, receiver.clone()))?.1)
            }
        };
        match found {
            _ if call.count() > 0 => Err(self.not_a_function(operand.span)),
            Some(value) => Ok(value),
            None if undefined == Undefined::Allow => Ok(Val::Missing),
            None => Err(self.no_such_field(operand, field, receiver)),
        }
    }

    #[cold]
    fn no_such_field(&self, operand: &Operand, field: &Field, receiver: Val) -> Box<Error> {
        let (start, name) = (operand.span.range().start, &self.source[field.span.range()][1..]);
        let path = &self.source[start..field.span.range().end];
        let owner = Some(&self.source[start..field.span.range().start]).filter(|owner| !owner.is_empty());
        let receiver = plain(receiver, field.span).unwrap_or(Val::Nil);
        let is_map = matches!(receiver, Val::Dict(_) | Val::Pairs(_));
        let message = match is_map {
            true => format!("`{path}` is undefined"),
            false => format!("`{path}` is undefined: `{}` is {}", owner.unwrap_or("."), describe(&receiver)),
        };
        let is_top_level = matches!(&self.root, Val::Dict(root) if root.get(&field.name).is_some());
        let help = if owner.is_none() && is_top_level {
            Some(format!("the dot is not the top level here; write `$.{name}`, or pass it to this template"))
        } else {
            closest_key(name, &receiver)
                .or_else(|| (is_map || receiver.is_nil()).then(|| OPTIONAL_HELP.to_owned()))
        };
        Error::runtime(message, field.span).help(help)
    }

    fn not_a_function(&self, span: Span) -> Box<Error> {
        Error::runtime(
            format!("`{}` is not a function, so it takes no arguments", &self.source[span.range()]),
            span,
        )
    }

    pub fn set(&mut self, variable: &Variable, value: Val) -> Result<()> {
        self.slot(variable).map(|slot| self.variables[slot] = value)
    }

    fn slot(&self, variable: &Variable) -> Result<usize> {
        variable.position(self.source).map(|slot| self.frame + slot)
    }
}

/// Whether what is piped into a command may be undefined.
fn takes_undefined(command: &Command) -> bool {
    let written = command.arguments.len();
    matches!(command.head.term, Term::Function(Callee::Library(function))
        if tolerates_undefined(function.name, written, written + 1))
}

fn public_fields(value: &Val) -> Vec<(&'static str, Val)> {
    let mut fields = if let Val::Object(object) = value { object.fields() } else { Vec::new() };
    fields.retain(|(name, _)| name.starts_with(char::is_uppercase));
    fields
}

/// A "did you mean" for a key, field or method that a value lacks.
pub fn closest_key(name: &str, value: &Val) -> Option<String> {
    let (entries, fields) = (value.entries().unwrap_or_default(), public_fields(value));
    let keys = entries.iter().filter_map(|(key, _)| std::str::from_utf8(key.as_text()?).ok());
    let methods = library::methods_of(value).into_iter().flat_map(|methods| methods.names());
    let members: Vec<&str> = fields.iter().map(|(name, _)| *name).chain(methods).collect();
    tenon_value::closest(name, keys.chain(members)).map(|known| format!("did you mean `{known}`?"))
}
