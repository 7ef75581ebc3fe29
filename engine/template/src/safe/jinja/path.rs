//! Follows `a.b[c]`, and says exactly what is missing.

use minijinja::{State, Value as Jinja};
use tenon_value::closest;
use tenon_value::{Str, Value};

use super::data::{self, describe};
use super::problem::Attempt;
use super::run::Run;
use super::site::{Site, Step, Want};
use super::{library, memory, names};
use crate::error::{Error, Span};

const OPTIONAL: &str = "if it is optional, add `| default(…)` or test it with `is defined`";
const LOOP: &str =
    "`loop` is only within `{% for %}`; a `forEach` gives `index`, from 0, and `key` and `item`";
const ENTRY: &str = "in a `forEach` over a map, `key` is the key and `item` is the value itself";

/// A path as the author wrote it.
pub struct Path<'a> {
    pub site: &'a Site,
    pub variable: Option<&'a Str>,
    pub root_end: usize,
    pub steps: &'a [Step],
}

impl Path<'_> {
    /// `computed` holds the keys that are expressions. With no `state`, its variable is no local one.
    pub fn follow(
        &self,
        run: &Run,
        state: Option<&State>,
        root: &Jinja,
        computed: &[Jinja],
    ) -> Attempt<Jinja> {
        let mut computed = computed.iter();
        let (mut at, mut taken) = (root.clone(), 0);
        if at.is_undefined() && self.site.want != Want::Anything {
            return Err(self.unknown_variable(run, state).into());
        }
        while let Some(step) = self.steps.get(taken) {
            let Some(view) = data::view(&at) else {
                let key =
                    step.key.as_deref().map_or_else(|| computed.next().cloned(), |key| Some(key.into()));
                match key.and_then(|key| member(run, &at, &key)) {
                    Some(found) => (at, taken) = (found, taken + 1),
                    None => return self.missing(run, taken, &at),
                }
                continue;
            };
            // Within data, no view is made of the values on the way.
            let mut value = &view.value;
            while let (Some(step), Value::List(_) | Value::Map(_)) = (self.steps.get(taken), value) {
                let found = match &step.key {
                    Some(key) => value.get(key),
                    None => computed.next().and_then(|key| data::child(value, key)),
                };
                let Some(found) = found else { return self.missing(run, taken, &view.part(value)) };
                (value, taken) = (found, taken + 1);
            }
            at = view.part(value);
        }
        Ok(at)
    }

    fn unknown_variable(&self, run: &Run, state: Option<&State>) -> Box<Error> {
        let name = self.variable.map_or("", |name| name);
        let known: Vec<Str> = match state {
            Some(state) => {
                let is_set = |known: &str| state.lookup(known).is_some_and(|value| !value.is_undefined());
                state
                    .known_variables()
                    .iter()
                    .filter(|known| is_set(known))
                    .map(|known| (**known).into())
                    .collect()
            }
            None => run.names.all().into_iter().chain(run.program.tables.locals.iter().cloned()).collect(),
        };
        let help = match closest(name, known.iter().map(Str::as_str)) {
            _ if name == "loop" => LOOP.to_owned(),
            Some(near) => format!("did you mean `{near}`?"),
            None if names::exists(names::Kind::Function, name) && self.steps.is_empty() => {
                format!("to call the function, write `{name}()`; {OPTIONAL}")
            }
            None => OPTIONAL.to_owned(),
        };
        let span = Span::new(self.site.span.range().start, self.root_end);
        Error::runtime(format!("`{name}` is undefined"), span).help(help)
    }

    /// The step of this index finds nothing in `parent`.
    fn missing(&self, run: &Run, index: usize, parent: &Jinja) -> Attempt<Jinja> {
        if self.site.want == Want::Anything {
            return Ok(Jinja::UNDEFINED);
        }
        memory::work(0)?;
        let (start, step) = (self.site.span.range().start, &self.steps[index]);
        let span = Span::new(start, step.end);
        let parent_end = index.checked_sub(1).map_or(self.root_end, |before| self.steps[before].end);
        let (path, parent_path) =
            (run.program.source(span), run.program.source(Span::new(start, parent_end)));
        let reason = match data::view(parent).map(|view| &view.value) {
            Some(Value::List(_)) if step.key.is_none() => ": the list has no such item".to_owned(),
            _ if parent.kind() == minijinja::value::ValueKind::Map => String::new(),
            _ => format!(": `{parent_path}` is {}", describe(parent)),
        };
        let written = run.program.source(Span::new(parent_end, step.end));
        let key =
            step.key.as_deref().or_else(|| written.strip_prefix('[')?.strip_suffix(']').and_then(unquote));
        let help = match key {
            Some("key" | "value") if parent_path == "item" => Some(ENTRY.to_owned()),
            _ => key.and_then(|key| advice(run, step, key, parent)),
        };
        let help = help.or_else(|| hyphenated(run, step, parent_path)).unwrap_or_else(|| OPTIONAL.to_owned());
        Err(Error::runtime(format!("`{path}` is undefined{reason}"), span).help(help).into())
    }
}

/// `a.b-c` is a subtraction, but with no spaces it is likely meant as one key.
fn hyphenated(run: &Run, step: &Step, parent_path: &str) -> Option<String> {
    let (key, after) = (step.key.as_ref()?, run.program.sources.text[step.end..].strip_prefix('-')?);
    let rest =
        after.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_')).next()?.trim_end_matches('-');
    (!rest.is_empty()).then(|| format!("a key with `-` goes in brackets: `{parent_path}[\"{key}-{rest}\"]`"))
}

fn unquote(text: &str) -> Option<&str> {
    text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
}

fn advice(run: &Run, step: &Step, key: &str, parent: &Jinja) -> Option<String> {
    let keys: Vec<Jinja> = match parent.kind() {
        minijinja::value::ValueKind::Map => parent.try_iter().ok()?.collect(),
        _ => Vec::new(),
    };
    let keys = keys.iter().filter_map(Jinja::as_str);
    let continues = |whole: &&str| {
        run.program.sources.text[step.end - key.len()..].starts_with(whole) && whole.len() > key.len()
    };
    if let Some(whole) = keys.clone().filter(|_| step.key.is_some()).find(continues) {
        return Some(format!("a key with `-`, `.` or `/` goes in brackets: `[\"{whole}\"]`"));
    }
    match closest(key, keys) {
        Some(near) => Some(format!("did you mean `{near}`?")),
        None if matches!(key, "items" | "keys" | "values") => {
            Some(format!("to call the method, write `{key}()`"))
        }
        None => (key == "length").then(|| "write `| length`".to_owned()),
    }
}

/// A member of something that is not data: of `loop`, a namespace, an imported file, a string or a time.
fn member(run: &Run, parent: &Jinja, key: &Jinja) -> Option<Jinja> {
    if let Some(handle) = parent.downcast_object_ref() {
        return library::field(run, handle, key.as_str()?);
    }
    memory::work(parent.as_str().map_or(0, str::len) / 32).ok()?;
    parent.get_item(key).ok().filter(|found| !found.is_undefined())
}

/// What a filter's `attribute="a.b"` names in an item.
pub fn attribute_of(item: &Jinja, path: &Jinja) -> Option<Jinja> {
    let step = |at: Jinja, key: &Jinja| at.get_item(key).ok().filter(|found| !found.is_undefined());
    let Some(path) = path.as_str() else { return step(item.clone(), path) };
    path.split('.').try_fold(item.clone(), |at, key| {
        step(at, &key.parse::<usize>().map_or_else(|_| key.into(), Jinja::from))
    })
}
