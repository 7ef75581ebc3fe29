//! Loads the base of a change.

use std::path::PathBuf;

use tenon_registry::Lock;
use tenon_value::{Diagnostic, Severity};

use super::Fleet;
use crate::files::display_name;
use crate::tree::Need;
use crate::{LoadError, Remote, Sources, Tree};

impl Fleet {
    /// Loads what [`Sources::tree`] has of the sources. Nothing if it has no claim, XR or definition among them.
    ///
    /// Files with errors that did not stop it join the tree's notes.
    pub fn load_base(sources: &Sources, remote: Box<dyn Remote>) -> Result<Option<Self>, LoadError> {
        let (tree, mut sources, mut loading) = (&sources.tree, sources.clone(), Vec::new());
        sources.locate();
        replace_unpulled_locks(&mut sources)?;
        let loaded = Self::load_to_check(&sources, remote, &mut loading);
        tree.check().map_err(LoadError::Unusable)?;
        loading.retain(|each| each.severity == Severity::Error);
        match loaded {
            Ok(fleet) => {
                note_errors(tree, loading);
                Ok(Some(fleet))
            }
            Err(LoadError::Invalid(errors)) if errors.iter().any(|each| each.code == "nothing-to-check") => {
                tree.note("the base has none of this project, so everything is new".to_owned());
                Ok(None)
            }
            Err(error) => Err(LoadError::Invalid([loading, error.into_diagnostics()].concat())),
        }
    }

    pub(crate) fn tree(&self) -> &Tree {
        self.folders.tree()
    }
}

impl Sources {
    /// Drops the paths that are gone since the base: Git removes a folder with its last claim.
    ///
    /// A path that neither side has stays, and so does the last one, for loading to refuse.
    pub fn leave_out_removed(&mut self, base: &Tree) {
        let is_removed = |path: &PathBuf| {
            path.as_os_str() != "-"
                && path.try_exists().is_ok_and(|exists| !exists)
                && !path.is_symlink()
                && base.locate(path, Need::Itself).is_some_and(|former| former.exists())
        };
        if self.paths.iter().all(is_removed) {
            return;
        }
        for paths in [&mut self.paths, &mut self.observed] {
            for path in paths.extract_if(.., |path| is_removed(path)) {
                base.note(format!("`{}` is gone, so the new side is read without it", display_name(&path)));
            }
        }
    }
}

/// A change that upgrades a provider has pulled only the new version.
fn replace_unpulled_locks(sources: &mut Sources) -> Result<(), LoadError> {
    for lock in &mut sources.locks {
        let current = PathBuf::from(sources.tree.written_name(&display_name(lock)));
        if let Err(error) = Lock::read(lock)?.folders()
            && current.is_file()
        {
            sources
                .tree
                .note(format!("the base is read with the new side's schemas, since its {}", error.message));
            *lock = current;
        }
    }
    Ok(())
}

fn note_errors(tree: &Tree, errors: Vec<Diagnostic>) {
    let more = match errors.len() {
        0 | 1 => String::new(),
        count => format!(", and {} more", count - 1),
    };
    if let Some(first) = errors.into_iter().next() {
        let first = tree.reword(first);
        tree.note(format!("claims may show as new because the base has errors: {first}{more}"));
    }
}
