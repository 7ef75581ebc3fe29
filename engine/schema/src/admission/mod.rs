//! What the API server does with a write, stage by stage.
//!
//! The server stops at the first stage that fails. We go on, so that one run shows all that is wrong.

mod apply;
mod decode;
mod default;
mod extensions;
mod lists;
mod metadata;
mod old;
mod report;
mod rules;
mod scalars;
mod values;

use tenon_value::{Map, Object, Path, Severity, Value};

use self::decode::{Decoder, Source};
pub(crate) use self::default::check_default;
use self::old::Old;
pub use self::report::{MAX_VIOLATIONS, Violation};
use self::report::{Report, Trail, suggestion};
use self::rules::{Past, Walk};
use crate::Crd;
use crate::cel::Budget;
use crate::crd::Version;
use crate::names::NameRule;
use crate::node::Node;

/// How an object is sent to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    /// Whole, with strict field validation, as `kubectl` creates or replaces an object.
    Create,
    /// By server-side apply, as Crossplane writes composed resources. The old object's other fields stay.
    Apply,
    /// By server-side apply to the `status` subresource, as Crossplane writes an XR's status. If no old object is
    /// given, it is taken to be this one without its status.
    Status,
}

/// What the API server would make of a write.
#[derive(Clone, Debug)]
pub struct Admission {
    /// The object, pruned and defaulted as it would be stored, but for the metadata that the server generates.
    pub object: Map,
    /// The errors, then the warnings.
    pub violations: Vec<Violation>,
}

impl Admission {
    /// Whether the server would accept the write.
    pub fn is_accepted(&self) -> bool {
        self.violations.iter().all(|violation| violation.severity < Severity::Error)
    }
}

pub(crate) fn admit(crd: &Crd, object: &Map, old: Option<&Map>, write: Write) -> Admission {
    let mut report = Report::default();
    let object = match served_version(crd, object, &mut report) {
        Some(version) => {
            Request { crd, version, root: version.root.get(), write }.run(object, old, &mut report)
        }
        None => object.clone(),
    };
    Admission { object, violations: report.finish() }
}

fn served_version<'c>(crd: &'c Crd, object: &Map, report: &mut Report) -> Option<&'c Version> {
    let (kind, name) = (crd.kind(), object.api_version().rsplit('/').next().unwrap_or_default());
    let violation =
        |severity, code, message| Violation::new(severity, code, Path::of(&["apiVersion"]), message);
    let message = match crd.version(name) {
        Some(version) if version.is_served => {
            if version.is_deprecated {
                let message = format!("version `{name}` of {kind} is deprecated");
                let warning = violation(Severity::Warning, "deprecated-version", message);
                report.warn(Violation { help: version.deprecation_warning.clone(), ..warning });
            }
            return Some(version);
        }
        Some(_) => format!("version `{name}` of {kind} is not served"),
        None => format!("{kind} has no version `{name}`"),
    };
    report.add(|| violation(Severity::Error, "unknown-version", message)).help(|| {
        match crd.served_versions().collect::<Vec<_>>().as_slice() {
            [] => None,
            [only] => Some(format!("use `{only}`")),
            served => suggestion(name, served.iter().copied())
                .or_else(|| Some(format!("use one of `{}`", served.join("`, `")))),
        }
    });
    None
}

fn has_null(value: &Value) -> bool {
    value.is_null() || value.items().iter().any(has_null) || value.entries().any(|(_, value)| has_null(value))
}

struct Request<'c> {
    crd: &'c Crd,
    version: &'c Version,
    root: &'c Node,
    write: Write,
}

