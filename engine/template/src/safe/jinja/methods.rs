//! `value.name(…)`: Python's common methods, the macros of an imported file, and the library's objects.

use minijinja::formatting::FormatStyle;
use minijinja::{State as Machine, Value as Jinja};
use tenon_value::Value;

use super::data::{self, describe, text_of};
use super::output::flatten;
use super::problem::{Attempt, Problem};
use super::run::Run;
use super::{filters, library, memory, names, sequences};
use crate::error::Span;
use crate::meter;

const OF_MAPS: &str = "get items keys values";
const OF_LISTS: &str = "count index";
const OF_STRINGS: &str = "capitalize count endswith find format isalnum isalpha isdigit islower isupper join lower \
    lstrip removeprefix removesuffix replace rsplit rstrip split splitlines startswith strip title upper zfill";

pub fn call(
    run: &Run,
    machine: &mut Machine,
    name: &str,
    receiver: &Jinja,
    arguments: &[Jinja],
    span: Span,
) -> Attempt<Jinja> {
    if data::is_machinery(receiver) {
        return match data::attribute(receiver, name) {
            Some(member) if data::is_macro(&member) => run.call_macro(machine, &member, arguments, span),
            Some(member) => Err(format!("{} cannot be called", describe(&member)).into()),
            None => of_loop(machine, name, receiver, arguments),
        };
    }
    if let Some(handle) = receiver.downcast_object_ref() {
        let method = library::method(run, handle, name)?;
        return library::call(run, method, &[std::slice::from_ref(receiver), arguments].concat(), span);
    }
    let arguments = arguments.iter().cloned().map(flatten).collect::<Attempt<Vec<_>>>()?;
    let (known, outcome) = match (receiver.as_str(), data::view(receiver).map(|view| &view.value)) {
        (Some(text), _) => (OF_STRINGS, of_string(name, receiver, text, &arguments)),
        (_, Some(Value::Map(_))) => (OF_MAPS, of_map(name, receiver, &arguments)),
        (_, Some(_)) => (OF_LISTS, of_list(name, receiver, &arguments)),
        _ => ("", Ok(None)),
    };
    outcome.map_err(|problem| problem.within(name))?.ok_or_else(|| no_such(name, receiver, known))
}

fn no_such(name: &str, receiver: &Jinja, known: &str) -> Problem {
    if known.split(' ').any(|known| known == name) {
        return format!("`{name}` does not take these arguments").into();
    }
    let problem = Problem::no_method(describe(receiver), name, known.split(' '));
    match name {
        "append" | "extend" | "insert" | "pop" | "remove" | "setdefault" | "update" => {
            problem.help(names::VALUES_NEVER_CHANGE)
        }
        _ if names::exists(names::Kind::Filter, name) => {
            problem.help(format!("it is a filter: write `| {name}`"))
        }
        _ => problem,
    }
}

fn of_loop(machine: &mut Machine, name: &str, receiver: &Jinja, arguments: &[Jinja]) -> Attempt<Jinja> {
    if !matches!(name, "cycle" | "changed") || data::attribute(receiver, "revindex0").is_none() {
        let members = sequences::items(receiver)?;
        let mut problem = Problem::no_method("", name, members.iter().filter_map(Jinja::as_str));
        problem.0.message = format!("there is no macro `{name}` in it");
        return Err(problem);
    }
    if arguments.is_empty() || arguments.iter().any(Jinja::is_kwargs) {
        return Err(format!("`{name}` takes one or more values").into());
    }
    let arguments =
        arguments.iter().map(|argument| data::require(argument).and_then(|()| flatten(argument.clone())));
    Ok(receiver.call_method(machine, name, &arguments.collect::<Attempt<Vec<_>>>()?)?)
}

/// Like the next two, gives nothing if no method has that name and takes those arguments.
fn of_map(name: &str, map: &Jinja, arguments: &[Jinja]) -> Attempt<Option<Jinja>> {
    Ok(Some(match (name, arguments) {
        ("items", []) => data::adopt(filters::unchanged("items", map, &[])?)?,
        ("keys", []) => data::adopt(sequences::items(map)?.into())?,
        ("values", []) => {
            let values = data::view(map).into_iter().flat_map(|view| view.value.entries());
            data::Builder::from([map]).finish_flat(values.map(|(_, value)| value.clone()).collect())?
        }
        ("get", [key] | [key, _]) if !arguments.iter().any(Jinja::is_kwargs) => {
            let found = Some(map.get_item(key)?).filter(|found| !found.is_undefined());
            found.or_else(|| arguments.get(1).cloned()).unwrap_or_else(|| ().into())
        }
        _ => return Ok(None),
    }))
}

