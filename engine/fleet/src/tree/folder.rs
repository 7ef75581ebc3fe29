//! A base that is a folder.

use std::path::{Component, Path, PathBuf};

use tenon_value::Diagnostic;

use super::{Located, Need, working_directory};
use crate::{Project, files};

pub struct Folder {
    /// As the user wrote it.
    path: PathBuf,
    /// The folder of the new side that it is a copy of; canonical.
    original: PathBuf,
    here: PathBuf,
}

impl Folder {
    pub fn open(path: &Path, paths: &[PathBuf]) -> Result<Self, Diagnostic> {
        path.read_dir().map_err(|error| files::unreadable(path, &error))?;
        let here = working_directory()?;
        let short = Some(path.strip_prefix(".").unwrap_or(path)).filter(|path| !path.as_os_str().is_empty());
        Ok(Self { original: original(path, paths, &here), path: short.unwrap_or(&here).to_owned(), here })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn locate(&self, path: &Path, need: Need) -> Located {
        let is_located = path.starts_with(&self.path);
        let own = match absolute(&self.here, path).strip_prefix(&self.original) {
            _ if is_located => path.to_owned(),
            Ok(below) => self.path.components().chain(below.components()).collect(),
            Err(_) => return shared(path),
        };
        if own.exists() {
            return Located { own: Some(own), ..Located::default() };
        }
        let may_share = !is_located && matches!(need, Need::Surroundings | Need::Schemas);
        if may_share { shared(path) } else { Located::default() }
    }
}

fn shared(path: &Path) -> Located {
    Located { shared: Vec::from_iter(path.exists().then(|| path.to_owned())), ..Located::default() }
}

/// What `copy` is a copy of: the outermost of the repository, the project and the working directory for which it
/// has what is to be rendered.
fn original(copy: &Path, paths: &[PathBuf], here: &Path) -> PathBuf {
    let marked = |marker| here.ancestors().find(|above| above.join(marker).exists());
    let (repository, project) = (marked(".git"), marked(Project::FILE));
    let subjects = match project {
        Some(project) if paths.is_empty() => vec![project.join(Project::FILE)],
        _ => Vec::from_iter(paths.iter().map(|path| absolute(here, path))),
    };
    let has_subject = |original: &&Path| {
        subjects.iter().any(|path| path.strip_prefix(original).is_ok_and(|below| copy.join(below).exists()))
    };
    let only_folder = match &subjects[..] {
        [path] if path.is_dir() => Some(path.as_path()),
        [path] if path.ends_with(Project::FILE) => path.parent(),
        _ => None,
    };
    let checkout = repository.filter(|_| copy.join(".git").exists());
    let found = [repository, project, Some(here)].into_iter().flatten().find(has_subject);
    found.or(checkout).or(only_folder).unwrap_or(here).to_owned()
}

/// Links below the working directory stay, since the copy has its own.
fn absolute(here: &Path, path: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for part in here.join(path).components() {
        if part == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(part);
        }
        if !absolute.starts_with(here) && absolute.is_symlink() {
            absolute = absolute.canonicalize().unwrap_or(absolute);
        }
    }
    absolute
}
