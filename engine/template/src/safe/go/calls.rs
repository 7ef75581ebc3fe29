//! Calls of functions, and the functions that need the evaluator.

use super::control::{Machine, is_true};
use super::expressions::{OPTIONAL_HELP, Undefined, closest_key};
use crate::data::Val;
use crate::error::{Error, ErrorKind, Fault, Result, Span};
use crate::go::count_problem;
use crate::go::syntax::ast::{Callee, Operand};
use crate::go::syntax::{self, UnknownFunctions};
use crate::library::Function;
use crate::limits::{Limit, MAX_TPL_DEPTH};
use crate::meter::{self, Held};
use crate::safe::functions::{self, describe, plain, tolerates_undefined};
use crate::safe::values::to_str;

/// What a command gives to its function.
pub struct Call<'a> {
    pub written: &'a [Operand],
    /// The value of the command before it, which comes last.
    pub piped: Option<Val>,
    pub span: Span,
}

impl Call<'_> {
    pub fn bare(span: Span) -> Self {
        Self { written: &[], piped: None, span }
    }

    pub fn count(&self) -> usize {
        self.written.len() + usize::from(self.piped.is_some())
    }

    fn check_count(&self, name: &str, fixed: usize, is_variadic: bool) -> Result<()> {
        let problem = count_problem(name, fixed, is_variadic, self.written.len(), self.piped.is_some());
        problem.map_or(Ok(()), |problem| Err(Error::runtime(problem, self.span)))
    }
}

