//! A base that is a commit. What is asked for, and no more, is written to a private folder.
//!
//! Paths here start at the top of the repository unless they are said to be absolute.

mod moves;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use tenon_value::Diagnostic;

use super::git::{CODE, Commit, Repository, Standing, path_of};
use super::objects::{BATCH, Entry, Kind, Objects};
use super::private::PrivateFolder;
use super::{Located, Need, twins, working_directory};
use crate::files::is_manifest;
use crate::output_dir::is_output;

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

pub struct Revision {
    repository: Repository,
    commit: String,
    short_id: String,
    here: PathBuf,
    copy: PrivateFolder,
    /// Those of the repository and of its submodules, by their folders.
    objects: BTreeMap<PathBuf, Objects>,
    listings: HashMap<PathBuf, Arc<BTreeMap<PathBuf, Entry>>>,
    filled: HashSet<(PathBuf, Need)>,
    /// For the folder of each project that has moved, the one that it had in the base.
    moves: BTreeMap<PathBuf, PathBuf>,
}

impl Revision {
    pub fn open(repository: Repository, commit: &Commit) -> Result<Self, Diagnostic> {
        Ok(Self {
            objects: BTreeMap::from([(PathBuf::new(), Objects::open(&repository.root)?)]),
            repository,
            commit: commit.id.clone(),
            short_id: commit.short_id.clone(),
            here: working_directory()?,
            copy: PrivateFolder::new()?,
            listings: HashMap::new(),
            filled: HashSet::new(),
            moves: BTreeMap::new(),
        })
    }

    pub fn reword(&self, text: &str) -> String {
        let (copy, name) = (self.copy.path().display().to_string(), format!("{}:", self.short_id));
        text.replace(&format!("{copy}/./"), &name).replace(&format!("{copy}/"), &name).replace(&copy, &name)
    }

    pub fn locate(&mut self, written: &Path, need: Need) -> Result<Located, Diagnostic> {
        let in_copy = written.strip_prefix(self.copy.path()).ok();
        let absolute =
            in_copy.map_or_else(|| self.here.join(written), |path| self.repository.root.join(path));
        let real = self.resolve(&absolute, &mut 0)?;
        let Some(path) = self.inside(&real) else {
            let is_direct = written.canonicalize().is_ok_and(|direct| direct == real);
            let outside = real.exists().then(|| if is_direct { written.to_owned() } else { real });
            return Ok(Located { shared: Vec::from_iter(outside), ..Located::default() });
        };
        let mut located = match self.entry(&path)? {
            Some(entry) => self.fetch(&path, &entry, need)?,
            None => match self.across_move(&path, need, in_copy.is_none())? {
                Some(located) => return Ok(located),
                None => self.lend(&path, need)?,
            },
        };
        // The way there stays as it is written if it can, since a Composition's files are relative to that.
        let as_written = self.inside(&absolute).map(|path| self.copy.path().join(path));
        let leads_there = |way: &PathBuf| way.canonicalize().ok() == located.own;
        if let Some(way) = as_written.filter(|way| located.own.is_some() && leads_there(way)) {
            located.own = Some(way);
        }
        if located.own.is_none() && !located.shared.is_empty() && in_copy.is_none() {
            located.shared = vec![written.to_owned()];
        }
        Ok(located)
    }

    fn inside(&self, absolute: &Path) -> Option<PathBuf> {
        absolute.strip_prefix(&self.repository.root).ok().map(Path::to_owned)
    }

