//! Calls: Go's rules for the number and the types of arguments.

use super::Machine;
use crate::data::{IntType, Text, UintType, Val};
use crate::error::{Error, ErrorKind, Fault, Result, Span};
use crate::go::syntax::ast::{Callee, Literal, Notation, Operand, Term};
use crate::library::{Function, Parameter};
use crate::meter::{self, BYTES_PER_STEP};

/// What a command gives to its function.
pub struct Arguments<'a> {
    pub written: &'a [Operand],
    /// The value of the command before it, which comes last.
    pub piped: Option<Val>,
    /// The whole command.
    pub span: Span,
}

impl Arguments<'_> {
    pub fn none(span: Span) -> Self {
        Self { written: &[], piped: None, span }
    }

    pub fn len(&self) -> usize {
        self.written.len() + usize::from(self.piped.is_some())
    }
}

impl<'a> Machine<'a> {
    pub(super) fn call(&mut self, callee: Callee, arguments: Arguments<'a>, dot: &Val) -> Result<Val> {
        match callee {
            Callee::Library(function) => self.call_function(function, None, arguments, dot),
            Callee::Unknown => Err(Error::runtime("there is no such function", arguments.span)),
            Callee::And => self.first_that_is(false, "and", arguments, dot),
            Callee::Or => self.first_that_is(true, "or", arguments, dot),
            Callee::Include => {
                let span = arguments.span;
                self.push_arguments("include", &[Parameter::String, Parameter::Any], None, arguments, dot)?;
                let (data, name) =
                    (self.arguments.pop().unwrap_or_default(), self.arguments.pop().unwrap_or_default());
                let data = if data.is_nil() { Val::Missing } else { data };
                self.include(name.as_text().map_or(&[], |name| name), data, span)
            }
        }
    }

    /// `and` and `or` evaluate only as many arguments as they need.
    fn first_that_is(&mut self, truth: bool, name: &str, arguments: Arguments<'a>, dot: &Val) -> Result<Val> {
        check_count(name, 1, true, &arguments)?;
        let mut last = Val::Missing;
        for operand in arguments.written {
            last = self.argument(operand, Parameter::Any, dot)?;
            if last.is_true() == truth {
                return Ok(last);
            }
        }
        Ok(arguments.piped.unwrap_or(last))
    }

    pub(super) fn call_function(
        &mut self,
        function: &Function,
        receiver: Option<Val>,
        arguments: Arguments<'a>,
        dot: &Val,
    ) -> Result<Val> {
        let (span, first) = (arguments.span, self.arguments.len());
        let parameters = &function.parameters[usize::from(receiver.is_some())..];
        self.arguments.extend(receiver);
        self.push_arguments(function.name, parameters, function.rest, arguments, dot)?;

        let given = &mut self.arguments[first..];
        // A function that asks for a string reads all of it.
        let is_read = |&(_, parameter): &(&Val, &Parameter)| *parameter == Parameter::String;
        let bytes: usize =
            given.iter().zip(&function.parameters).filter(is_read).filter_map(|(v, _)| v.len()).sum();
        let outcome = meter::work(2 + bytes / BYTES_PER_STEP).map_err(Fault::from).and_then(|()| {
            let value = function.call(self.host, given)?;
            meter::allow_text(value.as_text().map_or(0, |text| text.len()))?;
            Ok(value)
        });
        self.arguments.truncate(first);
        outcome.map_err(|fault| match fault {
            Fault::Invalid(problem) => Error::runtime(format!("`{}`: {problem}", function.name), span),
            Fault::Failed(message) => Error::new(ErrorKind::Failed, message, span),
            Fault::Limit(limit) => Error::limit(limit, span),
        })
    }

