//! The functions that Helm charts shape their output with, made to do what is meant where values stay values.

use tenon_value::json::Escape;
use tenon_value::{Str, Value};

use crate::data::{Dict, Element, Numbers, Text, Val};
use crate::error::{Error, Outcome, Result, Span};
use crate::library::{Rest, Table, encode_json};
use crate::safe::Document;
use crate::safe::output::{Form, Output, double_quoted};
use crate::safe::values::{Fragment, Omit, to_str, to_value};

pub fn register(table: &mut Table) {
    table.add("raw", raw);
    table.add("omit", omit);
    table.add("quote", |value: Val| {
        let text = scalar_text(&value)?;
        fragment(text.clone().into(), Form::Written(double_quoted(&text)?))
    });
    table.add("squote", |value: Val| {
        let text = scalar_text(&value)?;
        fragment(text.clone().into(), Form::Written(format!("'{text}'").into()))
    });
    table
        .add("toYaml", |value: Val| -> Outcome<Val> { Ok(Fragment::wrap(Output::yaml(to_value(&value)?)?)) });
    table.add("tojson", |value: Val| json(&value, Escape::Minimal, false, Form::Plain));
    table.add("toJson mustToJson", |value: Val| json(&value, Escape::Html, false, Form::Json));
    table.add("toRawJson mustToRawJson", |value: Val| json(&value, Escape::Minimal, false, Form::Json));
    table.add("toPrettyJson mustToPrettyJson", |value: Val| json(&value, Escape::Html, true, Form::Json));
    table.add("indent", |width: i64, text: Text| indent_string("", width, text));
    table.add("nindent", |width: i64, text: Text| indent_string("\n", width, text));
}

/// The result of a function that treats template text as such, if this is a call of one.
pub fn on_fragment(name: &str, arguments: &[Val], span: Span) -> Result<Option<Val>> {
    let Some(text) = arguments.last().and_then(Val::downcast::<Fragment>).map(|text| &text.0) else {
        return Ok(None);
    };
    let outcome = match (name, arguments) {
        ("indent", [Val::Int(width, _), _]) => indent("", *width, text),
        ("nindent", [Val::Int(width, _), _]) => indent("\n", *width, text),
        ("trim", _) => text.trimmed().map(Fragment::wrap).map_err(Into::into),
        ("fromYaml", _) => {
            let mut traced = Output::default();
            traced.append(text, span)?;
            let called = |error: Box<Error>| error.called_from(span);
            Val::unpack(&Document::read(traced, None).map_err(called)?.value, Numbers::Integers)
                .map_err(Into::into)
        }
        _ => return Ok(None),
    };
    outcome.map(Some).map_err(|fault| fault.in_function(name, span))
}

fn fragment(value: Value, form: Form) -> Outcome<Val> {
    Ok(Fragment::wrap(Output::of(value, form)?))
}

fn raw(text: Text) -> Outcome<Val> {
    let mut output = Output::default();
    output.raw(&to_str(&text.into())?, Span::default()).map_err(|error| error.into_fault())?;
    Ok(Fragment::wrap(output))
}

/// With no arguments, the value that leaves a field out. With a map and keys, Sprig's function.
fn omit(Rest(arguments): Rest<Val>) -> Outcome<Val> {
    match arguments.as_slice() {
        [] => Ok(Val::object(Omit)),
        [Val::Dict(dict), keys @ ..] if keys.iter().all(|key| key.as_text().is_some()) => {
            let rest = Dict::new(Element::Any, dict.entries());
            keys.iter().filter_map(Val::as_text).for_each(|key| rest.remove(key));
            Ok(rest.into())
        }
        _ => Err("it takes nothing, or a map and the keys to leave out".into()),
    }
}

/// A string, number or boolean as it is within text.
pub fn scalar_text(value: &Val) -> Outcome<Str> {
    if value.as_text().is_some() {
        return to_str(value);
    }
    let mut output = Output::default();
    output.print(value, Span::default()).and_then(|()| output.fill()).map_err(|error| error.into_fault())
}

/// The JSON of a string, number or boolean is how Helm and Ansible users quote it, so alone it is that value.
fn json(value: &Val, escape: Escape, pretty: bool, of_collection: Form) -> Outcome<Val> {
    let value = to_value(value)?;
    let text = Str::from(encode_json(&Val::wrap(&value), escape, pretty)?);
    match value {
        Value::List(_) | Value::Map(_) => fragment(text.into(), of_collection),
        scalar => fragment(scalar, Form::Written(text)),
    }
}

fn indent_string(lead: &str, width: i64, text: Text) -> Outcome<Val> {
    indent(lead, width, &Output::of(to_str(&text.into())?.into(), Form::Indented)?)
}

fn indent(lead: &str, width: i64, text: &Output) -> Outcome<Val> {
    let width = usize::try_from(width).map_err(|_| "the indentation is negative")?;
    Ok(Fragment::wrap(text.indented(lead, width, true)?))
}
