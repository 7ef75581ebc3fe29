//! All kinds that a run knows the schema of, and those that it met and did not know.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use tenon_pipeline::Schemas;
use tenon_schema::Crd;
use tenon_value::{Diagnostic, Map, Object, Severity, closest};

use crate::catalog::Catalog;
use crate::schemas::SchemaPath;

const CODE: &str = "missing-schema";
const HELP: &str = "give CRDs with `--schemas PATH`, or get a provider's with `tenon schemas pull`";

/// What a kind without a schema is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MissingSchemas {
    /// Not checked, and listed once.
    #[default]
    Note,
    /// An error wherever it is written.
    Error,
}

/// The kinds that were not checked, by group and name, each with the kind that it may be a typo of.
#[derive(Default)]
pub struct Unchecked(Mutex<BTreeMap<(String, String), Option<String>>>);

#[derive(Clone, Copy)]
pub struct Kinds<'a> {
    pub catalog: &'a Catalog,
    pub path: &'a SchemaPath,
    pub missing: MissingSchemas,
    pub unchecked: &'a Unchecked,
}

impl<'a> Kinds<'a> {
    pub fn find(&self, group: &str, kind: &str) -> Result<Option<&'a Crd>, Diagnostic> {
        match self.catalog.crd(group, kind)?.or_else(|| tenon_schema::built_in(group, kind)) {
            None => self.path.crd(group, kind),
            known => Ok(known),
        }
    }

    /// Like [`Self::find`], for a kind that ought to be checked.
    pub fn require(&self, group: &str, kind: &str) -> Result<Option<&'a Crd>, Diagnostic> {
        if let Some(crd) = self.find(group, kind)? {
            return Ok(Some(crd));
        }
        let key = (group.to_owned(), kind.to_owned());
        if self.unchecked().contains_key(&key) {
            return Ok(None);
        }
        // The group of a CRD has a dot.
        if let Some((right, _)) =
            tenon_schema::built_in_kinds().find(|&(_, known)| known == kind && !group.contains('.'))
        {
            let help = if right.is_empty() {
                "write `apiVersion: v1`".to_owned()
            } else {
                format!("it is in `{right}`")
            };
            return Err(Diagnostic::error(CODE, format!("there is no {kind} in this API group")).help(help));
        }
        let nearest = self.nearest(group, kind);
        // No API group has two kinds that differ only in capitals.
        let is_misspelt = nearest.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(kind));
        if self.missing == MissingSchemas::Note && !is_misspelt {
            self.unchecked().insert(key, nearest);
            return Ok(None);
        }
        let error = Diagnostic::error(CODE, format!("no schema of {} is loaded", full_name(group, kind)));
        Err(error.help(nearest.map_or_else(|| HELP.to_owned(), |name| format!("did you mean `{name}`?"))))
    }

    fn unchecked(&self) -> MutexGuard<'a, BTreeMap<(String, String), Option<String>>> {
        self.unchecked.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The one note that lists the kinds which were not checked.
    pub fn unchecked_note(&self) -> Option<Diagnostic> {
        let describe = |((group, kind), nearest): (&(String, String), &Option<String>)| match nearest {
            Some(name) => format!("{} (did you mean {name}?)", full_name(group, kind)),
            None => full_name(group, kind),
        };
        let names: Vec<_> = self.unchecked().iter().map(describe).collect();
        let message =
            format!("not checked, since no schema is loaded (see `--schemas`): {}", names.join(", "));
        (!names.is_empty()).then(|| Diagnostic::new(Severity::Note, CODE, message))
    }

    fn nearest(&self, group: &str, kind: &str) -> Option<String> {
        let on_path = self.path.kinds_in(group);
        let mut others: Vec<(&str, &str)> = tenon_schema::built_in_kinds().collect();
        others.extend(self.catalog.defined_kinds());
        let siblings = others.into_iter().filter(|(theirs, _)| *theirs == group).map(|(_, kind)| kind);
        closest(kind, siblings.chain(on_path.iter().map(String::as_str))).map(str::to_owned)
    }
}

impl Schemas for Kinds<'_> {
    fn of(&self, object: &Map) -> Result<Option<&Crd>, Diagnostic> {
        self.require(object.group(), object.kind())
    }
}

/// As `kubectl` writes it.
fn full_name(group: &str, kind: &str) -> String {
    if group.is_empty() { kind.to_owned() } else { format!("{kind}.{group}") }
}
