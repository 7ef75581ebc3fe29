//! The library that both dialects share: Sprig's functions, some of them made stricter, and our own.

mod cidr;
mod coercion;
mod printing;
mod resources;
mod strict;

use std::sync::LazyLock;

use super::state::State;
use super::values::{Fragment, Omit, to_str};
use crate::data::{Dict, Element, IntType, List, Text, UintType, Val};
use crate::error::{Error, Fault, Outcome, Result, Span};
use crate::go::count_problem;
use crate::library::{self, Function, Parameter, Rest, Table};
use crate::meter::{self, BYTES_PER_STEP};
pub(super) use strict::look_up;

const DEFAULT_SECRET_LENGTH: i64 = 32;

static OURS: LazyLock<Table> = LazyLock::new(|| {
    Table::of(|table| {
        cidr::register(table);
        printing::register(table);
        resources::register(table);
        strict::register(table);
        // These only declare their parameters: `call` or the dialect does their work.
        table.add("defined", |_: Val| Val::Nil);
        table.add("tpl", |_: Text, _: Rest<Val>| Val::Nil);
        table.add("generatedSecret", |_: Text, _: Text, _: Rest<i64>| Val::Nil);
    })
});

pub fn find(name: &str) -> Option<&'static Function> {
    OURS.get(name).or_else(|| library::function(name))
}

/// Every name that [`find`] knows, once.
pub fn names() -> impl Iterator<Item = &'static str> {
    let inherited = |name: &&str| OURS.get(name).is_none() && library::function(name).is_some();
    OURS.names().chain(library::function_names().filter(inherited))
}

/// Whether a function's argument may be undefined, which it then gets as [`Val::Missing`].
pub fn tolerates_undefined(name: &str, index: usize, count: usize) -> bool {
    match name {
        "default" | "required" | "defined" | "isReady" | "getResourceCondition" => index + 1 == count,
        "coalesce" => true,
        _ => false,
    }
}

/// Calls a function, with its arguments in Go's order.
pub(super) fn call(function: &Function, arguments: &mut [Val], state: &mut State, span: Span) -> Result<Val> {
    let name = function.name;
    if let Some(problem) =
        count_problem(name, function.parameters.len(), function.rest.is_some(), arguments.len(), false)
    {
        return Err(Error::runtime(problem, span));
    }
    if arguments.iter().any(|argument| matches!(argument, Val::Object(_)))
        && let Some(value) = take_in_specials(function, arguments, span)?
    {
        return Ok(value);
    }
    match (name, &*arguments) {
        ("defined", [value]) => return Ok(Val::Bool(!matches!(value, Val::Missing) && !Omit::is(value))),
        ("eq" | "ne" | "lt" | "le" | "gt" | "ge", _) => strict::align_numbers(arguments),
        _ => {}
    }
    let mut bytes = 0;
    for (index, argument) in arguments.iter_mut().enumerate() {
        let parameter = function.parameters.get(index).copied().or(function.rest).unwrap_or(Parameter::Any);
        *argument = convert(std::mem::take(argument), parameter)
            .map_err(|given| wrong_type(name, index, parameter, &given, span))?;
        bytes += if parameter == Parameter::String { argument.len().unwrap_or(0) } else { 0 };
    }
    let outcome = meter::work(2 + bytes / BYTES_PER_STEP).map_err(Fault::from).and_then(|()| {
        coercion::prepare(name, arguments)?;
        let value = match name {
            "generatedSecret" => generated_secret(arguments, state, span)?,
            _ => function.call(&mut state.host, arguments)?,
        };
        meter::allow_text(value.as_text().map_or(0, |text| text.len()))?;
        Ok(value)
    });
    outcome.map_err(|fault| fault.in_function(name, span))
}

/// Turns fragments into plain text for all but the functions that keep them, and passes `omit` on.
fn take_in_specials(function: &Function, arguments: &mut [Val], span: Span) -> Result<Option<Val>> {
    let name = function.name;
    if matches!(name, "default" | "ternary" | "defined") {
        return Ok(None);
    }
    let takes_omit = matches!(name, "dict" | "list" | "tuple" | "coalesce" | "required");
    if !takes_omit && let Some(position) = arguments.iter().position(Omit::is) {
        let converts_last =
            arguments.len() == 1 || function.parameters.get(position) == Some(&Parameter::String);
        return match name {
            "not" | "empty" => Ok(Some(Val::Bool(true))),
            _ if converts_last && position + 1 == arguments.len() => Ok(Some(arguments[position].clone())),
            _ => Err(Error::runtime(format!("`{name}` cannot take `omit`"), span)),
        };
    }
    if let Some(value) = printing::on_fragment(name, arguments, span)? {
        return Ok(Some(value));
    }
    for argument in arguments {
        *argument = plain(std::mem::take(argument), span)?;
    }
    Ok(None)
}