    fn push_arguments(
        &mut self,
        name: &str,
        parameters: &[Parameter],
        rest: Option<Parameter>,
        arguments: Arguments<'a>,
        dot: &Val,
    ) -> Result<()> {
        check_count(name, parameters.len(), rest.is_some(), &arguments)?;
        let parameter = |index: usize| parameters.get(index).copied().or(rest).unwrap_or(Parameter::Any);
        for (index, operand) in arguments.written.iter().enumerate() {
            let value = self.argument(operand, parameter(index), dot)?;
            self.arguments.push(accept(name, parameter(index), value, operand.span, "this is")?);
        }
        if let Some(value) = arguments.piped {
            let last = parameter(arguments.written.len());
            self.arguments.push(accept(name, last, value, arguments.span, "what is piped into it is")?);
        }
        Ok(())
    }

    #[inline]
    fn argument(&mut self, operand: &'a Operand, parameter: Parameter, dot: &Val) -> Result<Val> {
        match &operand.term {
            Term::Literal(literal) => constant(literal, parameter, operand.span),
            _ => self.operand(operand, Arguments::none(operand.span), dot),
        }
    }
}

#[inline]
fn check_count(name: &str, fixed: usize, variadic: bool, arguments: &Arguments<'_>) -> Result<()> {
    count_problem(name, fixed, variadic, arguments.written.len(), arguments.piped.is_some())
        .map_or(Ok(()), |message| Err(Error::runtime(message, arguments.span)))
}

/// What is wrong with the number of a function's arguments, if anything is.
#[inline]
pub fn count_problem(
    name: &str,
    fixed: usize,
    variadic: bool,
    written: usize,
    piped: bool,
) -> Option<String> {
    let given = written + usize::from(piped);
    if given == fixed || (variadic && given > fixed) {
        return None;
    }
    let (at_least, plural) = (if variadic { "at least " } else { "" }, if fixed == 1 { "" } else { "s" });
    let piped = if piped { ", counting the one piped in" } else { "" };
    Some(format!("`{name}` takes {at_least}{fixed} argument{plural}, but is given {given}{piped}"))
}

#[inline]
fn accept(name: &str, parameter: Parameter, value: Val, span: Span, subject: &str) -> Result<Val> {
    parameter.accept(value).map_err(|value| {
        let help = match (parameter, &value) {
            (_, Val::Missing | Val::Nil) => Some("give it a `default`, or test for it with `if` or `with`"),
            (Parameter::String, _) => Some("convert it with `toString`"),
            (Parameter::Int(IntType::Int), _) => Some("convert it with `int`"),
            _ => None,
        };
        let message = format!("`{name}` needs {}, but {subject} {}", parameter.type_name(), value.describe());
        Error::runtime(message, span).help(help.map(str::to_owned))
    })
}

/// A literal as the type that is asked for, if it can be that, or else as its own type.
#[inline]
pub fn constant(literal: &Literal, parameter: Parameter, span: Span) -> Result<Val> {
    let number = match literal {
        Literal::Nil => return Ok(Val::Missing),
        Literal::Bool(value) => return Ok(Val::Bool(*value)),
        Literal::String(bytes) => return Ok(Val::String(Text::shared(bytes.clone()))),
        Literal::Number(number) => number,
    };
    let signed = number.integer.and_then(|integer| i64::try_from(integer).ok());
    let unsigned = number.integer.and_then(|integer| u64::try_from(integer).ok());
    Ok(match (parameter, number.written_as) {
        (Parameter::Int(kind), _) if let Some(value) = signed => Val::Int(value, kind),
        (Parameter::Uint32, _) if let Some(value) = unsigned => {
            Val::Uint((value as u32).into(), UintType::Uint32)
        }
        (Parameter::Float, _) if number.imaginary == 0.0 => Val::Float(number.real),
        (_, Notation::Complex) => Val::Complex(number.real, number.imaginary),
        (_, Notation::Float) => Val::Float(number.real),
        (_, Notation::Integer) => {
            Val::int(signed.ok_or_else(|| Error::runtime("too large for an int", span))?)
        }
    })
}
