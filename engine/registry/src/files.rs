//! Writes files whole or not at all, under names that are safe anywhere.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::{Error, blob};

/// Leaves room for an ending within the 255 bytes that file systems allow.
const MAX_NAME_BYTES: usize = 200;

/// Writes a file, and any folders above it. A reader sees the old content or the new, never a part.
pub fn write_file(path: &Path, content: &[u8]) -> Result<(), Error> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| replace(path, |mut file| file.write_all(content))).map_err(Error::writing(path))
}

pub(crate) fn replace(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    // Renaming would replace a link or a device, rather than write to it.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = path.parent().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist"))?;
    let file = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)?;
    write(file.as_file())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// A name for a file or folder that is not hidden and cannot leave its folder.
///
/// A name that Kubernetes would take stays as it is, unless it is very long. Others gain a hash, to stay apart.
pub fn safe_name(name: &str) -> String {
    let is_safe =
        |(at, c): (usize, char)| matches!(c, 'a'..='z' | '0'..='9') || (at > 0 && "-._".contains(c));
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && name.char_indices().all(is_safe) {
        return name.to_owned();
    }
    let kept = name.char_indices().take(MAX_NAME_BYTES).map(|(at, c)| if is_safe((at, c)) { c } else { '_' });
    let digest = blob::digest(name.as_bytes());
    format!("{}-{}", kept.collect::<String>(), &digest[digest.len() - 12..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_names_become_distinct_plain_files() {
        assert_eq!(safe_name("buckets.s3.aws.upbound.io"), "buckets.s3.aws.upbound.io");
        let long = "x".repeat(253);
        let names =
            ["", ".", "..", "../a", "/a", "a/b", "a\\b", "a\0b", "A_b", ".a", "-a", &long, &long[1..]];
        let safe: std::collections::BTreeSet<_> = names.map(safe_name).into();
        assert_eq!(safe.len(), names.len());
        for name in safe {
            assert!(
                name.len() < 250 && !name.starts_with('.') && !name.contains(['/', '\\', '\0']),
                "{name}"
            );
        }
    }
}
