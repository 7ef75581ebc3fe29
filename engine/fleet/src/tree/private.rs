//! A temporary folder that only its owner can read, and in which no write follows a link.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tenon_value::Diagnostic;

pub struct PrivateFolder {
    /// Canonical.
    path: PathBuf,
    /// All that is in it, and whether each is a folder. Anything else in the way is an error, as are two names that
    /// the file system takes for one.
    made: HashMap<PathBuf, bool>,
    _removed_on_drop: TempDir,
}

impl PrivateFolder {
    pub fn new() -> Result<Self, Diagnostic> {
        let create = || {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let folder = builder.prefix(".tenon-base-").tempdir()?;
            // It bounds what a Composition may name, as the repository does on the new side.
            fs::create_dir(folder.path().join(".git"))?;
            let made = HashMap::from([(PathBuf::new(), true)]);
            Ok(Self { path: folder.path().canonicalize()?, made, _removed_on_drop: folder })
        };
        create().map_err(|error: io::Error| {
            Diagnostic::error(
                "unwritable",
                format!("cannot make a temporary folder for the base: {}", error.kind()),
            )
            .help("set TMPDIR to a folder that can be written")
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has(&self, path: &Path) -> bool {
        self.made.contains_key(path)
    }

    pub fn add_folder(&mut self, path: &Path) -> Result<(), Diagnostic> {
        self.add(path, true, |target| fs::create_dir(target))
    }

    pub fn add_file(&mut self, path: &Path, content: &[u8]) -> Result<(), Diagnostic> {
        self.add(path, false, |target| File::create_new(target)?.write_all(content))
    }

    pub fn add_link(&mut self, path: &Path, to: &Path) -> Result<(), Diagnostic> {
        #[cfg(unix)]
        return self.add(path, false, |link| std::os::unix::fs::symlink(to, link));
        #[cfg(not(unix))]
        return self.add(path, false, |link| fs::copy(to, link).map(drop));
    }

    fn add(
        &mut self,
        path: &Path,
        is_folder: bool,
        make: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        if self.made.get(path) == Some(&is_folder) {
            return Ok(());
        }
        path.parent().map(|folder| self.add_folder(folder)).transpose()?;
        make(&self.path.join(path)).map_err(|error| {
            Diagnostic::error("unwritable", format!("cannot copy `{}` of the base: {error}", path.display()))
        })?;
        self.made.insert(path.to_owned(), is_folder);
        Ok(())
    }
}
