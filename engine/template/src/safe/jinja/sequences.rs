//! Jinja's filters for lists. In minijinja's, an item that lacks an attribute passes in silence.

use std::sync::Arc;

use minijinja::Value as Jinja;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use tenon_value::closest;

use super::data::{self, describe, text_of};
use super::filters::{self, Filter, argument, parameters};
use super::library::split_named;
use super::names::{self, Kind};
use super::path::attribute_of;
use super::problem::{Attempt, Problem};
use super::run::Run;
use super::{memory, operators};
use crate::error::Span;
use crate::meter;

pub fn apply(run: &Run, name: &str, subject: &Jinja, arguments: &[Jinja], span: Span) -> Attempt<Jinja> {
    memory::work(subject.as_str().map_or(0, str::len) / 32)?;
    let context = Context { run, span };
    match name {
        "map" => data::adopt(context.map(subject, arguments)?.into()),
        "select" | "reject" => context.select(subject, None, arguments, name == "select"),
        "selectattr" | "rejectattr" => {
            let (attribute, test) = arguments.split_first().ok_or("it takes the name of an attribute")?;
            context.select(subject, Some(attribute), test, name == "selectattr")
        }
        "join" => {
            let [separator, attribute] = parameters(arguments, ["d", "attribute"])?;
            join(&context.column(subject, attribute.as_ref())?, &separator.unwrap_or_else(|| "".into()))
        }
        "sum" => {
            let [attribute, start] = parameters(arguments, ["attribute", "start"])?;
            let items = context.column(subject, attribute.as_ref())?;
            items.iter().try_fold(start.unwrap_or_else(|| 0.into()), |sum, item| operators::add(&sum, item))
        }
        "groupby" => {
            let attribute = argument(arguments, 0, "attribute");
            if argument(arguments, 1, "default").is_none() {
                context.column(subject, attribute.as_ref())?;
            }
            let groups = data::adopt(filters::unchanged(name, &data::adopt(subject.clone())?, arguments)?)?;
            Ok(groups.try_iter()?.map(|pair| Jinja::from_object(Group(pair))).collect())
        }
        _ => {
            if let Some(attribute) = argument(arguments, usize::MAX, "attribute") {
                for path in text_of(&attribute)?.split(',') {
                    context.column(subject, Some(&path.trim().into()))?;
                }
            }
            if subject.is_none() && !matches!(name, "bool" | "int" | "float") {
                return Err(not_a_list(subject));
            }
            data::adopt(filters::unchanged(name, subject, arguments)?)
        }
    }
}

pub fn join(items: &[Jinja], separator: &Jinja) -> Attempt<Jinja> {
    let (mut joined, separator) = (String::new(), text_of(separator)?);
    for (index, item) in items.iter().enumerate() {
        let item = text_of(item)?;
        meter::allow_text(joined.len() + separator.len() + item.len())?;
        joined.extend([if index == 0 { "" } else { &separator }, &item]);
    }
    Ok(data::text(&joined))
}

/// The items of a list, the keys of a map or the characters of a string.
pub fn items(subject: &Jinja) -> Attempt<Vec<Jinja>> {
    if !matches!(subject.kind(), ValueKind::Seq | ValueKind::Map | ValueKind::String) {
        return Err(not_a_list(subject));
    }
    let length = subject.len().unwrap_or_default();
    memory::allow_list(length)?;
    memory::work(length)?;
    let items = subject.try_iter()?.collect();
    Ok(memory::work(0).map(|()| items)?)
}

fn not_a_list(subject: &Jinja) -> Problem {
    let problem = Problem::from(format!("it does not work with {}", describe(subject)));
    if subject.is_none() { problem.help("give it a fallback with `| default(…)`") } else { problem }
}

struct Context<'a> {
    run: &'a Run,
    span: Span,
}