    /// Where an absolute path led in the base. The folders and links on the way are made in the copy.
    fn resolve(&mut self, absolute: &Path, links: &mut usize) -> Result<PathBuf, Diagnostic> {
        let mut real = PathBuf::new();
        for part in absolute.components() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(part);
            let Some(path) = self.inside(&real) else {
                real = real.canonicalize().unwrap_or(real);
                continue;
            };
            match self.entry(&path)? {
                Some(Entry { kind: Kind::Link, id }) => real = self.follow(&path, &id, links)?,
                Some(Entry { kind: Kind::Folder | Kind::Submodule, .. }) => self.copy.add_folder(&path)?,
                _ => {}
            }
        }
        Ok(real)
    }

    fn follow(&mut self, link: &Path, id: &str, links: &mut usize) -> Result<PathBuf, Diagnostic> {
        *links += 1;
        if *links > MAX_LINKS {
            let message =
                format!("cannot read `{}:{}`: its links form a loop", self.short_id, link.display());
            return Err(Diagnostic::error("unreadable", message));
        }
        let folder = link.parent().unwrap_or(link);
        let target = self.objects_of(folder).and_then(|objects| objects.read(id));
        let target = path_of(&target.ok_or_else(|| self.missing(link))?);
        let real = self.resolve(&self.repository.root.join(folder).join(target), links)?;
        // Never into the work tree, even if it was written as an absolute path.
        let target = self.inside(&real).map_or_else(|| real.clone(), |path| self.copy.path().join(path));
        self.copy.add_link(link, &target)?;
        Ok(real)
    }

    fn entry(&mut self, path: &Path) -> Result<Option<Entry>, Diagnostic> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Ok(Some(Entry { kind: Kind::Folder, id: self.commit.clone() }));
        };
        Ok(match self.entry(folder)? {
            Some(above) if matches!(above.kind, Kind::Folder | Kind::Submodule) => {
                self.list(folder, &above)?.get(Path::new(name)).cloned()
            }
            _ => None,
        })
    }

    fn list(&mut self, folder: &Path, entry: &Entry) -> Result<Arc<BTreeMap<PathBuf, Entry>>, Diagnostic> {
        if let Some(known) = self.listings.get(folder) {
            return Ok(Arc::clone(known));
        }
        if entry.kind == Kind::Submodule {
            let checkout = self.repository.root.join(folder);
            if !checkout.join(".git").exists() {
                return Err(self.missing_submodule(folder));
            }
            self.objects.insert(folder.to_owned(), Objects::open(&checkout)?);
        }
        let listing = self.objects_of(folder).and_then(|objects| objects.list(&entry.id));
        let listing = Arc::new(listing.ok_or_else(|| self.missing(folder))?);
        self.listings.insert(folder.to_owned(), Arc::clone(&listing));
        Ok(listing)
    }

    fn owner_of<'p>(&self, path: &'p Path) -> &'p Path {
        path.ancestors().find(|above| self.objects.contains_key(*above)).unwrap_or(path)
    }

    fn objects_of(&mut self, path: &Path) -> Option<&mut Objects> {
        self.objects.get_mut(self.owner_of(path))
    }

    fn fetch(&mut self, path: &Path, entry: &Entry, need: Need) -> Result<Located, Diagnostic> {
        let mut located = Located { own: Some(self.copy.path().join(path)), ..Located::default() };
        let mut files = Vec::new();
        self.gather(path, entry, need, &mut files)?;
        if need == Need::Schemas {
            let unchanged = twins::unchanged_crds(&self.repository.root, path, &files);
            unchanged
                .iter()
                .try_for_each(|file| self.copy.add_link(file, &self.repository.root.join(file)))?;
        }
        files.retain(|(file, _)| !self.copy.has(file));
        self.write(&files)?;
        if entry.kind != Kind::File && need != Need::Itself {
            self.lend_ignored(path, need, &mut located)?;
        }
        Ok(located)
    }

    /// Makes the folders and links at and below a path, and lists the files with their blobs.
    fn gather(
        &mut self,
        path: &Path,
        entry: &Entry,
        need: Need,
        files: &mut Vec<(PathBuf, String)>,
    ) -> Result<(), Diagnostic> {
        if entry.kind == Kind::File {
            files.push((path.to_owned(), entry.id.clone()));
        } else if entry.kind == Kind::Link {
            let real = self.follow(path, &entry.id, &mut 0)?;
            let Some(target) = self.inside(&real) else { return Ok(()) };
            match self.entry(&target)? {
                Some(entry) => self.gather(&target, &entry, need, files)?,
                None => self.lend(&target, Need::Itself).map(drop)?,
            }
        } else if need != Need::Itself && self.filled.insert((path.to_owned(), need)) {
            self.copy.add_folder(path)?;
            for (name, entry) in
                self.list(path, entry)?.iter().filter(|(name, entry)| is_read(name, entry.kind, need))
            {
                let path = path.join(name);
                // One that is not checked out is an empty folder on the new side too.
                let checkout = self.repository.root.join(&path);
                let is_empty = || checkout.read_dir().is_ok_and(|mut entries| entries.next().is_none());
                if entry.kind != Kind::Submodule || !is_empty() {
                    self.gather(&path, entry, need, files)?;
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, files: &[(PathBuf, String)]) -> Result<(), Diagnostic> {
        let runs =
            Vec::from_iter(files.chunk_by(|(one, _), (other, _)| self.owner_of(one) == self.owner_of(other)));
        for batch in runs.into_iter().flat_map(|run| run.chunks(BATCH)) {
            let Some(objects) = self.objects_of(&batch[0].0) else { continue };
            objects.request(batch.iter().map(|(_, id)| id.as_str()));
            // All answers are taken before any error, or the next request would get one of these.
            let blobs = Vec::from_iter(batch.iter().map(|_| objects.receive()));
            for ((file, _), blob) in batch.iter().zip(blobs) {
                let blob = blob.ok_or_else(|| self.missing(file))?;
                self.copy
                    .add_file(file, &twins::without_pointer(blob, &self.repository, file, &self.short_id)?)?;
            }
        }
        Ok(())
    }

    /// For a path that the base lacks, the work tree's if Git was never meant to have it.
    fn lend(&mut self, path: &Path, need: Need) -> Result<Located, Diagnostic> {
        let (twin, mut located) = (self.repository.root.join(path), Located::default());
        let is_lent = twin.exists()
            && !path.iter().any(|name| name == ".git")
            && match self.repository.standing(path)? {
                Standing::Ignored => true,
                Standing::Untracked => matches!(need, Need::Surroundings | Need::Schemas),
                Standing::Tracked => false,
            };
        if is_lent && need == Need::Itself && twin.is_file() {
            self.copy_twin(path)?;
            located.own = Some(self.copy.path().join(path));
            located.mixed_in.push(PathBuf::new());
        } else if is_lent {
            if need == Need::Itself {
                self.copy.add_link(path, &twin)?;
            }
            located.shared.push(twin);
        }
        Ok(located)
    }

    /// The ignored files below a folder belong to both sides.
    fn lend_ignored(&mut self, folder: &Path, need: Need, located: &mut Located) -> Result<(), Diagnostic> {
        for file in self.repository.ignored_in(folder)? {
            let below = file.strip_prefix(folder).unwrap_or(&file);
            let is_hidden = below.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
            let twin = self.repository.root.join(&file);
            let kind = if twin.is_dir() { Kind::Folder } else { Kind::File };
            if is_hidden || !is_read(below, kind, need) || is_output(&twin) || self.entry(&file)?.is_some() {
                continue;
            }
            match need {
                // Credentials are not copied, and as links they would be taken for the project's manifests.
                Need::Surroundings => located.shared.push(twin),
                _ => self.copy.add_link(&file.components().collect::<PathBuf>(), &twin)?,
            }
            located.mixed_in.push(below.to_owned());
        }
        Ok(())
    }

    /// A file that a Composition names must be inside the copy, and must not be a way out of the repository.
    fn copy_twin(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let twin = self.repository.root.join(path);
        let real = twin.canonicalize().ok().and_then(|real| self.inside(&real));
        match real.filter(|real| !real.starts_with(".git")).and_then(|_| twins::read(&twin)) {
            Some(content) => self.copy.add_file(path, &content),
            None => self.copy.add_link(path, &twin),
        }
    }

    fn missing(&self, path: &Path) -> Diagnostic {
        let owner = self.owner_of(path);
        if !owner.as_os_str().is_empty() {
            return self.missing_submodule(owner);
        }
        let error =
            Diagnostic::error(CODE, format!("this clone lacks `{}:{}`", self.short_id, path.display()));
        if !self.repository.is_partial() {
            return error.help("the repository may be damaged: run `git fsck`, or clone it again");
        }
        error.note("it is a partial clone, and tenon does not use the network").help(
            "run `git fetch --refetch --no-filter`; in GitHub Actions, give actions/checkout no `filter` or `sparse-checkout`",
        )
    }

    fn missing_submodule(&self, folder: &Path) -> Diagnostic {
        let folder = folder.display();
        Diagnostic::error(CODE, format!("the base has a commit of the submodule `{folder}` that is not here")).help(
            format!("run `git submodule update --init`, and `git fetch` in `{folder}`; or check the base out and use `--base-dir`"),
        )
    }
}

/// Whether a walk for some need would open an entry. A record says which files are the output of a render.
fn is_read(name: &Path, kind: Kind, need: Need) -> bool {
    let is_record = kind == Kind::File && name.extension().is_some_and(|ending| ending == "tenon");
    let is_wanted = kind != Kind::File || need == Need::Templates || is_manifest(name);
    is_record || (is_wanted && !name.as_os_str().as_encoded_bytes().starts_with(b"."))
}
