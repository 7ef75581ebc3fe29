//! Finds files and reads them as text.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tenon_value::Diagnostic;
use walkdir::{DirEntry, FilterEntry, IntoIter, WalkDir};

use crate::LoadError;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// The path that stands for standard input.
const STDIN: &str = "-";

pub fn display_name(path: &Path) -> String {
    if path == Path::new(STDIN) {
        "<stdin>".to_owned()
    } else {
        path.strip_prefix(".").unwrap_or(path).display().to_string()
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unreadable", format!("cannot read `{}`: {error}", display_name(path)))
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path) -> Result<String, LoadError> {
    let mut bytes = Vec::new();
    let mut read_from = |reader: &mut dyn Read| reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let read = match path.to_str() {
        Some(STDIN) => read_from(&mut io::stdin().lock()),
        _ => std::fs::File::open(path).and_then(|mut file| read_from(&mut file)),
    };
    let (length, name) =
        (read.map_err(|error| LoadError::Unusable(unreadable(path, &error)))?, display_name(path));
    if length as u64 > MAX_FILE_BYTES {
        return Err(Diagnostic::error(
            "limit",
            format!("`{name}` is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
        )
        .into());
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, encoding, true) => {
            let line = 1 + text
                .chars()
                .take_while(|&c| c != char::REPLACEMENT_CHARACTER)
                .filter(|&c| c == '\n')
                .count();
            let message = format!("`{name}` is not valid {} in line {line}", encoding.name());
            Err(Diagnostic::error("encoding", message).help("save it as UTF-8").into())
        }
    }
}

pub fn has_byte_order_mark(path: &Path) -> bool {
    let mut start = [0; 3];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && encoding_rs::Encoding::for_bom(&start).is_some()
}

/// A path and all below it that is not hidden, in the order of their names.
pub fn visible_entries(path: &Path) -> FilterEntry<IntoIter, fn(&DirEntry) -> bool> {
    visible(WalkDir::new(path).sort_by_file_name())
}

fn visible(walk: WalkDir) -> FilterEntry<IntoIter, fn(&DirEntry) -> bool> {
    let entries = walk.follow_links(true).into_iter();
    entries
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
}

pub fn unwalkable(folder: &Path, error: walkdir::Error) -> Diagnostic {
    let path = error.path().unwrap_or(folder).to_owned();
    unreadable(&path, &error.into_io_error().unwrap_or_else(|| io::Error::other("its links form a loop")))
}

/// All files below a folder that are not hidden, in the order of their names.
pub fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Diagnostic>> {
    visible_entries(folder).filter_map(move |entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(unwalkable(folder, error))),
    })
}

pub fn is_manifest(path: &Path) -> bool {
    let is_known =
        |ending: &OsStr| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known));
    path.extension().is_some_and(is_known)
}

/// A file to read manifests from.
pub struct Found {
    pub path: PathBuf,
    /// The same for every path to the file.
    pub identity: PathBuf,
    /// Whether the user named it, and not just its folder.
    pub is_named: bool,
}

impl Found {
    pub fn unnamed(path: PathBuf) -> Self {
        Self { identity: path.canonicalize().unwrap_or_else(|_| path.clone()), path, is_named: false }
    }
}

/// Whether a folder was removed during a walk, as another shard may do with its output.
fn has_vanished(error: &walkdir::Error) -> bool {
    let is_missing = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
    error.io_error().is_some_and(is_missing) && error.path().is_some_and(|path| !path.is_symlink())
}

/// The given files, and the YAML and JSON files below the given folders; each once.
///
/// Where `listed` gives the files of a folder, that folder is not searched.
pub fn find(
    paths: &[PathBuf],
    listed: impl Fn(&Path) -> Option<Vec<PathBuf>>,
) -> Result<Vec<Found>, LoadError> {
    let (mut found, mut seen) = (Vec::<Found>::new(), BTreeMap::new());
    let mut add = |path: PathBuf, is_named: bool| {
        let file = Found { is_named, ..Found::unnamed(path) };
        let index = *seen.entry(file.identity.clone()).or_insert(found.len());
        match found.get_mut(index) {
            Some(earlier) => earlier.is_named |= is_named,
            None => found.push(file),
        }
    };
    for path in paths {
        if !path.is_dir() {
            add(path.clone(), true);
            continue;
        }
        // Sorted afterwards, since a walk that sorts has read a folder by the time that it is skipped.
        let (mut entries, mut below) = (visible(WalkDir::new(path)), Vec::new());
        while let Some(entry) = entries.next() {
            if entry.as_ref().is_err_and(has_vanished) {
                continue;
            }
            let entry = entry.map_err(|error| LoadError::Unusable(unwalkable(path, error)))?;
            if let Some(files) = entry.file_type().is_dir().then(|| listed(entry.path())).flatten() {
                below.extend(files);
                entries.skip_current_dir();
            } else if entry.file_type().is_file() && is_manifest(entry.path()) {
                below.push(entry.into_path());
            }
        }
        below.sort();
        below.into_iter().for_each(|file| add(file, false));
    }
    Ok(found)
}

/// A file that a Composition in `folder` names. It must be inside the Composition's project or repository, so that
/// a pull request cannot have CI read anything else. Outside both, the working directory or the folder is the bound.
pub fn confine(folder: &Path, named: &str) -> Result<PathBuf, Diagnostic> {
    confine_in(Path::new("."), folder, named)
}

/// Like [`confine`], with a folder that stands for the working directory.
pub fn confine_in(working: &Path, folder: &Path, named: &str) -> Result<PathBuf, Diagnostic> {
    let (here, path) = (Path::new("."), folder.join(named));
    let real = |path: &Path| here.join(path).canonicalize().map_err(|error| unreadable(path, &error));
    let (start, working) = (real(folder)?, real(working)?);
    let marked = |marker| start.ancestors().find(|above| above.join(marker).exists());
    let around = start.starts_with(&working).then_some(working.as_path());
    let root = marked(".git").or_else(|| marked(crate::Project::FILE)).or(around).unwrap_or(&start);
    let is_inside = |file: PathBuf| file.strip_prefix(root).is_ok_and(|rest| !rest.starts_with(".git"));
    if Path::new(named).is_absolute() || !is_inside(real(&path)?) {
        let help = "name it relative to the Composition, and keep it in the same repository or project";
        return Err(
            Diagnostic::error("outside-project", format!("`{named}` is outside the project")).help(help)
        );
    }
    if !path.is_file() {
        return Err(unreadable(&path, &io::Error::other("it is not a file")));
    }
    Ok(path)
}
