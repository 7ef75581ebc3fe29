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
    if is_of_embedded_resource(schema, name) {
        return Member::Open;
    }
    match (schema["properties"].get(name), &schema["additionalProperties"]) {
        (Some(declared), _) => Member::Declared(declared),
        (None, entry @ Value::Map(_)) => Member::Entry(entry),
        (None, Value::Bool(true)) => Member::Open,
        _ if fieldless(schema).is_some() => Member::Missing,
        _ if keeps_unknown_fields(schema) => Member::Open,
        _ if field_names(schema).next().is_none() => Member::Open,
        _ => Member::Missing,
    }
}

/// The declared field that a name is most likely a typo of, in an object that keeps unknown fields.
pub fn misspelt<'a>(schema: &'a Value, name: &str) -> Option<&'a str> {
    // Shorter names are too often alike by chance.
    const MIN_LETTERS: usize = 4;
    let is_suspect = keeps_unknown_fields(schema)
        && name.chars().count() >= MIN_LETTERS
        && !is_of_embedded_resource(schema, name);
    is_suspect.then(|| field_names(schema).find(|declared| is_one_edit_apart(name, declared)))?
}

/// Whether one letter is added, dropped or changed, or two neighbours are swapped.
fn is_one_edit_apart(a: &str, b: &str) -> bool {
    let same = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    match (&a.as_bytes()[same..], &b.as_bytes()[same..]) {
        ([a1, a2, a @ ..], [b1, b2, b @ ..]) if (a1, a2) == (b2, b1) && a == b => true,
        (a @ [_, after_a @ ..], b @ [_, after_b @ ..]) => after_a == after_b || after_a == b || a == after_b,
        (a, b) => a.len() + b.len() == 1,
    }
}

fn keeps_unknown_fields(schema: &Value) -> bool {
    schema["x-kubernetes-preserve-unknown-fields"] == Value::Bool(true)
}

fn is_of_embedded_resource(schema: &Value, name: &str) -> bool {
    schema["x-kubernetes-embedded-resource"] == Value::Bool(true)
        && matches!(name, "apiVersion" | "kind" | "metadata")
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
    schema["type"].text() == "string"
        && ["enum", "allOf", "anyOf", "oneOf", "not"].iter().all(|keyword| schema[*keyword].is_null())
        && matches!(schema["format"].text(), "" | "password")
        && !has_rule_on_content(schema)
        && schema["pattern"]
            .as_str()
            .is_none_or(|pattern| newline_in(pattern).is_some_and(|it| it.is_matched || !it.is_anchored))
}

/// Whether a CEL rule does more than bound a value's size or keep it from changing.
pub fn has_rule_on_content(schema: &Value) -> bool {
    const HARMLESS: [&str; 8] = [
        "size(self)",
        "self.size()",
        "size(oldSelf)",
        "oldSelf.size()",
        "self==oldSelf",
        "oldSelf==self",
        "self!=''",
        "self!=\"\"",
    ];
    schema["x-kubernetes-validations"].items().iter().any(|rule| {
        let rule: String = rule["rule"].text().split_whitespace().collect();
        let rest = HARMLESS.iter().fold(rule, |rest, term| rest.replace(term, ""));
        !rest.chars().all(|c| c.is_ascii_digit() || "<>=!&|()".contains(c))
    })
}

/// Whether it is certain that no match of a regular expression holds a newline.
pub fn skips_newlines(pattern: &str) -> bool {
    newline_in(pattern).is_some_and(|it| !it.is_matched)
}

/// How a regular expression treats a newline.
struct Newline {
    /// Whether a match may hold one.
    is_matched: bool,
    /// Whether a match is the whole text, so that none can be outside it.
    is_anchored: bool,
}

/// Nothing if the pattern is too large or cannot be read.
fn newline_in(pattern: &str) -> Option<Newline> {
    const MAX_PATTERN_BYTES: usize = 4 << 10;
    const MAX_COMPILED_BYTES: usize = 1 << 20;
    // Go's classes are ASCII, and Unicode's would make `\w{1,63}` huge.
    let ascii = syntax::Config::new().unicode(false).utf8(false);
    let pattern = Some(pattern).filter(|pattern| pattern.len() <= MAX_PATTERN_BYTES)?;
    let parse =
        |pattern: &str| syntax::parse_with(pattern, &ascii).ok().or_else(|| syntax::parse(pattern).ok());
    let tree = parse(pattern)?;
    let (start, end) = (tree.properties().look_set_prefix(), tree.properties().look_set_suffix());
    let is_anchored = start.contains_anchor_haystack() && end.contains_anchor_haystack();
    let limited = NFA::config().utf8(false).nfa_size_limit(Some(MAX_COMPILED_BYTES));
    // Unanchored, the automaton would start with a loop over every byte.
    let automaton =
        NFA::compiler().configure(limited).build_from_hir(&parse(&format!("^(?:{pattern})"))?).ok()?;
    let is_matched = automaton.states().iter().any(|state| match state {
        State::ByteRange { trans } => trans.matches_byte(b'\n'),
        State::Sparse(transitions) => transitions.matches_byte(b'\n').is_some(),
        State::Dense(transitions) => transitions.matches_byte(b'\n').is_some(),
        _ => false,
    });
    Some(Newline { is_matched, is_anchored })
}
