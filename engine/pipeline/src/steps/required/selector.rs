//! Choosing resources by their labels.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Unexpected, Visitor};
use tenon_value::{Diagnostic, Map, Path, Str, Value};

use super::{UNUSABLE, sort, with_offline_help};
use crate::Call;
use crate::steps::input_field::InputField;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Selector<'a> {
    /// Only environment-configs has this.
    pub mode: Option<&'a str>,
    max_match: Option<Count>,
    min_match: Option<Count>,
    sort_by_field_path: &'a str,
    match_labels: Vec<Label<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Label<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    key: &'a str,
    value: Option<&'a str>,
    value_from_field_path: Option<&'a str>,
    from_field_path_policy: &'a str,
}

impl Selector<'_> {
    pub(super) fn labels(&self, xr: &Map, at: &InputField, call: &mut Call<'_>) -> Result<Map, Diagnostic> {
        let (xr, at, mut labels) = (Value::Map(xr.clone()), at.field("matchLabels"), Vec::new());
        if self.match_labels.is_empty() {
            at.warn("ignored-setting", "with no labels, a selector asks for nothing", call);
        }
        for (index, label) in self.match_labels.iter().enumerate() {
            let value = label.value(&xr, &at.index(index), call)?;
            labels.extend(value.map(|value| (label.key.into(), value.into())));
        }
        Ok(labels.into_iter().collect())
    }

    /// Checks that exactly one resource was found.
    pub fn single(&self, found: &[Map], at: &InputField, call: &mut Call<'_>) -> Result<(), Diagnostic> {
        let settings = [
            ("minMatch", self.min_match.is_some()),
            ("maxMatch", self.max_match.is_some()),
            // An API server's defaulting may have put this one there.
            ("sortByFieldPath", !["", sort::BY_NAME].contains(&self.sort_by_field_path)),
        ];
        for (name, _) in settings.into_iter().filter(|(_, is_set)| *is_set) {
            at.field(name).warn("ignored-setting", "this is ignored without `mode: Multiple`", call);
        }
        let error =
            || at.error(UNUSABLE, format_args!("one resource must match, but {} do", found.len()), call);
        match found.len() {
            0 => Err(with_offline_help(error(), call)),
            1 => Ok(()),
            _ => Err(error().help("`mode: Multiple` merges them all")),
        }
    }

    /// Sorts what was found, and gives as many of the first as are wanted.
    pub fn multiple<'m>(
        &self,
        found: &'m mut [Map],
        at: &InputField,
        call: &mut Call<'_>,
    ) -> Result<&'m [Map], Diagnostic> {
        if let Some(Count(least)) = self.min_match.filter(|least| found.len() < least.0) {
            let message = format_args!("at least {least} must match, but {} do", found.len());
            return Err(with_offline_help(at.field("minMatch").error(UNUSABLE, message, call), call));
        }
        let path = if self.sort_by_field_path.is_empty() { sort::BY_NAME } else { self.sort_by_field_path };
        sort::by_field(found, path, &at.field("sortByFieldPath"), call)?;
        Ok(&found[..self.max_match.map_or(found.len(), |most| most.0.min(found.len()))])
    }
}

impl Label<'_> {
    fn value(&self, xr: &Value, at: &InputField, call: &mut Call<'_>) -> Result<Option<Str>, Diagnostic> {
        const KINDS: [&str; 2] = ["FromCompositeFieldPath", "Value"];
        at.field("type").warn_if_unknown(self.kind, &KINDS, "the label is left out", call);
        match (self.kind, self.value, self.value_from_field_path) {
            ("Value", Some(value), _) => Ok(Some(value.into())),
            ("Value", None, _) => Err(at.invalid("this needs a `value`", call)),
            ("" | "FromCompositeFieldPath", _, Some(path)) => self.value_from(xr, path, at, call),
            ("" | "FromCompositeFieldPath", _, None) => {
                Err(at.invalid("this needs a `valueFromFieldPath`, or `type: Value`", call))
            }
            _ => Ok(None),
        }
    }

    fn value_from(
        &self,
        xr: &Value,
        path: &str,
        at: &InputField,
        call: &mut Call<'_>,
    ) -> Result<Option<Str>, Diagnostic> {
        let policy = self.from_field_path_policy;
        let known = ["Required", "Optional"];
        at.field("fromFieldPathPolicy").warn_if_unknown(policy, &known, "it counts as Required", call);
        let (at, is_optional) = (at.field("valueFromFieldPath"), policy == "Optional");
        let (code, problem) = match path.parse::<Path>().map(|path| path.get(xr)) {
            Ok(Some(Value::String(text))) => return Ok(Some(text.clone())),
            Ok(None | Some(Value::Null)) if is_optional => return Ok(None),
            Ok(None) => (UNUSABLE, format!("the XR has no `{path}`")),
            Ok(Some(other)) => (UNUSABLE, format!("the XR's `{path}` is {}, not a string", other.describe())),
            Err(error) => ("invalid-input", error.to_string()),
        };
        if !is_optional {
            return Err(at.error(code, problem, call));
        }
        at.warn("ignored-setting", format_args!("{problem}, so the label is left out"), call);
        Ok(None)
    }
}

/// Go's `uint64`, which reaches past the whole numbers that a [`Value`] keeps as such.
#[derive(Clone, Copy)]
struct Count(usize);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_u64(Self(0))
    }
}

impl Visitor<'_> for Count {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        let fits = number.is_sign_positive() && number.fract() == 0.0 && number < u64::MAX as f64;
        fits.then_some(Self(number as usize))
            .ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }
}
