//! All kinds that a run knows the schema of, and those that it met and did not know.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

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

/// The kinds that were not checked, each as its group and name.
#[derive(Default)]
pub struct Unchecked(Mutex<BTreeSet<(String, String)>>);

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
        match (self.find(group, kind)?, self.missing) {
            (None, MissingSchemas::Note) => {
                let mut unchecked = self.unchecked.0.lock().unwrap_or_else(PoisonError::into_inner);
                unchecked.insert((group.to_owned(), kind.to_owned()));
                Ok(None)
            }
            (None, MissingSchemas::Error) => {
                let error =
                    Diagnostic::error(CODE, format!("no schema of {} is loaded", full_name(group, kind)));
                let help = self.nearest(group, kind).map(|name| format!("did you mean `{name}`?"));
                Err(error.help(help.as_deref().unwrap_or(HELP)))
            }
            (known, _) => Ok(known),
        }
    }

    /// The one note that lists the kinds which were not checked.
    pub fn unchecked_note(&self) -> Option<Diagnostic> {
        let unchecked = self.unchecked.0.lock().unwrap_or_else(PoisonError::into_inner);
        let describe = |(group, kind): &(String, String)| match self.nearest(group, kind) {
            Some(name) => format!("{} (did you mean {name}?)", full_name(group, kind)),
            None => full_name(group, kind),
        };
        let names: Vec<_> = unchecked.iter().map(describe).collect();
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
