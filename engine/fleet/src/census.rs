//! Which claims a run has seen, in all of its shards, so that it can tell one that is gone from one it was not given.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tenon_value::{Diagnostic, Manifest, Object, Severity};

use crate::documents::File;
use crate::identity::Identity;

pub struct Census {
    /// Every object among the paths. A claim whose XRD is missing is not rendered, but neither is it gone.
    pub objects: Vec<Identity>,
    /// The files that were read, by the names that messages give them.
    pub files: BTreeMap<String, InputFile>,
    /// False if something could not be read, which may have been any claim.
    pub is_complete: bool,
}

pub struct InputFile {
    /// Its canonical path. A pipe has none.
    pub path: Option<PathBuf>,
    /// Whether it holds what may be a claim with a mistake in its kind or name.
    pub is_doubtful: bool,
}

impl Census {
    /// `loading` is what was found while reading `files`.
    pub fn new(files: &[File], loading: &[Diagnostic]) -> Self {
        let unknown = loading.iter().filter(|each| each.code == "unknown-kind");
        let unknown: BTreeSet<_> =
            unknown.filter_map(|each| Some(each.location()?.source().name())).collect();
        let is_nameless = |each: &Manifest| each.name().is_empty() && !each.object["spec"].is_null();
        let input = |file: &File| {
            let name = crate::files::display_name(&file.found.path);
            let is_doubtful = unknown.contains(name.as_str()) || file.manifests().any(is_nameless);
            let path = Some(file.found.identity.clone()).filter(|path| path.is_file());
            (name, InputFile { path, is_doubtful })
        };
        Self {
            objects: files.iter().flat_map(File::manifests).map(Identity::of).collect(),
            files: files.iter().map(input).collect(),
            is_complete: loading.iter().all(|each| each.severity != Severity::Error),
        }
    }
}
