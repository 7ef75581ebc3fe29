//! Files on this machine that have the content of a base's file, and so spare or replace reading it from Git.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use data_encoding::HEXLOWER;
use rayon::prelude::*;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tenon_value::Diagnostic;

use super::git::{CODE, Repository};
use crate::MAX_FILE_BYTES;
use crate::schemas::crd_files;

const POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\n";

/// Of some files below `folder`, each with its blob, those that hold only CRDs and are the same in the work tree.
///
/// Their content decides. Git's index would be quicker, but can be told to overlook a file.
pub fn unchanged_crds(root: &Path, folder: &Path, files: &[(PathBuf, String)]) -> HashSet<PathBuf> {
    let crds = crd_files(&root.join(folder));
    let is_unchanged = |file: &PathBuf, id: &str| {
        let file = root.join(file);
        crds.contains(&file) && read(&file).is_some_and(|content| is_blob(&content, id))
    };
    files.par_iter().filter(|(file, id)| is_unchanged(file, id)).map(|(file, _)| file.clone()).collect()
}

fn is_blob(content: &[u8], id: &str) -> bool {
    let header = format!("blob {}\0", content.len());
    id == match id.len() {
        40 => HEXLOWER.encode(&Sha1::new().chain_update(header).chain_update(content).finalize()),
        _ => HEXLOWER.encode(&Sha256::new().chain_update(header).chain_update(content).finalize()),
    }
}

/// A blob's content, or what it points to if it is kept in Git LFS.
pub fn without_pointer(
    blob: Vec<u8>,
    repository: &Repository,
    file: &Path,
    commit: &str,
) -> Result<Vec<u8>, Diagnostic> {
    let pointer = blob.strip_prefix(POINTER).and_then(|rest| str::from_utf8(rest).ok()).unwrap_or_default();
    let digest = pointer.lines().find_map(|line| line.strip_prefix("oid sha256:"));
    let Some(digest) =
        digest.filter(|digest| digest.len() == 64 && HEXLOWER.decode(digest.as_bytes()).is_ok())
    else {
        return Ok(blob);
    };
    let fetched =
        repository.large_objects().map(|store| store.join(&digest[..2]).join(&digest[2..4]).join(digest));
    let mut contents = fetched.into_iter().chain([repository.root.join(file)]).filter_map(|path| read(&path));
    contents.find(|content| HEXLOWER.encode(&Sha256::digest(content)) == digest).ok_or_else(|| {
        Diagnostic::error(
            CODE,
            format!("`{commit}:{}` is in Git LFS, and has not been fetched", file.display()),
        )
        .help(format!("run `git lfs fetch origin {commit}`"))
    })
}

pub fn read(file: &Path) -> Option<Vec<u8>> {
    file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES)?;
    std::fs::read(file).ok()
}
