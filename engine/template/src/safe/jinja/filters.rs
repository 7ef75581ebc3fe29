//! Jinja's filters and tests: minijinja's, behind checks, and our own where those would hide a mistake.

use minijinja::Value as Jinja;
use minijinja::formatting::{self, FormatStyle};
use minijinja::value::{Kwargs, ValueKind};

use super::data::{self, Absence, describe, text_of};
use super::library::{self, builtin, split_named};
use super::names::{self, Kind};
use super::output::{Captured, Layout};
use super::problem::{Attempt, Problem};
use super::run::Run;
use super::site::Want;
use super::{memory, operators, sequences};
use crate::error::Span;
use crate::library::Function;
use crate::meter;
use crate::safe::functions;
use crate::safe::output::{Form, Output};

/// The filters that mean what they do in Jinja, whether or not the library has a function of that name.
#[rustfmt::skip]
pub const JINJAS: &[&str] = &[
    "abs", "attr", "batch", "bool", "capitalize", "chain", "count", "d", "default", "dictsort", "e", "escape",
    "first", "float", "format", "groupby", "indent", "int", "items", "join", "last", "length", "lines", "list",
    "lower", "map", "max", "min", "reject", "rejectattr", "replace", "reverse", "round", "select",
    "selectattr", "slice", "sort", "split", "string", "sum", "title", "tojson", "trim", "unique", "upper",
    "urlencode", "zip",
];

/// The functions whose subject is not their last argument, and how they are called. `must…` is alike.
const NOT_FILTERS: &[(&str, &str)] = &[
    ("regexReplaceAll regexReplaceAllLiteral", "pattern, text, replacement"),
    ("regexFindAll regexSplit", "pattern, text, count"),
    ("sub subf div divf mod lt le gt ge", "a, b"),
    ("append push prepend without", "list, item"),
    ("concat", "list, more"),
    ("slice", "list, start, end"),
    ("get hasKey index pick omit unset", "map, key"),
    ("set", "map, key, value"),
    ("merge mergeOverwrite", "map, other"),
    ("cidrContains", "range, address"),
];