impl Request<'_> {
    fn run(&self, body: &Map, old: Option<&Map>, report: &mut Report) -> Map {
        let old = self.stored(body, old);
        let mut object = self.decoded(body, old.as_ref(), report);
        object = self.writable_part(object, old.as_ref());
        let is_name_generated = self.settle_identity(&mut object, old.as_ref(), report);
        let whole = Value::Map(object);
        self.validate(&whole, old.map(Value::Map).as_ref(), report);
        let mut object = self.read_back(whole);
        if is_name_generated {
            object.child("metadata").remove("name");
        }
        object
    }

    /// Reading from storage drops the nulls that validation let by, and defaults a `status` that was left out.
    fn read_back(&self, mut object: Value) -> Map {
        let lacks_default = self.root.defaults().any(|(name, _)| object.get(name).is_none());
        if lacks_default || (self.write != Write::Create && has_null(&object)) {
            return self.decode(object.make_map(), Source::Whole, &mut Report::default());
        }
        std::mem::take(object.make_map())
    }

    fn decode(&self, object: &Map, source: Source, report: &mut Report) -> Map {
        Decoder::new(report, source, self.crd.is_built_in()).object(object, self.root)
    }

    /// The old object as the server reads it from storage.
    fn stored(&self, body: &Map, old: Option<&Map>) -> Option<Map> {
        let mut stored = old.or((self.write == Write::Status).then_some(body))?.clone();
        if old.is_none() {
            stored.remove("status");
        }
        Some(self.decode(&stored, Source::Whole, &mut Report::default()))
    }

    fn decoded(&self, body: &Map, old: Option<&Map>, report: &mut Report) -> Map {
        if self.write == Write::Create {
            return self.decode(body, Source::Whole, report);
        }
        apply::check_body(&body.clone().into(), self.root, &Trail::Root, report);
        let body = &apply::without_creation_time(body);
        // Faults are reported from the body, where the items of lists are in their author's places.
        let decoded = self.decode(body, Source::Applied, report);
        let Some(old) = old else { return decoded };
        self.decode(&apply::merge(old, body, self.root), Source::Applied, &mut Report::default())
    }

    /// Where `status` is a subresource, a write changes either it or the rest.
    fn writable_part(&self, object: Map, old: Option<&Map>) -> Map {
        let (mut rest, status) = match old {
            Some(old) if self.write == Write::Status => (old.clone(), object.get("status").cloned()),
            _ if self.version.has_status => (object, old.and_then(|old| old.get("status").cloned())),
            _ => return object,
        };
        match status {
            Some(status) => rest.insert("status", status),
            None => drop(rest.remove("status")),
        }
        rest
    }

    /// Drops a namespace that the kind cannot have, and gives the object a name. Returns whether it made one up.
    fn settle_identity(&self, object: &mut Map, old: Option<&Map>, report: &mut Report) -> bool {
        const MAX_PREFIX: usize = 58;
        if !self.crd.is_namespaced() && !object.namespace().is_empty() {
            object.child("metadata").remove("namespace");
        }
        if !object.name().is_empty() || self.write == Write::Status {
            return false;
        }
        let prefix = object.metadata()["generateName"].text();
        let name = match old.map(Object::name).filter(|name| !name.is_empty()) {
            Some(name) => name.to_owned(),
            None if prefix.is_empty() => {
                if !report.has_error_in("metadata", "name") {
                    let metadata = Trail::Root.field("metadata");
                    report
                        .missing_field(&metadata.field("name"))
                        .help(|| Some("set it or `generateName`".into()));
                }
                return false;
            }
            // A fault in the prefix is reported there, and not again in a name that nobody wrote.
            None if !self.crd.name_rule().allows_prefix(prefix) => "xxxxx".to_owned(),
            None => format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(MAX_PREFIX)]),
        };
        object.child("metadata").insert("name", name);
        true
    }

    fn validate(&self, object: &Value, old: Option<&Value>, report: &mut Report) {
        let (root, at) = (self.root, Trail::Root);
        let correlated = old.map(|value| Old { value, node: root });
        if self.write != Write::Status {
            self.validate_metadata(&object["metadata"], old, report);
        }
        if self.crd.is_built_in() {
            return extensions::check_required(object, root, report);
        }
        if self.write != Write::Status {
            values::check(object, root, correlated, &at, report);
            extensions::check_replicas(object, self.version.scale["specReplicasPath"].text(), &at, report);
            extensions::check_embedded(object, root, report);
        } else if let Some((status, node)) = object.get("status").zip(root.property("status")) {
            let old = old.map(|old| Old { value: &old["status"], node });
            values::check(status, node, old, &at.field("status"), report);
        }
        extensions::check_replicas(object, self.version.scale["statusReplicasPath"].text(), &at, report);
        extensions::check_lists(object, root, old, report);
        if root.reaches_rules() && !report.blocks_rules() {
            let (manifest, schema_place) = (self.crd.manifest(), &self.version.place);
            let mut walk = Walk { report, budget: Budget::default(), manifest, schema_place };
            walk.check(object, root, Past::default().inner(object, correlated), &at, &at);
        }
    }

    fn validate_metadata(&self, metadata: &Value, old: Option<&Value>, report: &mut Report) {
        let at = Trail::Root.field("metadata");
        let Some(old) = old else { return metadata::check(metadata, self.crd.name_rule(), &at, report) };
        metadata::check(metadata, NameRule::PathSegment, &at, report);
        metadata::check_update(metadata, &old["metadata"], &at, report);
    }
}
