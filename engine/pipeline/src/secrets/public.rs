//! What anyone who reads the project knows, so that it is no secret even if a Secret has it too.

use std::sync::OnceLock;

use tenon_value::{Object, Value, json};

use super::index::{Entry, Maker};

/// The claim, the Compositions with their templates, the environment, and what providers report.
#[derive(Default)]
pub struct Public {
    written: Vec<Value>,
    /// Each status, and the spec that it may merely repeat.
    reported: Vec<(Value, Value)>,
    /// All of it in lower case. Most tenants never need it.
    text: OnceLock<String>,
}

impl Public {
    pub fn add(&mut self, value: impl Into<Value>) {
        self.written.push(value.into());
    }

    /// A provider echoes what it was given, which may be a secret, so only the rest of a status counts.
    pub fn add_status(&mut self, status: &Value, spec: Value) {
        self.reported.push((status.clone(), spec));
    }

    pub fn knows(&self, entry: &Entry) -> bool {
        // A name such as `{{ xr.name }}-db` is written nowhere as a whole.
        let mut words = entry.text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        self.has(&entry.text)
            || entry.maker == Maker::Composition
                && entry.text.contains(char::is_alphanumeric)
                && words.all(|word| self.has(word))
    }

    /// Whether a lower-case text is here, and not merely as a part of a word.
    pub fn has(&self, wanted: &str) -> bool {
        let text = self.text.get_or_init(|| self.gather());
        memchr::memmem::find_iter(text.as_bytes(), wanted).any(|at| is_word(text, &(at..at + wanted.len())))
    }

    fn gather(&self) -> String {
        let mut all = String::new();
        let mut add = |text: &str| all.extend([text, "\0"]);
        self.written.iter().for_each(|value| scalars(value, true, &mut add));
        for (status, spec) in &self.reported {
            let mut given = Vec::new();
            scalars(spec, false, &mut |text| given.push(text.to_owned()));
            given.sort();
            scalars(status, false, &mut |text| {
                if given.binary_search_by(|each| each.as_str().cmp(text)).is_err() {
                    add(text);
                }
            });
        }
        all.make_ascii_lowercase();
        all
    }
}

pub fn is_word(text: &str, found: &std::ops::Range<usize>) -> bool {
    let is_letter =
        |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_alphanumeric);
    !is_letter(found.start.checked_sub(1)) && !is_letter(Some(found.end))
}

fn scalars(value: &Value, with_keys: bool, visit: &mut dyn FnMut(&str)) {
    match value {
        Value::Map(map) if map.kind() == "Secret" => scalars(map.metadata(), with_keys, visit),
        Value::Map(map) => map.iter().for_each(|(key, value)| {
            if with_keys {
                visit(key);
            }
            scalars(value, with_keys, visit);
        }),
        Value::List(items) => items.iter().for_each(|item| scalars(item, with_keys, visit)),
        Value::String(text) => visit(text),
        other => visit(&json::to_string(other)),
    }
}
