//! Hides secrets in objects that are to be stored or shown.

use tenon_value::{Diagnostic, Location, Map, Object, Source, Str, Value, json};

use super::knowledge::Place;
use super::{REDACTED, Secrets, embedded, named, texts_of};

/// How many strings within strings are read as manifests. One that lies deeper is hidden whole.
const MAX_WRAPPINGS: usize = 4;

impl Secrets {
    /// What stands for a secret.
    pub const MASK: &str = REDACTED;

    /// A value with every secret in it hidden, and every hash of one. Keys stay, unless they hold a secret.
    pub fn mask(&self, value: &Value) -> Value {
        self.mask_value(value, 0)
    }

    /// Hides in a diagnostic's texts all that [`Self::mask`] would, and the lines of source that show any of it.
    pub fn mask_message(&self, diagnostic: &mut Diagnostic) {
        texts_of(diagnostic).for_each(|text| *text = self.mask(&text.as_str().into()).text().to_owned());
        for label in &mut diagnostic.labels {
            let (at, source) = (&label.location, label.location.source());
            if !at.is_secret() && self.masked(&source.text()[at.line_span()], Place::Value).is_some() {
                let all = std::iter::once(0..usize::MAX).collect();
                label.location =
                    Location::new(&Source::with_secrets(source.name(), source.text(), all), at.span());
            }
        }
    }

    fn mask_value(&self, value: &Value, wrappings: usize) -> Value {
        match value {
            Value::String(text) if embedded::may_hold_secret(text) => self.mask_manifests(text, wrappings),
            Value::String(text) => self.masked(text, Place::Value).map_or_else(|| value.clone(), Value::from),
            Value::List(items) => items.iter().map(|item| self.mask_value(item, wrappings)).collect(),
            Value::Map(map) => self.mask_map(map, wrappings).into(),
            Value::Int(_) | Value::Float(_)
                if self.masked(&json::to_string(value), Place::Value).is_some() =>
            {
                REDACTED.into()
            }
            other => other.clone(),
        }
    }

    fn mask_map(&self, map: &Map, wrappings: usize) -> Map {
        let is_secret = map.kind() == "Secret";
        self.with_masked_keys(map, |key, value| match value {
            Value::Map(data) if is_secret && is_data(key) => {
                self.with_masked_keys(data, |_, _| REDACTED.into()).into()
            }
            _ if is_secret && is_data(key) && !value.is_null() => REDACTED.into(),
            _ if named::secret(key, value).is_some() => REDACTED.into(),
            _ if self.tenants.iter().any(|tenant| tenant.is_doubtful_checksum(key, value.text())) => {
                REDACTED.into()
            }
            _ => self.mask_value(value, wrappings),
        })
    }

    fn with_masked_keys(&self, map: &Map, mask: impl Fn(&str, &Value) -> Value) -> Map {
        let mut masked = Map::new();
        for (key, value) in map {
            let shown = self.masked(key, Place::Key).map_or_else(|| key.clone(), Str::from);
            // Two secret keys must stay two.
            let (mut unique, mut number) = (shown.clone(), 1);
            while masked.contains_key(&unique) {
                number += 1;
                unique = format!("{shown} {number}").into();
            }
            masked.insert(unique, mask(key, value));
        }
        masked
    }

    /// Where the text cannot be read, as in a script, nothing says where the Secret ends.
    fn mask_manifests(&self, text: &str, wrappings: usize) -> Value {
        let Some(documents) = embedded::documents(text).filter(|_| wrappings < MAX_WRAPPINGS) else {
            return REDACTED.into();
        };
        let masked =
            Vec::from_iter(documents.iter().map(|document| self.mask_value(document, wrappings + 1)));
        let text = if masked == documents { text.to_owned() } else { embedded::written_like(text, &masked) };
        self.masked(&text, Place::Key).unwrap_or(text).into()
    }
}

fn is_data(key: &str) -> bool {
    matches!(key, "data" | "stringData")
}
