//! Between the engine's values and minijinja's.
//!
//! Every list and map that a template can get hold of is a [`View`] of an engine value, whether it came with
//! the request or was built by the template. So none is lazy, cyclic or too deep, none hides an undefined
//! value, and whatever walks one is metered.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use minijinja::Value as Jinja;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use tenon_value::go::number::format_json;
use tenon_value::{List, Map, Str, Value};

use super::memory;
use super::output::Captured;
use super::problem::{Attempt, Problem};
use crate::limits::Limit;
use crate::safe::values::weigh;

/// A value's depth is measured once it has been through this many operations that could add to it.
const OPERATIONS_BETWEEN_MEASURES: u8 = 32;

/// A list or a map.
#[derive(Debug)]
pub struct View {
    pub value: Value,
    unmeasured: u8,
}

impl View {
    /// Something that this holds.
    pub fn part(&self, value: &Value) -> Jinja {
        wrap_with(value, self.unmeasured)
    }

    /// Past a limit everything looks empty, which ends minijinja's walks; the next operation reports why.
    fn read(&self, value: &Value) -> Option<Jinja> {
        memory::work(1).ok().map(|()| self.part(value))
    }
}

impl Object for View {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if matches!(self.value, Value::Map(_)) { ObjectRepr::Map } else { ObjectRepr::Seq }
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        self.read(child(&self.value, key)?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Jinja> {
        self.read(self.value.get(key)?)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        match &self.value {
            _ if memory::work(1).is_err() => Enumerator::Empty,
            Value::Map(map) => {
                let map = map.clone();
                Enumerator::RevIter(Box::new((0..map.len()).map(move |index| text(map.at(index).0))))
            }
            list => Enumerator::Seq(list.items().len()),
        }
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.value.as_map().map_or(self.value.items().len(), Map::len))
    }
}

/// `list[index]` or `map[key]`.
pub fn child<'a>(parent: &'a Value, key: &Jinja) -> Option<&'a Value> {
    match parent {
        Value::Map(map) => map.get(&text_of(key).ok()?),
        Value::List(items) if key.is_number() => {
            let index = isize::try_from(key.as_i64()?).ok()?;
            items.get(if index < 0 { items.len().checked_add_signed(index)? } else { index as usize })
        }
        _ => None,
    }
}

/// Stands where there is no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    Omit,
    /// From an inline `if` without `else`: `omit` where a whole value goes, and else the empty string.
    Nothing,
}

impl Absence {
    pub fn of(value: &Jinja) -> Option<Self> {
        value.downcast_object_ref().copied()
    }
}

impl Object for Absence {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        false
    }
}

/// A time, a version or another object of the library, which stays behind in the run.
#[derive(Debug)]
pub struct Handle {
    pub index: usize,
    /// What it is as data, if anything.
    pub value: Option<Value>,
}

impl Object for Handle {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.value)
    }
}

/// A view of a value, which copies nothing but a string.
pub fn wrap(value: &Value) -> Jinja {
    wrap_with(value, 0)
}

fn wrap_with(value: &Value, unmeasured: u8) -> Jinja {
    match value {
        Value::Null => ().into(),
        Value::Bool(value) => (*value).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::String(string) => text(string),
        Value::List(_) | Value::Map(_) => Jinja::from_object(View { value: value.clone(), unmeasured }),
    }
}

/// A string. Past a limit it is empty, and the next operation reports why.
pub fn text(text: &str) -> Jinja {
    let made = memory::work(0).map(|()| Jinja::from(text));
    made.and_then(|made| memory::count_text(&made).map(|()| made)).unwrap_or_else(|_| "".into())
}

pub fn view(value: &Jinja) -> Option<&View> {
    value.downcast_object_ref()
}

/// The engine's form of a value.
pub fn unwrap(value: &Jinja) -> Attempt<Value> {
    Builder::default().convert(value)
}

/// Makes what minijinja has built fit to be handed to a template.
pub fn adopt(value: Jinja) -> Attempt<Jinja> {
    if value.as_object().is_none() || view(&value).is_some() {
        memory::count_text(&value)?;
        return Ok(value);
    }
    let mut builder = Builder::default();
    let built = if value.kind() == ValueKind::Map { builder.map(&value) } else { builder.convert(&value) }?;
    builder.finish(built)
}

/// Builds a list or map out of other values, and keeps track of how deep it may be.
#[derive(Default)]
pub struct Builder {
    unmeasured: u8,
}

