//! What a call remembers from one piece to the next, whatever the dialect.

use std::collections::{BTreeMap, HashSet};

use tenon_value::{Str, Value};

use super::{Effects, GeneratedSecret, Scope};
use crate::error::Outcome;
use crate::limits::{MAX_GENERATED_SECRETS, MAX_SECRET_LENGTH};
use crate::meter::{self, BYTES_PER_STEP};
use crate::{Host, SeededHost, Span};

const DELIMITERS: [&str; 6] = ["{{", "}}", "{%", "%}", "{#", "#}"];

pub struct State {
    pub host: SeededHost,
    scope: Scope,
    effects: Effects,
    secrets: BTreeMap<(Str, Str), (Str, Vec<Span>)>,
    /// Gathered once `tpl` has asked.
    strings: Option<Strings>,
}

/// The strings by which `tpl` judges a text.
#[derive(Default)]
struct Strings {
    /// Those of the step's `values`, in which no claim has a say.
    authors: HashSet<Str>,
    /// Those of the other trusted data, which earlier steps can write to.
    copied: HashSet<Str>,
    /// Those of the XR that hold a delimiter.
    suspect: Vec<Str>,
}

impl Strings {
    fn of(scope: &Scope) -> Self {
        let mut strings = Self::default();
        for (index, data) in scope.trusted.iter().enumerate() {
            let known = if index == 0 { &mut strings.authors } else { &mut strings.copied };
            each_string(data, &mut |text| _ = known.insert(text.clone()));
        }
        each_string(&scope.untrusted, &mut |text| {
            strings.suspect.extend(DELIMITERS.iter().any(|mark| text.contains(mark)).then(|| text.clone()));
        });
        strings
    }
}

impl State {
    pub fn new(scope: Scope, host: SeededHost) -> Self {
        Self { host, scope, effects: Effects::default(), secrets: BTreeMap::new(), strings: None }
    }

    pub fn into_effects(self) -> Effects {
        self.effects
    }

    /// Records that a condition held or not, or that a loop had items or none.
    pub fn decide(&mut self, condition: Span, ran: bool) {
        if self.scope.records_decisions {
            self.effects.decisions.record(condition, ran);
        }
    }

    /// Fails unless `tpl` may run a text. The dialect knows whether that is, whole, a literal of the pieces.
    pub fn admit_tpl(&mut self, text: &str, is_literal: bool) -> Outcome<()> {
        let Strings { authors, copied, suspect } =
            self.strings.get_or_insert_with(|| Strings::of(&self.scope));
        meter::work(1 + text.len() / (4 * BYTES_PER_STEP))?;
        if is_literal || authors.contains(text) {
            return Ok(());
        }
        meter::work(suspect.len() * (1 + text.len() / (4 * BYTES_PER_STEP)))?;
        // An earlier step may have copied the XR's text into the environment.
        if let Some(found) = suspect.iter().find(|suspect| text.contains(suspect.as_str())) {
            let field = field_with(&self.scope.untrusted, found).unwrap_or_default();
            let field = field.trim_start_matches('.');
            return Err(format!(
                "this text holds a string of the XR, from `{field}`, which is never run as a template"
            )
            .into());
        }
        if !copied.contains(text) {
            return Err("only a whole string that the Composition's author wrote is run as a template, \
                        not one from the XR or one that was put together"
                .into());
        }
        Ok(())
    }

    /// The secret that the cluster holds, or else a new one: the same for all who ask during this call.
    pub fn generated_secret(&mut self, resource: Str, key: Str, length: i64, span: Span) -> Outcome<Str> {
        if resource.is_empty() || key.is_empty() {
            return Err("the resource's name and the key cannot be empty".into());
        }
        let length = usize::try_from(length).ok().filter(|length| (1..=MAX_SECRET_LENGTH).contains(length));
        let length = length.ok_or_else(|| format!("the length must be from 1 to {MAX_SECRET_LENGTH}"))?;
        let name = (resource.clone(), key.clone());
        if !self.secrets.contains_key(&name) {
            if self.secrets.len() >= MAX_GENERATED_SECRETS {
                return Err(format!("a step may have at most {MAX_GENERATED_SECRETS} secrets").into());
            }
            let value = match (self.scope.kept_secret)(&resource, &key) {
                Some(kept) => {
                    String::from_utf8(kept).map_err(|_| "what the cluster holds is not text")?.into()
                }
                None => self.random_text(length),
            };
            self.secrets.insert(name.clone(), (value, Vec::new()));
        }
        let (value, callers) = self.secrets.entry(name).or_default();
        meter::work(callers.len() / 16)?;
        if !callers.contains(&span) {
            callers.push(span);
            self.effects.secrets.push(GeneratedSecret { resource, key, value: value.clone(), span });
        }
        Ok(value.clone())
    }

    fn random_text(&mut self, length: usize) -> Str {
        let (mut text, mut bytes) = (Str::with_capacity(length), [0; 64]);
        while text.len() < length {
            self.host.fill_random(&mut bytes);
            // Dropping all other bytes leaves every letter and digit equally likely.
            let usable = bytes.iter().map(|byte| byte & 0x7F).filter(u8::is_ascii_alphanumeric);
            text.extend(usable.map(char::from).take(length - text.len()));
        }
        text
    }
}

fn each_string(value: &Value, visit: &mut impl FnMut(&Str)) {
    match value {
        Value::String(text) => visit(text),
        Value::List(items) => items.iter().for_each(|item| each_string(item, visit)),
        Value::Map(map) => map.iter().for_each(|(key, item)| {
            visit(key);
            each_string(item, visit);
        }),
        _ => {}
    }
}

/// The path, as `.a[0].b`, of a field that is this string or has it as a key.
fn field_with(value: &Value, text: &str) -> Option<String> {
    match value {
        Value::String(own) => (own == text).then(String::new),
        Value::List(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some(format!("[{index}]{}", field_with(item, text)?))),
        Value::Map(map) if map.contains_key(text) => Some(String::new()),
        Value::Map(map) => {
            map.iter().find_map(|(key, item)| Some(format!(".{key}{}", field_with(item, text)?)))
        }
        _ => None,
    }
}
