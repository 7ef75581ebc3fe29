//! What an OpenAPI schema says of fields and of text.

use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::syntax;
use tenon_value::Value;

use super::finding::did_you_mean;

/// What a schema says of a field.
pub enum Member<'a> {
    Declared(&'a Value),
    /// Any name is a key of this map.
    Entry(&'a Value),
    /// The schema neither describes it nor rules it out.
    Open,
    Missing,
}

pub fn member<'a>(schema: &'a Value, name: &str) -> Member<'a> {
    let is_set = |extension: &str| schema[extension] == Value::Bool(true);
    if is_set("x-kubernetes-embedded-resource") && matches!(name, "apiVersion" | "kind" | "metadata") {
        return Member::Open;
    }
    match (schema["properties"].get(name), &schema["additionalProperties"]) {
        (Some(declared), _) => Member::Declared(declared),
        (None, entry @ Value::Map(_)) => Member::Entry(entry),
        (None, Value::Bool(true)) => Member::Open,
        _ if fieldless(schema).is_some() => Member::Missing,
        _ if is_set("x-kubernetes-preserve-unknown-fields") => Member::Open,
        _ if field_names(schema).next().is_none() => Member::Open,
        _ => Member::Missing,
    }
}

pub fn field_names(schema: &Value) -> impl Iterator<Item = &str> {
    schema["properties"].entries().map(|(name, _)| name.as_str())
}

/// What a value is, if it is something that has no fields.
pub fn fieldless(schema: &Value) -> Option<&'static str> {
    Some(match schema["type"].text() {
        "array" => "a list",
        "string" => "a string",
        "integer" | "number" => "a number",
        "boolean" => "a boolean",
        _ => return None,
    })
}

/// Says that the value at `path` in `subject` lacks a field, and what may have been meant.
pub fn explain_missing(schema: &Value, subject: &str, path: &str, name: &str) -> (String, Option<String>) {
    let shown = name.escape_debug();
    if let Some(what) = fieldless(schema) {
        let help = schema["items"]["properties"].get(name).map(|_| "its items have that field".to_owned());
        return (format!("in {subject}, `{path}` is {what}, so it has no field `{shown}`"), help);
    }
    let one_level_down = || {
        let (parent, _) =
            schema["properties"].entries().find(|(_, each)| each["properties"].get(name).is_some())?;
        Some(format!("did you mean `{parent}.{name}`?"))
    };
    let message = format!("{subject} has no field `{}`", join(path, &shown.to_string()));
    (message, did_you_mean(name, field_names(schema)).or_else(one_level_down))
}

pub fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

/// Whether a schema is of a string that may hold a newline.
pub fn is_free_text(schema: &Value) -> bool {
    let may_restrict =
        |rule: &Value| !matches!(rule["rule"].text().trim(), "self == oldSelf" | "oldSelf == self");
    schema["type"].text() == "string"
        && ["enum", "allOf", "anyOf", "oneOf", "not"].iter().all(|keyword| schema[*keyword].is_null())
        && matches!(schema["format"].text(), "" | "password")
        && !schema["x-kubernetes-validations"].items().iter().any(may_restrict)
        && schema["pattern"].as_str().is_none_or(|pattern| admits_newline(pattern) == Some(true))
}

/// Nothing if the pattern is too large or cannot be read.
fn admits_newline(pattern: &str) -> Option<bool> {
    const MAX_PATTERN_BYTES: usize = 4 << 10;
    const MAX_COMPILED_BYTES: usize = 1 << 20;
    // Go's classes are ASCII, and Unicode's would make `\w{1,63}` huge.
    let ascii = syntax::Config::new().unicode(false).utf8(false);
    let pattern = Some(pattern).filter(|pattern| pattern.len() <= MAX_PATTERN_BYTES)?;
    let tree = syntax::parse_with(pattern, &ascii).ok().or_else(|| syntax::parse(pattern).ok())?;
    let (start, end) = (tree.properties().look_set_prefix(), tree.properties().look_set_suffix());
    if !(start.contains_anchor_haystack() && end.contains_anchor_haystack()) {
        return Some(true);
    }
    let limited = NFA::config().utf8(false).nfa_size_limit(Some(MAX_COMPILED_BYTES));
    let automaton = NFA::compiler().configure(limited).build_from_hir(&tree).ok()?;
    Some(automaton.states().iter().any(|state| match state {
        State::ByteRange { trans } => trans.matches_byte(b'\n'),
        State::Sparse(transitions) => transitions.matches_byte(b'\n').is_some(),
        State::Dense(transitions) => transitions.matches_byte(b'\n').is_some(),
        _ => false,
    }))
}
