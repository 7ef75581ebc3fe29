//! Resolves a reference as a provider does: it fills in the value, and the names of what a selector chose.

use tenon_value::{Map, Object, Segment, Str, Value, map};

use super::references::{self, Reference, Target};
use super::seed::Seed;
use super::values::{self, Field};
use super::words::{last_word, singular};
use super::{EXTERNAL_NAME, Remark, RemarkKind};
use crate::Store;
use crate::protocol::{Match, ResourceSelector};

/// References may form a circle, so only so many are followed in a row.
const MAX_CHAIN: usize = 2;

pub fn resolve(reference: &Reference, object: &mut Map, stores: &[&Store], remarks: &mut Vec<Remark>) {
    let (values, refs) = Lookup { reference, source: object, stores, remarks, depth: 0 }.run();
    let shaped = |items: Vec<Value>| match reference.is_list {
        true if !items.is_empty() => Some(Value::from_iter(items)),
        _ => items.into_iter().next(),
    };
    let Some(value) = shaped(values) else { return };
    if let Some(block) = block_at(object.entry("spec"), &reference.block) {
        block.insert(reference.field.clone(), value.clone());
        block.extend(shaped(refs).map(|refs| (reference.ref_field.clone(), refs)));
    }
    let observed = object.child("status").get_mut("atProvider").filter(|_| reference.is_mirrored);
    if let Some(block) = observed.and_then(|observed| block_at(observed, &reference.block[1..])) {
        block.insert(reference.field.clone(), value);
    }
}

fn block_at<'v>(root: &'v mut Value, steps: &[Segment]) -> Option<&'v mut Map> {
    let found = steps.iter().try_fold(root, |value, step| match (value, step) {
        (Value::Map(fields), Segment::Field(name)) => fields.get_mut(name),
        (Value::List(items), Segment::Index(index)) => items.make_mut().get_mut(*index),
        _ => None,
    });
    if let Value::Map(block) = found? { Some(block) } else { None }
}

/// An API group's first label and the rest, which the groups of one provider share.
fn split_group(group: &str) -> (&str, &str) {
    group.split_once('.').unwrap_or((group, ""))
}

struct Lookup<'a> {
    reference: &'a Reference,
    source: &'a Map,
    stores: &'a [&'a Store],
    remarks: &'a mut Vec<Remark>,
    /// How many references have led here.
    depth: usize,
}

impl<'a> Lookup<'a> {
    /// The values, and references to what a selector chose.
    fn run(&mut self) -> (Vec<Value>, Vec<Value>) {
        let (key, written) = &self.reference.written;
        if *key != self.reference.ref_field {
            return self.by_selector(written);
        }
        let names = written.as_list().unwrap_or(std::slice::from_ref(written));
        (names.iter().filter_map(|name| self.by_name(name)).collect(), Vec::new())
    }

    fn by_name(&mut self, written: &Value) -> Option<Value> {
        let name = written["name"].as_str()?;
        let found = self.find(written, &Match::Name(name.into()), |_| true);
        Some(match found.first() {
            Some(target) => self.take(target),
            None => self.stand_in(name),
        })
    }

    fn by_selector(&mut self, selector: &Value) -> (Vec<Value>, Vec<Value>) {
        let labels = selector["matchLabels"].as_map().cloned().unwrap_or_default();
        let wants_sibling = selector["matchControllerRef"] == Value::Bool(true);
        let controller = self.source.controller().map(|owner| &owner["uid"]);
        let is_sibling = |other: &Map| other.controller().map(|owner| &owner["uid"]) == controller;
        let mut found =
            self.find(selector, &Match::Labels(labels.clone()), |other| !wants_sibling || is_sibling(other));
        if !self.reference.is_list && found.len() > 1 {
            let (key, kind) = (&self.reference.written.0, self.source.kind());
            self.remarks.push(Remark::guess(format!(
                "the `{key}` of {kind} matches several resources, and takes the first by name"
            )));
            found.truncate(1);
        }
        if !found.is_empty() {
            return found.into_iter().map(|target| (self.take(target), reference_to(target))).unzip();
        }
        match &self.reference.target {
            _ if selector["policy"]["resolution"].text() == "Optional" => {}
            Target::Described { kind, .. } if wants_sibling => {
                let with = if labels.is_empty() { "" } else { " with these labels" };
                let (key, own) = (&self.reference.written.0, self.source.kind());
                let text =
                    format!("the `{key}` of this {own} matches nothing: its XR composes no {kind}{with}");
                self.remarks.push(Remark {
                    kind: RemarkKind::Unresolved,
                    text,
                    field: self.reference.path(),
                });
            }
            _ => {
                let labels: Vec<&str> =
                    labels.iter().flat_map(|(key, value)| [key.as_str(), value.text()]).collect();
                return (vec![self.stand_in(&labels.join("\0"))], Vec::new());
            }
        }
        Default::default()
    }