impl<'a> Machine<'a, '_> {
    pub fn call(&mut self, callee: Callee, call: Call<'a>, dot: &Val, undefined: Undefined) -> Result<Val> {
        match callee {
            Callee::Library(function) => self.call_function(function, None, call, dot, undefined),
            Callee::And => self.first_that_is(false, "and", call, dot),
            Callee::Or => self.first_that_is(true, "or", call, dot),
            Callee::Include => {
                let span = call.span;
                call.check_count("include", 2, false)?;
                self.push_arguments(call, dot, |_| false)?;
                let (dot, name) = (self.arguments.pop().unwrap_or_default(), self.arguments.pop());
                self.include(string_for("include", name, span)?.as_bytes(), &dot, span)
            }
            Callee::Unknown => Err(Error::runtime("there is no such function", call.span)),
        }
    }

    /// `and` and `or` evaluate only as many arguments as they need.
    fn first_that_is(&mut self, truth: bool, name: &str, call: Call<'a>, dot: &Val) -> Result<Val> {
        call.check_count(name, 1, true)?;
        let mut last = Val::Nil;
        for operand in call.written {
            last = self.operand(operand, Call::bare(operand.span), dot, Undefined::Refuse)?;
            if is_true(&last, operand.span)? == truth {
                return Ok(last);
            }
        }
        Ok(call.piped.unwrap_or(last))
    }

    pub fn call_function(
        &mut self,
        function: &Function,
        receiver: Option<Val>,
        call: Call<'a>,
        dot: &Val,
        undefined: Undefined,
    ) -> Result<Val> {
        let (name, span, count, first) = (function.name, call.span, call.count(), self.arguments.len());
        let fixed = function.parameters.len() - usize::from(receiver.is_some());
        call.check_count(name, fixed, function.rest.is_some())?;
        self.arguments.extend(receiver);
        // What `index` looks into and what `default` falls back on are steps on the way to the result.
        let passes_on = undefined == Undefined::Allow && matches!(name, "index" | "default");
        self.push_arguments(call, dot, |index| {
            (passes_on && index == 0) || tolerates_undefined(name, index, count)
        })?;
        let result = match name {
            "index" => self.index(first, span, undefined),
            "tpl" => self.tpl(first, span),
            _ => {
                let span = self.tpl_calls.first().copied().unwrap_or(span);
                functions::call(function, &mut self.arguments[first..], self.state, span)
            }
        };
        self.arguments.truncate(first);
        result
    }

    fn push_arguments(
        &mut self,
        call: Call<'a>,
        dot: &Val,
        may_be_undefined: impl Fn(usize) -> bool,
    ) -> Result<()> {
        for (index, operand) in call.written.iter().enumerate() {
            let undefined = Undefined::allowed_if(may_be_undefined(index));
            let value = self.operand(operand, Call::bare(operand.span), dot, undefined)?;
            self.arguments.push(value);
        }
        self.arguments.extend(call.piped);
        Ok(())
    }

    /// `index` reads as fields do: what is not there is undefined.
    fn index(&mut self, first: usize, span: Span, undefined: Undefined) -> Result<Val> {
        let mut arguments = self.arguments.drain(first..).map(|argument| plain(argument, span));
        let mut item = arguments.next().transpose()?.unwrap_or_default();
        for key in arguments {
            let key = key?;
            item = match functions::look_up(&item, &key).map_err(|fault| fault.in_function("index", span))? {
                Some(found) => found,
                None if undefined == Undefined::Allow => return Ok(Val::Missing),
                None => {
                    let closest = key.as_text().and_then(|key| closest_key(&key.lossy(), &item));
                    let message = format!("`{}` is undefined", &self.source[span.range()]);
                    return Err(
                        Error::runtime(message, span).help(closest.unwrap_or(OPTIONAL_HELP.to_owned()))
                    );
                }
            };
        }
        Ok(item)
    }

    fn tpl(&mut self, first: usize, span: Span) -> Result<Val> {
        let mut arguments = self.arguments.split_off(first).into_iter();
        let (text, dot) = (string_for("tpl", arguments.next(), span)?, arguments.next());
        if arguments.next().is_some() {
            return Err(Error::runtime("`tpl` takes a text, and at most a value for its dot", span));
        }
        let is_literal = self.suite.literals.contains(text.as_bytes());
        self.state.admit_tpl(&text, is_literal).map_err(|fault| fault.in_function("tpl", span))?;
        let allowed =
            if self.tpl_calls.len() < MAX_TPL_DEPTH { meter::work(text.len()) } else { Err(Limit::Tpl) };
        allowed.map_err(|limit| Error::limit(limit, span))?;
        self.run_text(&text, &dot.unwrap_or_else(|| self.root.clone()), span).map_err(|mut error| {
            // Its own spans point into a text that is in no file.
            (error.span, error.callers) = (span, Vec::new());
            if self.tpl_calls.is_empty() && matches!(error.kind, ErrorKind::Syntax | ErrorKind::Runtime) {
                (error.kind, error.message) =
                    (ErrorKind::Runtime, format!("in the text given to `tpl`: {error}"));
            }
            error
        })
    }

    fn run_text(&mut self, text: &str, dot: &Val, span: Span) -> Result<Val> {
        let part = syntax::parse_part(text, 0..text.len(), false, UnknownFunctions::Refuse)?;
        if !part.definitions.is_empty() {
            return Err(Error::syntax("only a library or a template can `define`", span));
        }
        let _held = Held::new(self.out.footprint());
        let mut inner = Machine::new(self.suite, self.own, self.root.clone(), self.state);
        (inner.source, inner.depth, inner.tpl_calls) =
            (text, self.depth, [&self.tpl_calls[..], &[span]].concat());
        inner.run(&part.root, dot, span)?;
        Ok(inner.out.fill()?.as_str().into())
    }
}

fn string_for(name: &str, argument: Option<Val>, span: Span) -> Result<tenon_value::Str> {
    let argument = plain(argument.unwrap_or_default(), span)?;
    let text = match argument.as_text() {
        Some(_) => to_str(&argument),
        None => Err(Fault::from(format!("its first argument must be a string, not {}", describe(&argument)))),
    };
    text.map_err(|fault| fault.in_function(name, span))
}