fn of_list(name: &str, list: &Jinja, arguments: &[Jinja]) -> Attempt<Option<Jinja>> {
    Ok(Some(match (name, arguments) {
        ("count", [wanted]) => list.try_iter()?.filter(|item| item == wanted).count().into(),
        ("index", [wanted]) => {
            list.try_iter()?.position(|item| item == *wanted).ok_or("the list does not hold it")?.into()
        }
        _ => return Ok(None),
    }))
}

fn of_string(name: &str, receiver: &Jinja, text: &str, arguments: &[Jinja]) -> Attempt<Option<Jinja>> {
    let other_bytes = arguments.first().and_then(Jinja::as_str).map_or(0, str::len);
    memory::work((text.len() + other_bytes) / 8)?;
    let all = |holds: fn(char) -> bool| Jinja::from(!text.is_empty() && text.chars().all(holds));
    Ok(Some(match (name, arguments) {
        ("capitalize" | "lower" | "replace" | "split" | "title" | "upper", _) => {
            filters::on_text(name, receiver, arguments)?
        }
        ("strip", _) => filters::on_text("trim", receiver, arguments)?,
        ("splitlines", []) => filters::on_text("lines", receiver, &[])?,
        ("format", _) => filters::format(FormatStyle::StrFormat, text, arguments)?,
        ("join", [items]) => sequences::join(&sequences::items(items)?, receiver)?,
        ("lstrip", []) => data::text(text.trim_start()),
        ("rstrip", []) => data::text(text.trim_end()),
        ("isalnum", []) => all(char::is_alphanumeric),
        ("isalpha", []) => all(char::is_alphabetic),
        ("isdigit", []) => all(|character| character.is_ascii_digit()),
        ("islower", []) => (text.contains(char::is_lowercase) && !text.contains(char::is_uppercase)).into(),
        ("isupper", []) => (text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)).into(),
        ("startswith", [starts]) => any_of(starts, |start| text.starts_with(start))?,
        ("endswith", [ends]) => any_of(ends, |end| text.ends_with(end))?,
        ("zfill", [width]) if let Some(width) = width.as_usize() => {
            meter::allow_text(width)?;
            let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
            data::text(&[sign, &"0".repeat(width.saturating_sub(text.chars().count())), digits].concat())
        }
        ("rsplit", [separator] | [separator, _]) if let Some(separator) = separator.as_str() => {
            let cuts = arguments.get(1).and_then(Jinja::as_usize).unwrap_or(usize::MAX);
            memory::allow_list(text.matches(separator).count())?;
            let parts: Vec<_> = text.rsplitn(cuts.saturating_add(1), separator).collect();
            data::adopt(parts.into_iter().rev().map(data::text).collect())?
        }
        (_, [other]) if let Some(other) = other.as_str() => return with_another(name, text, other),
        _ => return Ok(None),
    }))
}

fn with_another(name: &str, text: &str, other: &str) -> Attempt<Option<Jinja>> {
    if name.ends_with("strip") {
        memory::work(text.len().saturating_mul(other.len()) / 256)?;
    }
    Ok(Some(match name {
        "lstrip" => data::text(text.trim_start_matches(|character| other.contains(character))),
        "rstrip" => data::text(text.trim_end_matches(|character| other.contains(character))),
        "removeprefix" => data::text(text.strip_prefix(other).unwrap_or(text)),
        "removesuffix" => data::text(text.strip_suffix(other).unwrap_or(text)),
        "count" => text.matches(other).count().into(),
        "find" => text.find(other).map_or(-1, |at| text[..at].chars().count() as i64).into(),
        _ => return Ok(None),
    }))
}

/// Whether a string, or any of a list of strings, fits.
fn any_of(candidates: &Jinja, fits: impl Fn(&str) -> bool) -> Attempt<Jinja> {
    let all = if data::view(candidates).is_some() {
        sequences::items(candidates)?
    } else {
        vec![candidates.clone()]
    };
    Ok(all.iter().try_fold(false, |any, candidate| text_of(candidate).map(|text| any || fits(&text)))?.into())
}