    /// The matches of the likeliest kind that has any.
    fn find(&self, written: &Value, matching: &Match, is_wanted: impl Fn(&Map) -> bool) -> Vec<&'a Map> {
        let namespace =
            written["namespace"].as_str().filter(|name| !name.is_empty()).unwrap_or(self.source.namespace());
        let kinds = self.stores.iter().flat_map(|store| store.kinds());
        let mut kinds: Vec<_> = kinds
            .filter_map(|(version, kind)| Some((self.distance(version, kind)?, kind, version)))
            .collect();
        kinds.sort_unstable();
        kinds.dedup();
        let matches = |versions: &[(u8, &Str, &Str)]| {
            let selected = versions.iter().flat_map(|&(_, kind, version)| {
                let (api_version, kind, namespace) = (version.clone(), kind.clone(), Some(namespace.into()));
                Store::select(
                    self.stores,
                    &ResourceSelector { api_version, kind, matching: matching.clone(), namespace },
                )
            });
            let mut found: Vec<_> = selected.filter(|object| is_wanted(object)).collect();
            found.sort_by_key(|object| object.name());
            found.dedup_by_key(|object| object.name());
            found
        };
        kinds
            .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
            .map(matches)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// How unlikely it is that a kind is the one meant; nothing if it cannot be.
    fn distance(&self, api_version: &str, kind: &str) -> Option<u8> {
        let (group, own) = (api_version.split_once('/')?.0, self.source.group());
        let ((service, provider), own_provider) = (split_group(group), split_group(own).1);
        if provider != own_provider && group != own_provider {
            return None;
        }
        let by_name = match &self.reference.target {
            Target::Described { kind: wanted, service: wanted_service } => {
                let fits = kind.eq_ignore_ascii_case(wanted) || kind.eq_ignore_ascii_case(singular(wanted));
                (fits && wanted_service.as_ref().is_none_or(|wanted| wanted == service)).then_some(0)
            }
            Target::Suggested(wanted) => match kind.to_ascii_lowercase() {
                kind if kind == wanted.as_str() => Some(0),
                kind if wanted.ends_with(&kind) => Some(2),
                kind => kind.ends_with(wanted.as_str()).then_some(4),
            },
        };
        Some(by_name? + u8::from(group != own))
    }

    /// The value that a target has for the field. Only the provider's code says which that is.
    fn take(&mut self, target: &Map) -> Value {
        let field = &self.reference.field;
        let name = if self.reference.is_list { singular(field) } else { field };
        let (observed, inputs) = (&target["status"]["atProvider"], &target["spec"]["forProvider"]);
        let read =
            |name: &str| Some((format!("`{name}`"), observed[name].as_str().or(inputs[name].as_str())?));
        let by_ending = || match last_word(name).as_str() {
            "arn" => read("arn").or_else(|| read(own_arn_field(target)?)),
            ending @ ("id" | "repo") => read(ending),
            _ => None,
        };
        let external_name =
            || ("external name".to_owned(), target.annotation(EXTERNAL_NAME).unwrap_or(target.name()));
        let chained = inputs[name].is_null().then(|| self.through(target, name)).flatten();
        let same_name =
            chained.as_ref().map_or_else(|| read(name), |value| Some((format!("`{name}`"), value.text())));
        let (what, value) = same_name.or_else(by_ending).unwrap_or_else(external_name);
        self.remarks.push(Remark::guess(format!(
            "`{field}` takes the {what} of the {} that it refers to",
            target.kind()
        )));
        value.into()
    }

    /// A target's field that is itself filled by a reference, such as `principalArn` by `principalArnFromRoleRef`.
    fn through(&self, target: &Map, name: &str) -> Option<Value> {
        let fills = |key: &str| {
            key.strip_prefix(name)
                .is_some_and(|rest| matches!(rest, "Ref" | "Selector") || rest.starts_with("From"))
        };
        if self.depth + 1 >= MAX_CHAIN || !target["spec"]["forProvider"].entries().any(|(key, _)| fills(key))
        {
            return None;
        }
        let references = references::find(target, None, &Value::Null);
        let reference =
            references.iter().find(|reference| reference.block.len() == 1 && fills(&reference.written.0))?;
        let reference = &Reference { field: name.into(), ..reference.clone() };
        let (stores, remarks, depth) = (self.stores, &mut Vec::new(), self.depth + 1);
        Lookup { reference, source: target, stores, remarks, depth }.run().0.into_iter().next()
    }

    /// A value for a target that is taken to exist elsewhere. All who describe it alike get the same.
    fn stand_in(&mut self, description: &str) -> Value {
        let (field, group) = (&self.reference.field, self.source.group());
        let (kind, group, what) = match &self.reference.target {
            Target::Described { kind, service } => {
                let group = service
                    .as_ref()
                    .map_or(group.to_owned(), |service| format!("{service}.{}", split_group(group).1));
                (kind, group, kind.as_str())
            }
            Target::Suggested(kind) => (kind, group.to_owned(), "resource"),
        };
        self.remarks.push(Remark::guess(format!(
            "`{field}` takes a stand-in, since the {what} that it refers to is not loaded"
        )));
        let seed = Seed::new(&[&kind.to_ascii_lowercase(), description].join("\0"), &group, kind);
        let name = singular(field);
        match last_word(name).as_str() {
            "arn" => seed.arn().into(),
            "block" | "cidr" | "link" | "server" | "url" | "version" => {
                values::text(Field { parent: "", name }, &seed).into()
            }
            _ => seed.id.into(),
        }
    }
}

/// Where a kind with no `arn` has its own: the `associationArn` of a PodIdentityAssociation.
fn own_arn_field(target: &Map) -> Option<&Str> {
    let kind = target.kind().to_ascii_lowercase();
    let is_own =
        |name: &&Str| name.strip_suffix("Arn").is_some_and(|what| kind.ends_with(&what.to_ascii_lowercase()));
    target["status"]["atProvider"].as_map()?.keys().find(is_own)
}

fn reference_to(target: &Map) -> Value {
    let mut reference = map! { "name" => target.name() };
    if !target.namespace().is_empty() {
        reference.insert("namespace", target.namespace());
    }
    reference.into()
}
