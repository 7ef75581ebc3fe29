//! The files that `Template` steps name or import.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use tenon_value::{Diagnostic, Source};

use crate::{LoadError, Tree, files};

/// Each is read once.
#[derive(Default)]
pub struct NamedFiles(RwLock<BTreeMap<PathBuf, Result<Arc<Source>, Diagnostic>>>);

impl NamedFiles {
    pub fn read(
        &self,
        tree: &Tree,
        composition_folder: &Path,
        named: &str,
    ) -> Result<Arc<Source>, Diagnostic> {
        let key = composition_folder.join(named);
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known.clone();
        }
        let read = || {
            let path = tree.confine(composition_folder, named)?;
            let text = files::read_text(&Path::new(".").join(&path)).map_err(LoadError::into_first)?;
            Ok(Source::new(files::display_name(&shortened(&path)), text))
        };
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(read).clone()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).keys().cloned().collect()
    }
}

/// Without `a/..`, so that a library has one name whichever Composition imports it.
fn shortened(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir && short.file_name().is_some() && !short.is_symlink() {
            short.pop();
        } else {
            short.push(part);
        }
    }
    short
}
