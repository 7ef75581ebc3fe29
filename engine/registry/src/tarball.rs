//! Tar archives that record nothing of the machine, the user or the time.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use tar::{Builder, EntryType, Header};

/// Contents by relative path.
pub type Files = BTreeMap<PathBuf, Bytes>;

/// Anyone may read, since the cluster chooses the container's user.
pub const READABLE: u32 = 0o644;
pub const EXECUTABLE: u32 = 0o755;

pub fn write(out: impl Write, files: &Files, mode: u32) -> io::Result<()> {
    let mut archive = Builder::new(out);
    // A folder that is only implied would get whatever mode the unpacker likes.
    let folders: BTreeSet<&Path> = files.keys().flat_map(|path| path.ancestors().skip(1)).collect();
    for folder in folders.into_iter().filter(|folder| !folder.as_os_str().is_empty()) {
        archive.append_data(&mut header(EntryType::Directory, EXECUTABLE, 0), folder, io::empty())?;
    }
    for (path, bytes) in files {
        archive.append_data(&mut header(EntryType::Regular, mode, bytes.len()), path, &bytes[..])?;
    }
    archive.into_inner()?.flush()
}

fn header(kind: EntryType, mode: u32, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    header
}
