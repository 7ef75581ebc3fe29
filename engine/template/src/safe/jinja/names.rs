//! The names that a template can use: the top-level ones, and those of filters, tests and functions.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use minijinja::Value as Jinja;
use minijinja::value::{Enumerator, Object};
use tenon_value::closest;
use tenon_value::{Map, Str, Value};

use super::data::{self, Absence};
use super::filters::{self, Filter};
use crate::error::{Error, Span};
use crate::safe::functions;

pub(super) const VALUES_NEVER_CHANGE: &str = "lists and maps never change; keep a new one in a namespace: \
    `{% set ns = namespace(all=[]) %}`, then `{% set ns.all = ns.all + [x] %}`";

/// minijinja's functions. Sprig has a `dict` too, which takes its keys and values in turn.
pub(super) const FUNCTIONS: [&str; 3] = ["range", "dict", "namespace"];

const TESTS: &str = "defined undefined none boolean true false number integer int float string sequence \
    iterable mapping odd even divisibleby startingwith endingwith lower upper sameas in filter test \
    eq equalto == ne != lt lessthan < le <= gt greaterthan > ge >=";

/// What a name can be of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Filter,
    Test,
    Function,
}

/// Whether there is a filter, test or function of this name.
pub(crate) fn exists(kind: Kind, name: &str) -> bool {
    match kind {
        Kind::Filter => Filter::named(name).is_some(),
        Kind::Test => all(kind).any(|known| known == name),
        Kind::Function => FUNCTIONS.contains(&name) || functions::find(name).is_some(),
    }
}

/// The name of every filter, test or function.
pub(crate) fn all(kind: Kind) -> impl Iterator<Item = &'static str> {
    let own: Vec<_> = match kind {
        Kind::Filter => filters::JINJAS.to_vec(),
        Kind::Test => TESTS.split(' ').collect(),
        Kind::Function => FUNCTIONS.to_vec(),
    };
    own.into_iter().chain((kind != Kind::Test).then(functions::names).into_iter().flatten())
}

pub(super) fn unknown(kind: Kind, name: &str, span: Span) -> Box<Error> {
    let (noun, help) = match (kind, name) {
        (Kind::Filter, "safe") => ("filter", Some("values never need it; to print YAML text, use `| raw`")),
        (Kind::Filter, "to_json" | "to_nice_json") => ("filter", Some("did you mean `tojson`?")),
        (Kind::Filter, "truncate") => ("filter", Some("`trunc(n)` cuts a text, and `shortName` a name")),
        (Kind::Filter, "combine") => ("filter", Some("`mergeOverwrite(a, b)` merges maps")),
        (Kind::Filter, _) => ("filter", None),
        (Kind::Test, _) => ("test", None),
        (Kind::Function, _) if exists(Kind::Filter, name) => ("macro or function", Some("it is a filter")),
        (Kind::Function, _) => ("macro or function", None),
    };
    let near = || closest(name, all(kind)).map(|near| format!("did you mean `{near}`?"));
    Error::syntax(format!("there is no {noun} `{name}`"), span).help(help.map(str::to_owned).or_else(near))
}

/// The top-level names of a session, which imported files see too.
#[derive(Debug)]
pub struct TopLevel(Mutex<BTreeMap<Str, Jinja>>);

impl TopLevel {
    pub fn new(names: &Map) -> Self {
        Self(Mutex::default()).with(names)
    }

    /// A copy with more names.
    pub fn with(&self, more: &Map) -> Self {
        let mut names = self.names().clone();
        names.extend(more.iter().map(|(name, value)| (name.clone(), data::wrap(value))));
        Self(Mutex::new(names))
    }

    pub fn set(&self, name: &str, value: Option<&Value>) {
        match value {
            Some(value) => self.names().insert(name.into(), data::wrap(value)),
            None => self.names().remove(name),
        };
    }

    pub fn all(&self) -> Vec<Str> {
        self.names().keys().cloned().collect()
    }

    /// The data at a path.
    pub fn read<'a>(&self, name: &str, mut keys: impl Iterator<Item = &'a str>) -> Option<Value> {
        let names = self.names();
        let root = names.get(name)?;
        match data::view(root) {
            Some(view) => keys.try_fold(&view.value, Value::get).cloned(),
            None => data::unwrap(root).ok().filter(|_| keys.next().is_none()),
        }
    }

    fn names(&self) -> MutexGuard<'_, BTreeMap<Str, Jinja>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Object for TopLevel {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Jinja> {
        self.names().get(name).cloned().or_else(|| match name {
            "omit" => Some(Jinja::from_object(Absence::Omit)),
            "null" => Some(().into()),
            _ => None,
        })
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.names().keys().map(|name| name.as_str().into()).collect())
    }
}