/// A fragment as the plain text that it stands for; any other value itself.
pub(super) fn plain(value: Val, span: Span) -> Result<Val> {
    match value.downcast::<Fragment>() {
        Some(fragment) => {
            Ok(Val::String(fragment.0.fill().map_err(|error| error.or_at(span))?.as_str().into()))
        }
        None => Ok(value),
    }
}

/// Like [`Parameter::accept`], without Go's distinctions between kinds of integer, string, list and map.
fn convert(value: Val, parameter: Parameter) -> std::result::Result<Val, Val> {
    parameter.accept(value).or_else(|value| {
        let whole = whole_number(&value);
        Ok(match (parameter, &value, whole.and_then(|whole| i64::try_from(whole).ok())) {
            (Parameter::Int(kind), _, Some(whole)) => Val::Int(whole, kind),
            (Parameter::Float, _, Some(whole)) => Val::Float(whole as f64),
            (Parameter::Uint32, _, Some(whole)) if u32::try_from(whole).is_ok() => {
                Val::Uint(whole as u64, UintType::Uint32)
            }
            (Parameter::String, Val::Named(named), _) => Val::String(named.1.clone()),
            (Parameter::List, Val::List(list), _) => List::new(Element::Any, list.to_vec()).into(),
            (Parameter::Dict, Val::Dict(dict), _) => Dict::new(Element::Any, dict.entries()).into(),
            _ => return Err(value),
        })
    })
}

fn whole_number(value: &Val) -> Option<i128> {
    if let Val::Float(number) = value {
        Val::from_json_number(*number).as_integer()
    } else {
        value.as_integer()
    }
}

fn wrong_type(name: &str, index: usize, parameter: Parameter, given: &Val, span: Span) -> Box<Error> {
    let (wanted, help) = match parameter {
        Parameter::String => ("a string", Some("convert it with `toString`")),
        Parameter::Int(_) | Parameter::Uint32 => ("a whole number", Some("convert it with `int`")),
        Parameter::Float => ("a number", None),
        Parameter::Bool => ("a boolean", None),
        Parameter::Dict => ("a map", None),
        Parameter::List | Parameter::Any => ("a list", None),
        Parameter::Object(name) => (name, None),
    };
    let help = if given.is_nil() { Some("give it a `default`") } else { help };
    let message = format!("argument {} of `{name}` must be {wanted}, but is {}", index + 1, describe(given));
    Error::runtime(message, span).help(help.map(str::to_owned))
}

/// What a value is, for messages: "a list".
pub(super) fn describe(value: &Val) -> &'static str {
    match value {
        Val::Missing => "undefined",
        Val::Nil => "null",
        Val::Bool(_) => "a boolean",
        Val::Int(_, IntType::Duration) => "a duration",
        Val::Int(..) | Val::Uint(..) | Val::Float(_) | Val::Complex(..) => "a number",
        Val::String(_) | Val::Named(_) => "a string",
        Val::List(_) => "a list",
        Val::Dict(_) | Val::Pairs(_) => "a map",
        Val::Object(object) => object.type_name(),
    }
}

fn generated_secret(arguments: &[Val], state: &mut State, span: Span) -> Outcome<Val> {
    let (resource, key, length) = match arguments {
        [resource, key] => (resource, key, DEFAULT_SECRET_LENGTH),
        [resource, key, Val::Int(length, _)] => (resource, key, *length),
        _ => return Err("it takes a resource's name, a key, and at most a length".into()),
    };
    Ok(Val::String((&state.generated_secret(to_str(resource)?, to_str(key)?, length, span)?).into()))
}

#[cfg(test)]
mod tests {
    use crate::safe::jinja::names::{Kind, all};

    #[test]
    fn the_reference_lists_every_filter_test_and_function_of_jinja() {
        let reference = include_str!("../../../../../docs/functions.md");
        let names = [Kind::Filter, Kind::Test, Kind::Function].into_iter().flat_map(all);
        let missing: Vec<_> = names.filter(|name| !reference.contains(&format!("`{name}`"))).collect();
        assert_eq!(missing, [""; 0]);
    }
}
