//! Calls the functions that both dialects share, and minijinja's own.

use std::sync::LazyLock;

use minijinja::value::Kwargs;
use minijinja::{AutoEscape, Environment, State as Machine, UndefinedBehavior, Value as Jinja};
use tenon_value::closest;
use tenon_value::{Map, Value};

use super::data::{self, Absence, Builder, Handle, describe};
use super::memory;
use super::names::{self, Kind};
use super::output::{Captured, Layout};
use super::problem::{Attempt, Problem};
use super::run::Run;
use super::site::Want;
use crate::data::{IntType, Val};
use crate::error::{ErrorKind, Span};
use crate::library::{Function, methods_of};
use crate::limits::{Limit, MAX_MEMORY_BYTES};
use crate::meter;
use crate::safe::functions;
use crate::safe::values::{Fragment, Omit, to_value};

/// minijinja's filters, tests and functions. Each call has fuel of its own, which bounds what it allocates.
static BUILTINS: LazyLock<Environment<'static>> = LazyLock::new(|| {
    const BYTES_PER_FUEL: usize = 64;
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_debug(false);
    environment.set_fuel(Some((2 * MAX_MEMORY_BYTES / BYTES_PER_FUEL) as u64));
    environment
});

/// Uses one of minijinja's filters, tests or functions.
pub fn builtin<T>(call: impl FnOnce(&mut Machine) -> Result<T, minijinja::Error>) -> Attempt<T> {
    let mut machine = BUILTINS.empty_state();
    let outcome = call(&mut machine);
    if outcome.as_ref().is_err_and(|error| error.kind() == minijinja::ErrorKind::OutOfFuel) {
        return Err(Limit::Memory.into());
    }
    memory::work(machine.fuel_levels().map_or(0, |(consumed, _)| consumed as usize))?;
    Ok(outcome?)
}

/// What an argument of a function may be.
pub fn want(name: &str, index: usize, count: usize) -> Want {
    if functions::tolerates_undefined(name, index, count) { Want::Anything } else { Want::Defined }
}

/// The arguments that have no name, and those that have.
pub fn split_named(arguments: &[Jinja]) -> (&[Jinja], Option<Kwargs>) {
    match arguments.split_last() {
        Some((last, others)) if last.is_kwargs() => (others, Kwargs::try_from(last.clone()).ok()),
        _ => (arguments, None),
    }
}

/// `name(…)`, where the variable of that name, `shadow`, is no macro.
pub fn call_named(
    run: &Run,
    machine: &Machine,
    name: &str,
    shadow: &Jinja,
    arguments: &[Jinja],
    span: Span,
) -> Attempt<Jinja> {
    let is_sprigs_dict = name == "dict" && split_named(arguments).0.len() > 1;
    if names::FUNCTIONS.contains(&name) && !is_sprigs_dict {
        return call_builtin(name, arguments).map_err(|problem| problem.within(name));
    }
    if let Some(function) = functions::find(name) {
        return call(run, function, arguments, span);
    }
    if !shadow.is_undefined() {
        return Err(format!("{} cannot be called", describe(shadow)).into());
    }
    if name == "caller" {
        return Err("there is no `caller`: this macro was not used with `{% call %}`".into());
    }
    let mut error = names::unknown(Kind::Function, name, span);
    error.kind = ErrorKind::Runtime;
    let known = machine.known_variables();
    let macros =
        known.iter().filter(|known| machine.lookup(known).is_some_and(|value| data::is_macro(&value)));
    let near = closest(name, macros.map(|known| &**known)).map(|near| format!("did you mean `{near}`?"));
    error.help = near.or(error.help);
    Err(error.into())
}

fn call_builtin(name: &str, arguments: &[Jinja]) -> Attempt<Jinja> {
    let (unnamed, named) = split_named(arguments);
    for key in named.iter().flat_map(Kwargs::args) {
        named.iter().try_for_each(|named| data::require(&named.peek::<Jinja>(key)?))?;
    }
    unnamed.iter().try_for_each(data::require)?;
    let made = builtin(|machine| machine.lookup(name).unwrap_or_default().call(machine, arguments))?;
    if name == "namespace" { Ok(made) } else { data::adopt(made) }
}

/// Calls a function of the shared library, with its arguments in Go's order.
pub fn call(run: &Run, function: &Function, arguments: &[Jinja], span: Span) -> Attempt<Jinja> {
    let name = function.name;
    if arguments.iter().any(Jinja::is_kwargs) {
        return Err(format!("`{name}` takes its arguments in order, without names").into());
    }
    if name == "tpl" {
        return tpl(run, arguments, span);
    }
    let mut values = arguments.iter().map(|argument| to_val(run, argument)).collect::<Attempt<Vec<_>>>()?;
    let state = &run.shared.state;
    let result = functions::call(function, &mut values, &mut state.borrow_mut(), run.in_pieces(span))?;
    let layout = if name == "raw" { Layout::Floating } else { Layout::Fixed };
    from_val(run, result, Builder::from(arguments), layout)
}