#[derive(Clone, Copy)]
pub enum Filter {
    Jinjas(&'static str),
    /// The piped value is its last argument.
    Shared(&'static Function),
}

impl Filter {
    pub fn named(name: &str) -> Option<Self> {
        let jinjas = JINJAS.binary_search(&name).ok().map(|index| Self::Jinjas(JINJAS[index]));
        jinjas.or_else(|| functions::find(name).map(Self::Shared))
    }

    /// Fails if the piped value would become another argument than the one that it seems to be.
    pub fn check_subject(self, arguments: usize) -> Attempt<()> {
        let (Self::Shared(Function { name, .. }), 1..) = (self, arguments) else { return Ok(()) };
        let is_it = |known: &str| known.eq_ignore_ascii_case(name.strip_prefix("must").unwrap_or(name));
        let Some((_, call)) = NOT_FILTERS.iter().find(|(names, _)| names.split(' ').any(is_it)) else {
            return Ok(());
        };
        Err(Problem::from(format!("`{name}` is no filter, since its subject is not its last argument"))
            .help(format!("call it: `{name}({call})`")))
    }

    /// What the piped value may be, given how many arguments there are besides.
    pub fn takes(self, arguments: usize) -> Want {
        match self {
            Self::Jinjas("indent" | "trim") => Want::Defined,
            Self::Jinjas(_) => Want::Data,
            Self::Shared(function) => library::want(function.name, arguments, arguments + 1),
        }
    }

    pub fn apply(self, run: &Run, subject: &Jinja, arguments: &[Jinja], span: Span) -> Attempt<Jinja> {
        match self {
            Self::Shared(function) => {
                self.check_subject(arguments.len())?;
                library::call(run, function, &[arguments, std::slice::from_ref(subject)].concat(), span)
            }
            Self::Jinjas(name) => match Absence::of(subject) {
                Some(Absence::Omit) => Ok(subject.clone()),
                Some(Absence::Nothing) => apply(run, name, &"".into(), arguments, span),
                None => apply(run, name, subject, arguments, span),
            }
            .map_err(|problem| problem.within(name)),
        }
    }
}

fn apply(run: &Run, name: &str, subject: &Jinja, arguments: &[Jinja], span: Span) -> Attempt<Jinja> {
    data::require(subject)?;
    let shared = |name| match functions::find(name) {
        Some(function) => library::call(run, function, std::slice::from_ref(subject), span),
        None => Err(names::unknown(Kind::Function, name, span).into()),
    };
    match (name, arguments) {
        ("d" | "default", _) if is_kept(subject, arguments.get(1)) => Ok(subject.clone()),
        ("d" | "default", _) => Ok(arguments.first().cloned().unwrap_or_else(|| "".into())),
        ("tojson", []) => shared("tojson"),
        ("tojson", _) => pretty_json(subject, arguments),
        ("urlencode", []) => Ok(data::text(&text_of(&shared("urlquery")?)?.replace('+', "%20"))),
        ("string", []) if subject.as_str().is_some() => Ok(subject.clone()),
        ("string", []) => Ok(data::text(&text_of(subject)?)),
        ("format", _) => format(FormatStyle::Printf, &text_of(subject)?, arguments),
        ("indent", _) => indent(subject, arguments),
        ("trim", []) if let Some(captured) = Captured::of(subject) => {
            Captured::wrap(captured.output.trimmed()?, captured.layout)
        }
        (
            "capitalize" | "e" | "escape" | "lines" | "lower" | "replace" | "split" | "title" | "trim"
            | "upper",
            _,
        ) => on_text(name, subject, arguments),
        _ => sequences::apply(run, name, subject, arguments, span),
    }
}

/// Whether `default` keeps a value. `if_false` is its second argument.
pub fn is_kept(value: &Jinja, if_false: Option<&Jinja>) -> bool {
    let is_absent = value.is_undefined() || value.is_none() || Absence::of(value).is_some();
    !is_absent && (!if_false.is_some_and(Jinja::is_true) || value.is_true())
}

/// One of minijinja's filters, as it is.
pub fn unchanged(name: &str, subject: &Jinja, arguments: &[Jinja]) -> Attempt<Jinja> {
    let (unnamed, named) = split_named(arguments);
    let named = named.iter().flat_map(|named| named.args().filter_map(|key| named.peek::<Jinja>(key).ok()));
    unnamed.iter().cloned().chain(named).try_for_each(|argument| data::require(&argument))?;
    builtin(|machine| machine.apply_filter(name, &[std::slice::from_ref(subject), arguments].concat()))
}

/// A filter of minijinja's that takes a string, and would print anything else as Python does.
pub fn on_text(name: &str, subject: &Jinja, arguments: &[Jinja]) -> Attempt<Jinja> {
    let as_text = |value: &Jinja| -> Attempt<Jinja> {
        Ok(if value.as_str().is_some() { value.clone() } else { data::text(&text_of(value)?) })
    };
    let (subject, mut arguments) = (as_text(subject)?, arguments.to_vec());
    let text = subject.as_str().unwrap_or_default();
    memory::work(text.len() / 8)?;
    match (name, arguments.first().and_then(Jinja::as_str)) {
        ("replace", _) => {
            for argument in arguments.iter_mut().take(2).filter(|argument| !argument.is_kwargs()) {
                *argument = as_text(argument)?;
            }
        }
        ("split", Some(separator)) => memory::allow_list(text.matches(separator).count())?,
        ("split" | "lines", None) => memory::allow_list(text.matches(char::is_whitespace).count())?,
        ("trim", Some(characters)) => memory::work(text.len().saturating_mul(characters.len()) / 256)?,
        _ => {}
    }
    data::adopt(unchanged(name, &subject, &arguments)?)
}

/// The argument at a place or of a name.
pub fn argument(arguments: &[Jinja], index: usize, name: &str) -> Option<Jinja> {
    let (unnamed, named) = split_named(arguments);
    unnamed.get(index).cloned().or_else(|| named?.peek::<Jinja>(name).ok())
}

/// The arguments of a filter that has these parameters.
pub fn parameters<const COUNT: usize>(
    arguments: &[Jinja],
    names: [&str; COUNT],
) -> Attempt<[Option<Jinja>; COUNT]> {
    let (unnamed, named) = split_named(arguments);
    if unnamed.len() > COUNT || named.iter().flat_map(Kwargs::args).any(|name| !names.contains(&name)) {
        return Err(format!("it takes no arguments but `{}`", names.join("`, `")).into());
    }
    Ok(std::array::from_fn(|index| argument(arguments, index, names[index])))
}

fn width(given: Option<Jinja>, otherwise: usize) -> Attempt<usize> {
    let width = given.map_or(Some(otherwise), |width| width.as_usize());
    width.ok_or_else(|| "the width must be a whole number, and not negative".into())
}

fn indent(subject: &Jinja, arguments: &[Jinja]) -> Attempt<Jinja> {
    let [given, first, _] = parameters(arguments, ["width", "first", "blank"])?;
    let (width, first) = (width(given, 4)?, first.is_some_and(|first| first.is_true()));
    let indented = match Captured::of(subject) {
        Some(captured) => captured.output.indented("", width, first),
        None => Output::of((*text_of(subject)?).into(), Form::Indented)?.indented("", width, first),
    };
    Captured::wrap(indented?, if first { Layout::Fixed } else { Layout::Hanging(width) })
}

/// `tojson(indent=2)`.
fn pretty_json(subject: &Jinja, arguments: &[Jinja]) -> Attempt<Jinja> {
    let [given] = parameters(arguments, ["indent"])?;
    let width = width(given, 2)?;
    let value = crate::data::Val::wrap(&data::unwrap(subject)?);
    let by_two = crate::library::encode_json(&value, tenon_value::json::Escape::Minimal, true)?;
    let mut json = String::new();
    for line in by_two.split_inclusive('\n') {
        let spaces = ((line.len() - line.trim_start().len()) / 2).saturating_mul(width);
        meter::allow_text(spaces.saturating_add(json.len()))?;
        json.extend([&" ".repeat(spaces), line.trim_start()]);
    }
    Ok(data::text(&json))
}

/// `"%s" | format(…)` and `"{}".format(…)`.
pub fn format(style: FormatStyle, pattern: &str, arguments: &[Jinja]) -> Attempt<Jinja> {
    const MISFIT: &str = "the pattern does not fit its arguments";
    let mut longest = 0;
    let mut printable = |value: &Jinja| -> Attempt<Jinja> {
        let text = text_of(value)?;
        longest = longest.max(text.len());
        Ok(if value.is_integer() || value.is_number() && text.contains('.') {
            value.clone()
        } else if value.is_number() {
            data::wrap(&data::unwrap(value)?)
        } else {
            data::text(&text)
        })
    };
    let (unnamed, named) = split_named(arguments);
    let mut values = unnamed.iter().map(&mut printable).collect::<Attempt<Vec<_>>>()?;
    if let Some(named) = named {
        let pairs = named.args().map(|key| Ok((key, printable(&named.peek::<Jinja>(key)?)?)));
        values.push(pairs.collect::<Attempt<Kwargs>>()?.into());
    }
    let opening = if matches!(style, FormatStyle::Printf) { '%' } else { '{' };
    if unnamed.len() > pattern.matches(opening).count() {
        return Err(Problem::from(MISFIT).help("the filter fills in `%s`, and the method `{}`"));
    }
    let bytes = most_formatted(pattern, opening, longest);
    meter::allow_text(bytes)?;
    memory::work(bytes / 8)?;
    let text = formatting::format(style, pattern, &values);
    Ok(data::text(&text.map_err(|_| MISFIT)?))
}

/// An upper bound on what a pattern makes: any number within a field may be a width.
fn most_formatted(pattern: &str, opening: char, longest_argument: usize) -> usize {
    let fields = pattern.split(opening).skip(1).map(|rest| {
        let rest = rest.split_once(')').filter(|_| rest.starts_with('(')).map_or(rest, |(_, after)| after);
        let ends = |c: char| if opening == '%' { c.is_ascii_alphabetic() } else { c == '}' };
        let numbers = rest.split(ends).next().unwrap_or_default().split(|c: char| !c.is_ascii_digit());
        let widths =
            numbers.filter(|digits| !digits.is_empty()).map(|digits| digits.parse().unwrap_or(usize::MAX));
        widths.fold(longest_argument, usize::saturating_add)
    });
    fields.fold(pattern.len(), usize::saturating_add)
}

/// `subject is name(arguments…)`.
pub fn test(name: &str, subject: &Jinja, arguments: &[Jinja]) -> Attempt<bool> {
    let is_named = |kind| subject.as_str().is_some_and(|name| names::exists(kind, name));
    let is_defined = !subject.is_undefined() && Absence::of(subject).is_none();
    match (name, arguments) {
        ("defined", []) => Ok(is_defined),
        ("undefined", []) => Ok(!is_defined),
        ("filter", []) => Ok(is_named(Kind::Filter)),
        ("test", []) => Ok(is_named(Kind::Test)),
        ("eq" | "equalto" | "==", [other]) => Ok(subject == other),
        ("lt" | "lessthan" | "<", [other]) => operators::order("<", subject, other),
        ("gt" | "greaterthan" | ">", [other]) => operators::order(">", subject, other),
        ("le" | "<=", [other]) => operators::order("<=", subject, other),
        ("ge" | ">=", [other]) => operators::order(">=", subject, other),
        ("odd" | "even" | "divisibleby", _) if !subject.is_number() => {
            operators::number(name, subject).map(|_| false)
        }
        ("in", [container]) => contains(container, subject),
        _ => builtin(|machine| {
            machine.perform_test(name, &[std::slice::from_ref(subject), arguments].concat())
        })
        .map_err(|problem| problem.within(name)),
    }
}

fn contains(container: &Jinja, wanted: &Jinja) -> Attempt<bool> {
    memory::work(wanted.as_str().map_or(0, str::len) / 32)?;
    match container.kind() {
        ValueKind::String if let Some(text) = container.as_str() => {
            memory::work(text.len() / 32)?;
            Ok(text.contains(&*text_of(wanted)?))
        }
        ValueKind::Map => Ok(container.get_item(wanted).is_ok_and(|found| !found.is_undefined())),
        ValueKind::Seq => Ok(container.try_iter()?.any(|item| item == *wanted)),
        _ => {
            Err(Problem::from(format!("`in` looks into a list, map or string, not {}", describe(container))))
        }
    }
}
