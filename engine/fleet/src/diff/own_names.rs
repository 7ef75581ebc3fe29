//! Takes out of a text what is only one tenant's, so that tenants can be seen to change alike.

use tenon_pipeline::{Composed, Composite};
use tenon_value::{Object, Value};

use crate::graph::label;
use crate::tidy::has_generated_name;

/// What stands before the digits of a simulated ID, and how many there are.
const SIMULATED: (&str, usize) = ("simulated-", 8);

/// Each name and what stands for it, the longest first.
pub struct OwnNames(Vec<(String, String)>);

impl OwnNames {
    pub fn new<'r>(
        written: &impl Object,
        xr: Option<&Composite>,
        resources: impl Iterator<Item = &'r Composed>,
    ) -> Self {
        let xr = xr.map_or("", |xr| xr.object().name());
        // Of two that are the same, the first counts.
        let own = [(written.name(), "<tenant>"), (written.namespace(), "<namespace>"), (xr, "<xr>")];
        let mut names = Vec::from(own.map(|(name, shown)| (name.to_owned(), shown.to_owned())));
        let generated = resources.filter(|each| has_generated_name(&each.applied));
        names.extend(
            generated
                .map(|each| (each.applied.name().to_owned(), format!("<name of {}>", label(&each.path)))),
        );
        names.retain(|(name, _)| !name.is_empty());
        names.sort_by(|(a, _), (b, _)| b.len().cmp(&a.len()).then(a.cmp(b)));
        names.dedup_by(|(a, _), (b, _)| a == b);
        Self(names)
    }

    /// A name counts only as a word of its own: `a` is not in `large`.
    pub fn text(&self, text: &str) -> String {
        let (mut general, mut rest, mut is_boundary) = (String::with_capacity(text.len()), text, true);
        let ends_word = |rest: &str, length: usize| !rest[length..].starts_with(char::is_alphanumeric);
        while let Some(next) = rest.chars().next() {
            let is_here =
                |(name, _): &&(String, String)| rest.starts_with(name) && ends_word(rest, name.len());
            let digits = rest.strip_prefix(SIMULATED.0).and_then(|after| after.get(..SIMULATED.1));
            let (taken, shown) = match (is_boundary.then(|| self.0.iter().find(is_here)).flatten(), digits) {
                (Some((name, shown)), _) => (name.len(), shown.as_str()),
                (_, Some(digits)) if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
                    (SIMULATED.0.len() + SIMULATED.1, "<id>")
                }
                _ => (next.len_utf8(), &rest[..next.len_utf8()]),
            };
            general.push_str(shown);
            is_boundary = !rest[..taken].ends_with(char::is_alphanumeric);
            rest = &rest[taken..];
        }
        general
    }

    pub fn value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::List(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Map(map) => Value::Map(
                map.iter().map(|(key, value)| (self.text(key).into(), self.value(value))).collect(),
            ),
            other => other.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use tenon_value::map;

    use super::*;

    #[test]
    fn only_whole_words_are_names() {
        let claim = map! { "metadata" => map! { "name" => "a", "namespace" => "team-a" } };
        let names = OwnNames::new(&claim, None, std::iter::empty());
        assert_eq!(names.text("large/team-a/a-logs é"), "large/<namespace>/<tenant>-logs é");
        assert_eq!(names.text("vpc-simulated-1a2b3c4d, us-simulated-1"), "vpc-<id>, us-simulated-1");
    }
}
