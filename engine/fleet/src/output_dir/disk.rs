//! Reads and writes below an output folder, and never through a link.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tenon_value::Diagnostic;

use super::conflict;
use super::record::digest;
use crate::files::{display_name, unreadable};

/// How the name of a file starts until it is whole.
pub const UNFINISHED: &str = ".tenon-unfinished-";

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Diagnostic {
    move |error| Diagnostic::error("unwritable", format!("cannot write `{}`: {error}", display_name(path)))
}

/// Keeps other runs from tidying up, where the file system has locks.
pub fn lock_shared(root: &Path) -> Option<File> {
    File::open(root).ok().filter(|folder| folder.lock_shared().is_ok())
}

/// Waits until no other run is in the middle of a file, where the file system has locks.
pub fn lock(root: &Path) -> Option<File> {
    File::open(root).ok().filter(|folder| folder.lock().is_ok())
}

/// Makes the folders between the root and a file.
pub fn make_folders(root: &Path, file: &Path) -> Result<(), Diagnostic> {
    let folders: Vec<_> = file.ancestors().skip(1).take_while(|&folder| folder != root).collect();
    for folder in folders.into_iter().rev() {
        match fs::create_dir(folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(unwritable(folder)(error)),
            Err(_) => _ = exists_as(folder, "folder", Metadata::is_dir)?,
            Ok(()) => {}
        }
    }
    Ok(())
}

fn exists_as(path: &Path, noun: &str, is_right: fn(&Metadata) -> bool) -> Result<bool, Diagnostic> {
    match path.symlink_metadata() {
        Ok(found) if is_right(&found) => Ok(true),
        Ok(found) if found.is_symlink() => Err(conflict(path, "it is a symbolic link")),
        Ok(_) => Err(conflict(path, &format!("it is not a {noun}"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(unreadable(path, &error)),
    }
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>, Diagnostic> {
    let exists = exists_as(path, "file", Metadata::is_file)?;
    exists.then(|| fs::read(path)).transpose().map_err(|error| unreadable(path, &error))
}

pub fn digest_of(path: &Path) -> Result<Option<String>, Diagnostic> {
    Ok(read(path)?.map(|content| digest(&content)))
}

/// Writes a file whole or not at all. It keeps its permissions, which may guard a Secret.
///
/// Nothing waits for the disk: that would take far longer than rendering the file again.
pub fn replace(path: &Path, content: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        let mut builder = tempfile::Builder::new();
        builder.prefix(UNFINISHED).permissions(Permissions::from_mode(0o666));
        let mut file = builder.tempfile_in(path.parent().unwrap_or(path))?;
        if let Ok(earlier) = path.symlink_metadata() {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(unwritable(path))
}

pub fn remove(path: &Path) -> Result<(), Diagnostic> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(Diagnostic::error("unwritable", format!("cannot remove `{}`: {error}", display_name(path))))
        }
        _ => Ok(()),
    }
}