impl Builder {
    /// A builder of something that may hold parts of these values.
    pub fn from<'a>(values: impl IntoIterator<Item = &'a Jinja>) -> Self {
        let unmeasured = values.into_iter().filter_map(view).map(|view| view.unmeasured).max();
        Self { unmeasured: unmeasured.unwrap_or_default() }
    }

    pub fn finish(self, value: Value) -> Attempt<Jinja> {
        if self.unmeasured < OPERATIONS_BETWEEN_MEASURES {
            return Ok(wrap_with(&value, self.unmeasured + 1));
        }
        weigh(&value, 0)?;
        Ok(wrap(&value))
    }

    /// Finishes a list of the items of other lists, which is no deeper than they are.
    pub fn finish_flat(self, items: List) -> Attempt<Jinja> {
        memory::count_list(&items)?;
        Ok(wrap_with(&Value::List(items), self.unmeasured))
    }

    fn convert(&mut self, value: &Jinja) -> Attempt<Value> {
        Ok(match value.kind() {
            ValueKind::None => Value::Null,
            ValueKind::Bool => Value::Bool(value.is_true()),
            ValueKind::Number => number(value)?,
            ValueKind::String => copy(value.as_str().unwrap_or_default())?.into(),
            _ if let Some(view) = view(value) => {
                self.unmeasured = self.unmeasured.max(view.unmeasured);
                view.value.clone()
            }
            _ if let Some(Handle { value: Some(value), .. }) = value.downcast_object_ref() => value.clone(),
            _ if let Some(captured) = Captured::of(value) => copy(&captured.plain()?)?.into(),
            ValueKind::Seq | ValueKind::Iterable => self.list(value)?,
            ValueKind::Map if !is_machinery(value) => self.map(value)?,
            _ => return Err(memory::work(0).map_or_else(Problem::from, |()| not_data(value))),
        })
    }

    fn list(&mut self, value: &Jinja) -> Attempt<Value> {
        let expected = value.len().unwrap_or_default();
        memory::allow_list(expected)?;
        let mut items = List::with_capacity(expected);
        for item in value.try_iter()?.filter(|item| Absence::of(item).is_none()) {
            memory::work(1)?;
            items.push(self.convert(&item)?);
        }
        memory::count_list(&items)?;
        Ok(Value::List(items))
    }

    fn map(&mut self, value: &Jinja) -> Attempt<Value> {
        let pairs = value.as_object().and_then(|map| map.try_iter_pairs()).into_iter().flatten();
        let entries = pairs.filter(|(_, item)| Absence::of(item).is_none()).map(|(key, item)| {
            memory::charge(2 * size_of::<(Str, Value)>())?;
            let key = text_of(&key).map_err(|_| format!("{} cannot be a key", describe(&key)))?;
            Ok((copy(&key)?, self.convert(&item)?))
        });
        Ok(Value::Map(entries.collect::<Attempt<_>>()?))
    }
}

fn copy(text: &str) -> Result<Str, Limit> {
    if text.len() > Str::INLINE_LIMIT {
        memory::charge(16 + text.len())?;
    }
    Ok(text.into())
}

fn number(value: &Jinja) -> Attempt<Value> {
    match value.as_i64() {
        Some(whole) if value.is_integer() => Ok(Value::integer(whole)),
        _ if value.is_integer() => Err("the number is too large".into()),
        _ => match f64::try_from(value.clone())? {
            // Adding zero turns -0 into 0.
            number if number.is_finite() => Ok(Value::number(number + 0.0)),
            _ => Err("the number is infinite, or no number at all".into()),
        },
    }
}

/// Whether this is a macro, a namespace, an imported file or `loop`, all of which pass for maps.
pub fn is_machinery(value: &Jinja) -> bool {
    value.kind() == ValueKind::Map && view(value).is_none() && !value.is_kwargs()
}

pub fn not_data(value: &Jinja) -> Problem {
    let problem = Problem::from(format!("{} cannot be used as a value here", describe(value)));
    if is_macro(value) { problem.help("to call it, add `()`") } else { problem }
}

/// Fails unless a value is data, or can stand for some.
pub fn require(value: &Jinja) -> Attempt<()> {
    if is_machinery(value) { Err(not_data(value)) } else { Ok(()) }
}

pub fn is_macro(value: &Jinja) -> bool {
    // A namespace or a file could have these names too, but then it is refused when it is called.
    is_machinery(value) && ["arguments", "caller"].iter().all(|name| attribute(value, name).is_some())
}

pub fn attribute(value: &Jinja, name: &str) -> Option<Jinja> {
    value.get_attr(name).ok().filter(|found| !found.is_undefined())
}

/// A value as part of a text.
pub fn text_of(value: &Jinja) -> Attempt<Cow<'_, str>> {
    if let Some(text) = value.as_str() {
        return Ok(text.into());
    }
    if Absence::of(value) == Some(Absence::Nothing) {
        return Ok("".into());
    }
    if value.is_integer() {
        return Ok(value.to_string().into());
    }
    if let Some(captured) = Captured::of(value) {
        return Ok(captured.plain()?.to_string().into());
    }
    let refuse =
        |help| Err(Problem::from(format!("{} cannot be part of a text", describe(value))).help(help));
    Ok(match unwrap(value)? {
        Value::String(text) => text.to_string().into(),
        Value::Bool(value) => value.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Float(number) => format_json(number).to_string().into(),
        Value::Null => return refuse("give it a fallback with `| default(\"\")`"),
        Value::List(_) | Value::Map(_) => {
            return refuse("turn it into one with `| tojson` or `| join(\",\")`");
        }
    })
}

/// What a value is, for messages: "a list".
pub fn describe(value: &Jinja) -> &'static str {
    match value.kind() {
        ValueKind::Undefined | ValueKind::Invalid => "an undefined value",
        ValueKind::None => "null",
        ValueKind::Bool => "a boolean",
        ValueKind::Number => "a number",
        ValueKind::String | ValueKind::Bytes => "a string",
        ValueKind::Seq | ValueKind::Iterable => "a list",
        ValueKind::Map if is_macro(value) => "a macro",
        ValueKind::Map if is_machinery(value) => "a namespace, a loop or an imported file",
        ValueKind::Map => "a map",
        _ => match Absence::of(value) {
            Some(Absence::Omit) => "`omit`",
            Some(Absence::Nothing) => "an `if` without `else`",
            None if Captured::of(value).is_some() => "a string",
            None => "an object of the library",
        },
    }
}
