//! What is wrong with a definition itself.
//!
//! As in a cluster, a schema is first read whole, and then what Crossplane keeps of it is held to the rules of a
//! structural schema. An error is only what is certain to be refused.

mod keywords;
mod lists;
mod structure;

use tenon_value::{Diagnostic, Manifest, Object, Path, Value};

pub(crate) use self::keywords::malformed_keyword;
use crate::names::NameRule;
use crate::node::is_set;
use crate::{Crd, Xrd};

impl Crd {
    /// What the API server would refuse in the definition, and as warnings what it ignores or tenon cannot check.
    ///
    /// This visits every schema, which [`Self::admit`] does not.
    pub fn faults(&self) -> Vec<Diagnostic> {
        self.manifest().map_or_else(Vec::new, |manifest| Faults::of(self, manifest))
    }
}

impl Xrd {
    /// Like [`Crd::faults`], for what Crossplane refuses, or the API server in the CRD that is derived from it.
    pub fn faults(&self) -> Vec<Diagnostic> {
        self.composite_crd().faults()
    }
}

struct Faults<'m> {
    manifest: &'m Manifest,
    is_xrd: bool,
    found: Vec<Diagnostic>,
}

impl<'m> Faults<'m> {
    fn of(crd: &Crd, manifest: &'m Manifest) -> Vec<Diagnostic> {
        let is_xrd = manifest.kind() == "CompositeResourceDefinition";
        let mut faults = Self { manifest, is_xrd, found: Vec::new() };
        let spec = &manifest.object["spec"];
        faults.check_names(spec);
        faults.check_versions(spec["versions"].items());
        for (version, written) in crd.versions.iter().zip(spec["versions"].items()) {
            let written = &written["schema"]["openAPIV3Schema"];
            if written.is_null() {
                faults.error(&version.place, format!("version `{}` has no schema", version.name));
            }
            faults.check_keywords(written, &version.place);
            faults.check_root(&version.root.schema, &version.place);
        }
        faults.found
    }

    fn check_names(&mut self, spec: &Value) {
        let (group, plural) = (spec["group"].text(), spec["names"]["plural"].text());
        let name = format!("{plural}.{group}");
        if !group.contains('.') || !NameRule::DnsSubdomain.allows(group) {
            self.error(
                &Path::of(&["spec", "group"]),
                "the group must be a domain name, such as `example.org`",
            );
        } else if !NameRule::Dns1035Label.allows(plural) {
            let message = format!("`plural` must be {}", NameRule::Dns1035Label.describe());
            self.error(&Path::of(&["spec", "names", "plural"]), message);
        } else if self.manifest.name() != name {
            let message = format!("the name must be `{name}`: the plural, a dot and the group");
            self.error(&Path::of(&["metadata", "name"]), message);
        }
    }

    fn check_versions(&mut self, versions: &[Value]) {
        let at = Path::of(&["spec", "versions"]);
        let flag = if self.is_xrd { "referenceable" } else { "storage" };
        let mut flagged = (0..versions.len()).filter(|&index| is_set(&versions[index], flag));
        if flagged.next().is_none() {
            let error = self.refusal(format!("one version must have `{flag}: true`"));
            self.found.push(error.at(self.manifest.origin.locate_key(&at)));
        }
        for index in flagged {
            self.error(&at.index(index).field(flag), format!("only one version may have `{flag}: true`"));
        }
        for (index, version) in versions.iter().enumerate() {
            let (name, at) = (version["name"].text(), at.index(index).field("name"));
            if !NameRule::Dns1035Label.allows(name) {
                self.error(&at, format!("a version's name must be {}", NameRule::Dns1035Label.describe()));
            } else if versions[..index].iter().any(|earlier| earlier["name"] == version["name"]) {
                self.error(&at, format!("there are two versions `{name}`"));
            }
        }
    }

    fn refusal(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(if self.is_xrd { "invalid-xrd" } else { "invalid-schema" }, message)
    }

    fn error(&mut self, at: &Path, message: impl Into<String>) {
        self.add(at, self.refusal(message));
    }

    fn add(&mut self, at: &Path, fault: Diagnostic) {
        self.found.push(fault.at(self.manifest.origin.locate(at)));
    }

    /// For a fault that lies in a key, or in all that is under it.
    fn add_at_key(&mut self, at: &Path, fault: Diagnostic) {
        self.found.push(fault.at(self.manifest.origin.locate_key(at)));
    }
}

/// The forms that `allOf`, `anyOf`, `oneOf` and `not` combine, each with its place.
fn forms<'s>(schema: &'s Value, at: &'s Path) -> impl Iterator<Item = (&'s Value, Path)> {
    let listed = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(move |key| {
        schema[key].items().iter().enumerate().map(move |(index, form)| (form, at.field(key).index(index)))
    });
    listed.chain(schema.get("not").map(|form| (form, at.field("not"))))
}

/// The schemas of a value's fields and items, each with its place.
fn parts<'s>(schema: &'s Value, at: &'s Path) -> impl Iterator<Item = (&'s Value, Path)> {
    let properties = schema["properties"].entries();
    let others = ["items", "additionalProperties"].into_iter().filter(|&key| schema[key].as_map().is_some());
    properties
        .map(move |(name, property)| (property, at.field("properties").field(name)))
        .chain(others.map(move |key| (&schema[key], at.field(key))))
}
