//! Which file of a folder defines which kind, kept in the cache between runs.
//!
//! The index is JSON, a line for each CRD after one for the rest. A look-up searches the text and parses
//! only the line that it finds, so that 2,000 CRDs cost hardly more than one.

use std::ops::Range;
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::stamp::Stamp;

/// Part of the file's name, so that releases with other formats do not meet.
const FORMAT: &str = "1";

pub struct Index {
    pub summary: Summary,
    /// Each line starts and ends with a line break.
    entries: String,
}

/// All but the CRDs. Paths are relative to the folder.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    pub folders: Vec<(PathBuf, Stamp)>,
    pub others: Vec<OtherFile>,
    /// Shows that the lines which follow are all there.
    bytes: usize,
}

/// A file that holds something besides CRDs.
#[derive(Clone, Serialize, Deserialize)]
pub struct OtherFile {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub has_xrd: bool,
}

/// Where a CRD is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub group: String,
    pub kind: String,
    pub path: PathBuf,
    pub stamp: Stamp,
    /// With none, the whole file must be read.
    pub part: Option<Part>,
}

/// One CRD of a file that has several.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub bytes: Range<usize>,
    pub lines_before: usize,
    /// How far its first line is indented.
    pub indent: usize,
}

impl Index {
    pub fn new(mut summary: Summary, entries: &[Entry]) -> serde_json::Result<Self> {
        let mut text = String::from("\n");
        for entry in entries {
            text.extend([serde_json::to_string(entry)?.as_str(), "\n"]);
        }
        summary.bytes = text.len();
        Ok(Self { summary, entries: text })
    }

    pub fn has_crds(&self) -> bool {
        self.entries.len() > 1
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.starting_with("\n{".to_owned())
    }

    pub fn in_group(&self, group: &str) -> impl Iterator<Item = Entry> + use<'_> {
        self.starting_with(format!("\n{{\"group\":{},", serde_json::Value::from(group)))
    }

    pub fn of_kind(&self, group: &str, kind: &str) -> impl Iterator<Item = Entry> + use<'_> {
        let [group, kind] = [group, kind].map(serde_json::Value::from);
        self.starting_with(format!("\n{{\"group\":{group},\"kind\":{kind},"))
    }

    fn starting_with(&self, start: String) -> impl Iterator<Item = Entry> {
        let found: Vec<_> = memmem::find_iter(self.entries.as_bytes(), &start).collect();
        found.into_iter().filter_map(|at| serde_json::from_str(self.entries[at + 1..].lines().next()?).ok())
    }

    /// Where the index of a folder, by its canonical path, is kept.
    pub fn file_for(folder: &Path) -> Option<PathBuf> {
        let digest = Sha256::digest(folder.as_os_str().as_encoded_bytes());
        let name = format!("{}.v{FORMAT}", data_encoding::HEXLOWER.encode(&digest[..16]));
        Some(tenon_registry::cache_folder()?.join("indexes").join(name))
    }

    /// Nothing if there is none, or it is damaged.
    pub fn read(file: &Path) -> Option<Self> {
        let mut entries = std::fs::read_to_string(file).ok()?;
        let end = entries.find('\n')?;
        let summary: Summary = serde_json::from_str(&entries[..end]).ok()?;
        entries.drain(..end);
        (summary.bytes == entries.len()).then_some(Self { summary, entries })
    }

    pub fn write(&self, file: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(file.parent().unwrap_or(file))?;
        let text = serde_json::to_string(&self.summary)? + &self.entries;
        tenon_registry::write_file(file, text.as_bytes()).map_err(std::io::Error::other)
    }
}
