//! CEL expressions that must hold of a test's result.

use serde::Deserialize;
use tenon_pipeline::Secrets;
use tenon_schema::cel::Expression;
use tenon_value::{Diagnostic, Location, Map, Origin, Path, Source, Value, json, map, typed};

use super::file::CODE;
use crate::fleet::Played;
use crate::graph::label;

const VARIABLES: [&str; 6] = ["xr", "resources", "events", "deleted", "connectionDetails", "context"];

/// An expression that names one of these may well spell out what a secret should be.
const SECRET_FIELDS: [&str; 4] = ["stringData", ".data", "'data'", "connectionDetails"];

/// How many characters of a value a failure shows.
const MAX_SHOWN: usize = 300;

pub struct Assertion {
    text: String,
    expression: Expression,
    message: Option<String>,
    origin: Origin,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    rule: String,
    message: Option<String>,
}

/// A value for each of [`VARIABLES`].
pub struct Facts([Value; VARIABLES.len()]);

impl Facts {
    pub fn of(played: &Played) -> Self {
        let reconciled = &played.settled.reconciled;
        let mut xr = played.xr.object().clone();
        xr.merge(&reconciled.composite);
        let resources = played.settled.resources.iter();
        let resources = resources.map(|each| (label(&each.path).into(), each.desired.clone().into()));
        let events = reconciled.events.iter().map(|event| {
            let kind = if event.is_warning { "Warning" } else { "Normal" };
            Value::Map(map! { "type" => kind, "reason" => event.reason.clone(), "message" => event.message.as_str() })
        });
        let details = played.settled.connection_details.0.iter();
        let details =
            details.map(|(key, bytes)| (key.clone(), String::from_utf8_lossy(bytes).as_ref().into()));
        Self([
            xr.into(),
            resources.collect::<Map>().into(),
            events.collect(),
            reconciled.undesired.iter().map(|(name, _)| Value::from(name.clone())).collect(),
            details.collect::<Map>().into(),
            reconciled.context.clone().unwrap_or_default().into(),
        ])
    }
}

impl Assertion {
    pub fn read(item: &Value, origin: Origin) -> Result<Self, Diagnostic> {
        let (Written { rule: text, message }, origin) = match item {
            Value::String(rule) => (Written { rule: rule.to_string(), message: None }, origin),
            _ => {
                let written = typed::from_value(item).map_err(|error| {
                    let mut error = error.into_diagnostic(CODE, "assertion", Some(&origin));
                    error.help.get_or_insert(
                        "write an expression, in quotes if it holds `: `, or `rule` and `message`".into(),
                    );
                    error
                })?;
                (written, origin.child(&Path::of(&["rule"])))
            }
        };
        let expression = Expression::compile(&text, &VARIABLES).map_err(|error| {
            let reason = if touches_secrets(&text) { String::new() } else { format!(": {error}") };
            Diagnostic::error(CODE, format!("this is not a valid assertion{reason}"))
                .at(place(&origin, touches_secrets(&text)))
                .help(format!("it is CEL over {}", VARIABLES.map(|name| format!("`{name}`")).join(", ")))
        })?;
        Ok(Self { text, expression, message, origin })
    }

    pub fn check(&self, facts: &Facts, secrets: &Secrets) -> Result<(), Diagnostic> {
        let problem = match self.expression.evaluate(&facts.0.each_ref()) {
            Ok(Value::Bool(true)) => return Ok(()),
            Ok(Value::Bool(false)) => "this assertion does not hold".to_owned(),
            Ok(other) => format!("this assertion gives {}, not true or false", other.describe()),
            Err(error) => format!("this assertion has no value: {error}"),
        };
        let shows_secret = |text: &str| {
            let mut redacted = text.to_owned();
            secrets.redact_text(&mut redacted);
            redacted != text
        };
        let written = self.origin.field(&[]);
        let is_secret = touches_secrets(&self.text)
            || shows_secret(&self.text)
            || shows_secret(&written.source().text()[written.line_span()]);
        let mut error = Diagnostic::error("assertion-failed", problem).at(place(&self.origin, is_secret));
        error.notes.extend(self.message.clone());
        if !is_secret {
            // The line is not shown if the file holds a Secret, nor all of an expression that takes several.
            let is_unseen = written.is_secret() || self.text.trim().contains('\n');
            let words = || Vec::from_iter(self.text.split_whitespace()).join(" ");
            error.notes.extend(is_unseen.then(|| format!("it is `{}`", words())));
            error.notes.extend(self.left_side(facts, secrets));
        }
        secrets.redact(&mut error);
        Err(error)
    }

    /// What stands before the first comparison, and its value. That is computed with all secrets hidden, so that
    /// nothing can be derived from them.
    fn left_side(&self, facts: &Facts, secrets: &Secrets) -> Option<String> {
        let end = [" == ", " != ", " < ", " <= ", " > ", " >= "]
            .iter()
            .filter_map(|sign| self.text.find(sign))
            .min()?;
        let left = self.text[..end].trim();
        let hidden = facts.0.each_ref().map(|value| secrets.mask(value));
        let expression = Expression::compile(left, &VARIABLES).ok()?;
        let value = expression.evaluate(&hidden.each_ref()).ok()?;
        let is_true = expression.evaluate(&facts.0.each_ref()).is_ok_and(|real| real == value);
        let caveat = if is_true { "" } else { ", once secrets are hidden" };
        let shown = json::to_string(&value);
        let end = shown.char_indices().nth(MAX_SHOWN).map_or(shown.len(), |(at, _)| at);
        Some(format!("`{left}` is {}{}{caveat}", &shown[..end], if end < shown.len() { "…" } else { "" }))
    }
}

fn touches_secrets(expression: &str) -> bool {
    SECRET_FIELDS.iter().any(|field| {
        let ends_word = |(at, _)| !expression[at + field.len()..].starts_with(char::is_alphanumeric);
        expression.replace('"', "'").match_indices(field).any(ends_word)
    })
}

/// Where an expression is, with no excerpt if it is secret.
fn place(origin: &Origin, is_secret: bool) -> Location {
    let (location, source) = (origin.field(&[]), origin.source());
    if !is_secret {
        return location;
    }
    let hidden = Source::with_secrets(source.name(), source.text(), std::iter::once(0..usize::MAX).collect());
    Location::new(&hidden, location.span())
}