/// `tpl(text)`, `tpl(text, names)` or `text | tpl(names)`.
fn tpl(run: &Run, arguments: &[Jinja], span: Span) -> Attempt<Jinja> {
    match &arguments.iter().map(data::unwrap).collect::<Attempt<Vec<_>>>()?[..] {
        [Value::String(text)] => run.run_text(text.clone(), &Map::new(), span),
        [Value::String(text), Value::Map(names)] | [Value::Map(names), Value::String(text)] => {
            run.run_text(text.clone(), names, span)
        }
        _ => Err("`tpl` takes a string and, optionally, a map of more names".into()),
    }
}

/// A field of one of the library's objects.
pub fn field(run: &Run, handle: &Handle, name: &str) -> Option<Jinja> {
    let Val::Object(object) = run.shared.objects.borrow()[handle.index].clone() else { return None };
    let is_it = |(field, _): &(&str, Val)| *field == name && name.starts_with(char::is_uppercase);
    from_val(run, object.fields().into_iter().find(is_it)?.1, Builder::default(), Layout::Fixed).ok()
}

/// A method of one of the library's objects.
pub fn method(run: &Run, handle: &Handle, name: &str) -> Attempt<&'static Function> {
    let methods = methods_of(&run.shared.objects.borrow()[handle.index]);
    methods.and_then(|methods| methods.get(name)).ok_or_else(|| {
        Problem::no_method("this object", name, methods.into_iter().flat_map(|methods| methods.names()))
    })
}

fn to_val(run: &Run, value: &Jinja) -> Attempt<Val> {
    Ok(match Absence::of(value) {
        Some(Absence::Omit) => Val::object(Omit),
        Some(Absence::Nothing) => "".into(),
        None if value.is_undefined() => Val::Missing,
        None if let Some(text) = value.as_str() => text.into(),
        None if let Some(whole) = value.as_i64().filter(|_| value.is_integer()) => Val::int64(whole),
        None if let Some(captured) = Captured::of(value) => Fragment::wrap(captured.output.clone()),
        None if let Some(Handle { index, .. }) = value.downcast_object_ref() => {
            run.shared.objects.borrow()[*index].clone()
        }
        None => Val::wrap(&data::unwrap(value)?),
    })
}

fn from_val(run: &Run, value: Val, builder: Builder, layout: Layout) -> Attempt<Jinja> {
    match &value {
        Val::Int(whole, IntType::Int | IntType::Int64) => Ok((*whole).into()),
        Val::String(text) if let Ok(text) = std::str::from_utf8(text) => Ok(data::text(text)),
        _ if Omit::is(&value) => Ok(Jinja::from_object(Absence::Omit)),
        _ if let Some(fragment) = value.downcast::<Fragment>() => Captured::wrap(fragment.0.clone(), layout),
        // Bytes that are not text can still be handed to another function, such as `b64enc`.
        Val::Object(_) | Val::Int(..) | Val::String(_) => {
            memory::charge(256)?;
            let mut objects = run.shared.objects.borrow_mut();
            let handle = Handle { index: objects.len(), value: to_value(&value).ok() };
            objects.push(value);
            Ok(Jinja::from_object(handle))
        }
        _ => {
            memory::charge(bytes_to_copy(&value, 0)?)?;
            let data = to_value(&value)?;
            if let (Value::List(items), Val::List(list)) = (&data, &value)
                && list.untouched().is_none()
            {
                memory::count_list(items)?;
            }
            builder.finish(data)
        }
    }
}

/// What the engine's form of a value takes, beyond what it shares and the places of its outermost list.
fn bytes_to_copy(value: &Val, depth: usize) -> Result<usize, Limit> {
    meter::visit(depth)?;
    let inner = |item: &Val| bytes_to_copy(item, depth + 1);
    match value {
        Val::List(list) if list.untouched().is_some() => Ok(0),
        Val::Dict(dict) if dict.untouched().is_some() => Ok(0),
        Val::List(list) => list.iter().map(|item| Ok(depth.min(1) * size_of::<Value>() + inner(item)?)).sum(),
        _ if let Some(entries) = value.entries() => {
            entries.iter().map(|(key, item)| Ok(2 * size_of::<Value>() + inner(key)? + inner(item)?)).sum()
        }
        _ => Ok(value.len().filter(|bytes| *bytes > tenon_value::Str::INLINE_LIMIT).unwrap_or_default()),
    }
}