impl Context<'_> {
    /// The items, or an attribute that each must have.
    fn column(&self, subject: &Jinja, attribute: Option<&Jinja>) -> Attempt<Vec<Jinja>> {
        let items = items(subject)?;
        let Some(attribute) = attribute else { return Ok(items) };
        let read =
            |(index, item)| attribute_of(item, attribute).ok_or_else(|| self.lacks(index, item, attribute));
        items.iter().enumerate().map(read).collect()
    }

    fn lacks(&self, index: usize, item: &Jinja, attribute: &Jinja) -> Problem {
        let Some(name) = self.as_written(attribute) else {
            return format!("item {index} does not have the attribute").into();
        };
        let keys = data::view(item).into_iter().flat_map(|view| view.value.entries());
        let help = match closest(name, keys.map(|(key, _)| key.as_str())) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!(
                "if it is optional, first keep those that have it: `| selectattr(\"{name}\", \"defined\")`"
            ),
        };
        Problem::from(format!("`{name}` is undefined in item {index}")).help(help)
    }

    /// A name, if the author wrote it; otherwise it is data, which messages never quote.
    fn as_written<'v>(&self, name: &'v Jinja) -> Option<&'v str> {
        name.as_str().filter(|name| self.run.program.source(self.span).contains(name))
    }

    fn unknown(&self, kind: Kind, name: &Jinja) -> Problem {
        names::unknown(kind, self.as_written(name).unwrap_or("…"), self.span).into()
    }

    fn map(&self, subject: &Jinja, arguments: &[Jinja]) -> Attempt<Vec<Jinja>> {
        let Some(name) = split_named(arguments).0.first() else {
            let [attribute, fallback] = parameters(arguments, ["attribute", "default"])?;
            let attribute = attribute.ok_or("it takes the name of a filter, or `attribute=`")?;
            let Some(fallback) = fallback else { return self.column(subject, Some(&attribute)) };
            let read = |item| attribute_of(item, &attribute).filter(|found| !found.is_none());
            return Ok(items(subject)?
                .iter()
                .map(|item| read(item).unwrap_or_else(|| fallback.clone()))
                .collect());
        };
        let filter = name.as_str().and_then(Filter::named).ok_or_else(|| self.unknown(Kind::Filter, name))?;
        let apply = |(index, item): (usize, &Jinja)| {
            let value = crate::go::with_stack(|| filter.apply(self.run, item, &arguments[1..], self.span))?;
            if value.is_undefined() {
                Err(format!("the filter finds nothing in item {index}").into())
            } else {
                Ok(value)
            }
        };
        // `map("map", "map", …)` recurses once for each argument.
        meter::visit(arguments.len())?;
        items(subject)?.iter().enumerate().map(apply).collect()
    }

    fn select(
        &self,
        subject: &Jinja,
        attribute: Option<&Jinja>,
        test: &[Jinja],
        wanted: bool,
    ) -> Attempt<Jinja> {
        let name = test.first().map(|name| {
            name.as_str()
                .filter(|name| names::exists(Kind::Test, name))
                .ok_or_else(|| self.unknown(Kind::Test, name))
        });
        let (name, mut kept) = (name.transpose()?, Vec::new());
        for (index, item) in items(subject)?.into_iter().enumerate() {
            let tested = match attribute.map(|attribute| (attribute, attribute_of(&item, attribute))) {
                None => item.clone(),
                Some((_, Some(found))) => found,
                Some(_) if matches!(name, Some("defined" | "undefined")) => Jinja::UNDEFINED,
                Some((attribute, None)) => return Err(self.lacks(index, &item, attribute)),
            };
            if name.map_or(Ok(tested.is_true()), |name| filters::test(name, &tested, &test[1..]))? == wanted {
                kept.push(item);
            }
        }
        data::adopt(kept.into())
    }
}

/// A key and its items, as a list whose two places also have names.
#[derive(Debug)]
struct Group(Jinja);

impl Object for Group {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let named = ["grouper", "list"].iter().position(|name| key.as_str() == Some(name));
        self.0.get_item_by_index(named.or_else(|| key.as_usize())?).ok()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(2)
    }
}
