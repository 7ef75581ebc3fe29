//! Gives every desired resource that can take tags those that a policy demands, or fails if it lacks them.

mod kinds;
mod tags;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Deserialize;
use tenon_guest::{Map, Request, Response, Result, Value, fail, log};

use kinds::{Kind, Place};
use tags::Tags;

/// A fatal result is shown in a condition, which must stay readable.
const MAX_LISTED: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Config<'a> {
    #[serde(borrow)]
    tags: BTreeMap<&'a str, &'a str>,
    from_fields: BTreeMap<&'a str, &'a str>,
    from_labels: BTreeMap<&'a str, &'a str>,
    required: Vec<&'a str>,
    mode: Mode,
    kinds: Vec<Kind<'a>>,
    except_kinds: Vec<&'a str>,
}

/// What is done about a tag that a resource lacks, or has with another value.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
enum Mode {
    /// Set it in both cases.
    #[default]
    Overwrite,
    /// Add it, but leave another value.
    Default,
    /// Add it, and fail on another value.
    Enforce,
    /// Fail in both cases.
    Check,
}

struct Policy<'a> {
    config: &'a Config<'a>,
    /// Each tag with its value.
    wanted: Vec<(&'a str, String)>,
}

tenon_guest::export!(enforce);

fn enforce(request: &Request, response: &mut Response) -> Result {
    let config: Config<'_> = request.config()?;
    let policy = Policy { wanted: config.values(request.xr())?, config: &config };
    let mut faults = Vec::new();
    for (name, resource) in &mut response.desired.resources {
        let observed = || Some(&request.observed().resources.get(name)?.object);
        let Some(place) = Place::of(&resource.object, observed, &config.kinds, &config.except_kinds)? else {
            log::debug("Not known to take tags", &[("resource", name)]);
            continue;
        };
        let found = policy.apply(&mut resource.object, &place);
        let found = found.unwrap_or_else(|error| vec![format!("cannot be tagged: {error}")]);
        faults.extend(found.iter().map(|fault| format!("`{name}` {fault}")));
    }
    match faults.len() {
        0 => Ok(()),
        1..=MAX_LISTED => fail!("{}", faults.join("; ")),
        count => fail!("{}; and {} more", faults[..MAX_LISTED].join("; "), count - MAX_LISTED),
    }
}

impl<'a> Config<'a> {
    /// A value that the XR lacks falls back to the one in `tags`.
    fn values(&self, xr: &Map) -> Result<Vec<(&'a str, String)>> {
        let mut wanted: Vec<_> = self.tags.iter().map(|(&tag, &value)| (tag, value.to_owned())).collect();
        let fields = self.from_fields.iter().map(|(&tag, &path)| (tag, path.to_owned()));
        let labels = self.from_labels.iter().map(|(&tag, label)| (tag, format!("metadata.labels[{label}]")));
        if let Some(tag) = self.from_fields.keys().find(|tag| self.from_labels.contains_key(*tag)) {
            fail!("the tag `{tag}` is in both `config.fromFields` and `config.fromLabels`");
        }
        for (tag, path) in fields.chain(labels) {
            let value = xr.at(&path)?;
            let text = match (value, value.as_i64()) {
                (Value::String(text), _) if !text.is_empty() => text.to_string(),
                (Value::Bool(flag), _) => flag.to_string(),
                (_, Some(number)) => number.to_string(),
                (Value::Null | Value::String(_), _) if self.tags.contains_key(tag) => continue,
                (Value::Null | Value::String(_), _) => {
                    fail!("the XR has no `{path}`, which the tag `{tag}` needs")
                }
                _ => fail!("the XR's `{path}` is {} that cannot be the tag `{tag}`", value.describe()),
            };
            wanted.retain(|(known, _)| *known != tag);
            wanted.push((tag, text));
        }
        if wanted.is_empty() && self.required.is_empty() {
            fail!("`config` names no tags: set `tags`, `fromFields`, `fromLabels` or `required`");
        }
        Ok(wanted)
    }
}

impl Policy<'_> {
    /// Tags an object, and says what is still wrong with it.
    fn apply(&self, object: &mut Map, place: &Place<'_>) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for path in place.paths(object) {
            let mut value = object.at(&path)?.clone();
            let mut tags = Tags::new(&mut value, place.shape).map_err(|error| error.within(&path))?;
            let within = if path == place.field { String::new() } else { format!(" in `{path}`") };
            faults.extend(self.settle(&mut tags).into_iter().map(|fault| fault + &within));
            if tags.is_changed {
                object.set(&path, value)?;
            }
        }
        Ok(faults)
    }

    fn settle(&self, tags: &mut Tags<'_>) -> Vec<String> {
        let mut faults = Vec::new();
        for (tag, value) in &self.wanted {
            match (tags.get(tag), self.config.mode) {
                (Some(found), _) if found.as_str() == Some(value) => {}
                (Some(_), Mode::Default) => {}
                (Some(_), Mode::Enforce | Mode::Check) => {
                    faults.push(format!("has another value for the tag `{tag}`"))
                }
                (None, Mode::Check) => faults.push(format!("lacks the tag `{tag}`")),
                _ => tags.set(tag, value),
            }
        }
        let lacking =
            self.config.required.iter().filter(|tag| tags.get(tag).is_none_or(|it| it.text().is_empty()));
        for fault in lacking.map(|tag| format!("lacks the tag `{tag}`")) {
            if !faults.contains(&fault) {
                faults.push(fault);
            }
        }
        faults
    }
}
