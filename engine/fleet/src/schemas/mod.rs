//! The schema path: CRDs in files and folders, each found through an index and read when it is first needed.

mod index;
mod root;
mod scan;
mod stamp;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use elsa::sync::FrozenMap;
use tenon_registry::Lock;
use tenon_schema::Crd;
use tenon_value::Diagnostic;

pub use scan::kind_defined_by;
pub use stamp::Stamp;

use crate::catalog::Definition;
use crate::documents::{File, read_files, without_errors};
use crate::{LoadError, Sources, Validation, files};
use root::Root;

type Loaded = Result<Option<Crd>, Diagnostic>;

#[derive(Default)]
pub struct SchemaPath {
    /// The one that wins first.
    roots: Vec<Root>,
    loaded: FrozenMap<String, Box<Loaded>>,
}

impl SchemaPath {
    /// Also gives the files that are read at once: those with XRDs, and pipes, which cannot be read twice.
    pub fn open(sources: &Sources, warnings: &mut Vec<Diagnostic>) -> Result<(Self, Vec<File>), LoadError> {
        let (mut opened, mut at_once) = (Self::default(), Vec::new());
        for path in sources.schemas.iter().rev() {
            let defines_nothing = if path.is_file() || path.is_dir() {
                opened.add(path, sources.tree.twin_of(path), &mut at_once)?.is_empty()
            } else {
                let piped = read_whole(std::slice::from_ref(path))?;
                let defines_kind = piped.iter().flat_map(File::manifests).any(Definition::is_of_a_kind);
                at_once.extend(piped);
                !defines_kind
            };
            if defines_nothing {
                let message = format!("`{}` holds no CRD or XRD", files::display_name(path));
                warnings.push(Diagnostic::warning("ignored-setting", message));
            }
        }
        for lock in sources.locks.iter().filter(|_| sources.validation != Validation::Off) {
            for folder in Lock::read(lock)?.folders().map_err(LoadError::Unusable)? {
                opened.add(&folder, None, &mut at_once)?;
            }
        }
        Ok((opened, at_once))
    }

    fn add(
        &mut self,
        path: &Path,
        twin: Option<PathBuf>,
        at_once: &mut Vec<File>,
    ) -> Result<&Root, LoadError> {
        let root = twin.map_or_else(|| Root::open(path), |twin| Root::open_copy(path, &twin))?;
        at_once.extend(read_whole(&Vec::from_iter(root.xrd_files()))?);
        self.roots.push(root);
        Ok(&self.roots[self.roots.len() - 1])
    }

    /// If a folder is on the schema path, its files that hold something besides CRDs.
    pub fn other_files_in(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let identity = self.roots.first().and_then(|_| folder.canonicalize().ok())?;
        let root = self.roots.iter().find(|root| root.identity == identity)?;
        Some(root.other_files().map(|file| scan::below(folder, file)).collect())
    }

    pub fn crd(&self, group: &str, kind: &str) -> Result<Option<&Crd>, Diagnostic> {
        let key = format!("{kind}/{group}");
        let loaded = match self.loaded.get(&key) {
            Some(loaded) => loaded,
            None => self.loaded.insert(key, Box::new(self.load(group, kind))),
        };
        loaded.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// Only a kind that no index knows makes it worth looking at every file.
    fn load(&self, group: &str, kind: &str) -> Loaded {
        let recalled = self.roots.iter().map(|root| root.read(&root.recall(group, kind)?));
        let swept =
            self.roots.iter().map(|root| root.read(&Vec::from_iter(root.sweep()?.of_kind(group, kind))));
        recalled.chain(swept).find_map(Result::transpose).map(|manifest| Crd::new(manifest?)).transpose()
    }

    pub fn kinds_in(&self, group: &str) -> BTreeSet<String> {
        let indexes = self.roots.iter().filter_map(|root| root.sweep().ok());
        indexes.flat_map(|index| index.in_group(group)).map(|entry| entry.kind).collect()
    }
}

/// The files at or below a path that hold only CRDs, as far as its index knows.
pub fn crd_files(path: &Path) -> HashSet<PathBuf> {
    Root::open(path).map(|root| root.crd_files()).unwrap_or_default()
}

fn read_whole(paths: &[PathBuf]) -> Result<Vec<File>, LoadError> {
    without_errors(read_files(paths, false)?)
}
