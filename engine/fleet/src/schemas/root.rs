//! One file or folder of the schema path.

use std::collections::HashSet;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tenon_value::{Diagnostic, Manifest, Origin, Source, Value, yaml};

use super::index::{Entry, Index, OtherFile, Part};
use super::scan::{below, kind_defined_by, scan};
use crate::LoadError;
use crate::catalog::{Definition, require_same};
use crate::documents::read_file;
use crate::files::{self, Found};

pub struct Root {
    pub path: PathBuf,
    pub identity: PathBuf,
    /// It has every file that is there now, though one that holds only CRDs may have been edited since.
    index: Index,
    /// With every file looked at. Nothing if [`Self::index`] is that already.
    swept: OnceLock<Option<Result<Index, Diagnostic>>>,
}

impl Root {
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        let identity =
            path.canonicalize().map_err(|error| LoadError::Unusable(files::unreadable(path, &error)))?;
        let has_same_files = |index: &Index| {
            let folders = index.summary.folders.iter().map(|(folder, stamp)| (folder, stamp));
            let others = index.summary.others.iter().map(|other| (&other.path, &other.stamp));
            folders.chain(others).all(|(relative, stamp)| stamp.is_current(&below(path, relative)))
        };
        let (index, swept) = match Index::file_for(&identity).and_then(|file| Index::read(&file)) {
            Some(index) if has_same_files(&index) => (index, OnceLock::new()),
            outdated => (renew(path, &identity, outdated.as_ref())?, OnceLock::from(None)),
        };
        Ok(Self { path: path.to_owned(), identity, index, swept })
    }

    /// A passing copy of `twin`. The files that are links to the twin's are not read, and no index is kept.
    pub fn open_copy(path: &Path, twin: &Path) -> Result<Self, LoadError> {
        let identity =
            path.canonicalize().map_err(|error| LoadError::Unusable(files::unreadable(path, &error)))?;
        let earlier = twin.canonicalize().ok().and_then(|twin| Index::read(&Index::file_for(&twin)?));
        Ok(Self { path: path.to_owned(), identity, index: scan(path, earlier.as_ref())?, swept: None.into() })
    }

    pub fn crd_files(&self) -> HashSet<PathBuf> {
        let others: HashSet<_> = self.other_files().collect();
        let paths =
            self.index.entries().map(|entry| entry.path).filter(|path| !others.contains(path.as_path()));
        paths.map(|path| below(&self.path, &path)).collect()
    }

    pub fn is_empty(&self) -> bool {
        !self.index.has_crds() && self.xrd_files().next().is_none()
    }

    /// The files that hold something besides CRDs.
    pub fn other_files(&self) -> impl Iterator<Item = &Path> {
        self.index.summary.others.iter().map(|other| other.path.as_path())
    }

    pub fn xrd_files(&self) -> impl Iterator<Item = PathBuf> {
        let with_xrd = self.index.summary.others.iter().filter(|OtherFile { has_xrd, .. }| *has_xrd);
        with_xrd.map(|other| below(&self.path, &other.path))
    }

    /// Where a kind is defined, looking at no files but those that defined it last time.
    pub fn recall(&self, group: &str, kind: &str) -> Result<Vec<Entry>, Diagnostic> {
        let entries: Vec<_> = self.index.of_kind(group, kind).collect();
        if entries.iter().all(|entry| entry.stamp.is_current(&below(&self.path, &entry.path))) {
            return Ok(entries);
        }
        Ok(self.sweep()?.of_kind(group, kind).collect())
    }

    /// The index, after looking whether any file has changed.
    pub fn sweep(&self) -> Result<&Index, Diagnostic> {
        let swept = self.swept.get().unwrap_or_else(|| {
            let is_current = |entry: Entry| entry.stamp.is_current(&below(&self.path, &entry.path));
            // Outside the lock: a thread that waits for a parallel scan takes up other work, which may sweep.
            let renewed = (!self.index.entries().all(is_current))
                .then(|| renew(&self.path, &self.identity, Some(&self.index)).map_err(LoadError::into_first));
            self.swept.get_or_init(|| renewed)
        });
        swept.as_ref().map_or(Ok(&self.index), |renewed| renewed.as_ref().map_err(Clone::clone))
    }

    /// The CRD of some entries for one kind, which must all say the same.
    pub fn read(&self, entries: &[Entry]) -> Result<Option<Manifest>, Diagnostic> {
        let mut found: Vec<Manifest> = Vec::new();
        for entry in entries {
            let path = below(&self.path, &entry.path);
            let manifests = match &entry.part {
                Some(part) => Vec::from_iter(read_part(&path, part)?),
                None => read_whole(&path)?,
            };
            let is_wanted = |manifest: &Manifest| {
                Definition::of(manifest) == Some(Definition::Crd)
                    && kind_defined_by(manifest).is_ok_and(|names| names == (&entry.group, &entry.kind))
            };
            let count = found.len();
            found.extend(manifests.into_iter().filter(is_wanted));
            if found.len() == count {
                return Err(files::unreadable(&path, &std::io::Error::other("it changed while it was read")));
            }
        }
        found.windows(2).try_for_each(|pair| require_same(&pair[0], &pair[1]))?;
        Ok(found.pop())
    }
}

fn renew(path: &Path, identity: &Path, earlier: Option<&Index>) -> Result<Index, LoadError> {
    let index = scan(path, earlier)?;
    // Without a cache that can be written, every run scans.
    _ = Index::file_for(identity).map(|file| index.write(&file));
    Ok(index)
}

fn read_whole(path: &Path) -> Result<Vec<Manifest>, Diagnostic> {
    let file = read_file(Found::unnamed(path.to_owned()), false).map_err(LoadError::into_first)?;
    match file.errors.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(file.documents.into_iter().flat_map(|document| document.manifests).collect()),
    }
}

fn read_part(path: &Path, part: &Part) -> Result<Option<Manifest>, Diagnostic> {
    let mut text = String::new();
    let read = std::fs::File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(part.bytes.start as u64))?;
        file.take(part.bytes.len() as u64).read_to_string(&mut text)
    });
    read.map_err(|error| files::unreadable(path, &error))?;
    let source = Source::part(files::display_name(path), part.with_indent(&text), part.lines_before);
    let Ok(Value::Map(object)) = yaml::parse(source.text()) else { return Ok(None) };
    Ok(Some(Manifest { object, origin: Origin::new(&source, 0..source.text().len()) }))
}
