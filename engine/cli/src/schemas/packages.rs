//! Pulls packages, and keeps `tenon.lock`. Nothing is pinned or vendored unless every package arrives.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tenon_fleet::{LoadError, Project};
use tenon_registry::{Cache, Error, Lock, PackageReference, Pin, Pulled, write_file};
use tenon_value::Diagnostic;

use super::{Output, lower, schemas};

/// Pulls packages and pins them.
pub fn add(references: &[PackageReference], output: &mut Output) -> Result<(), LoadError> {
    let path = lock_path()?;
    // A broken lock is reported before any download.
    read_if_there(&path)?;
    let cache = Cache::open().map_err(lower)?;
    let pulled = fetch_all(references.iter().map(|reference| cache.pull(reference)), output)?;

    // Another pull may have changed the file meanwhile. Not every file system can keep one out.
    let folder = File::open(path.with_file_name("."));
    let _exclusive = folder.and_then(|folder| folder.lock().map(|()| folder));
    let mut lock = read_if_there(&path)?.unwrap_or_default();
    for Pulled { pin, .. } in &pulled {
        if let Some(old) = lock.pin(pin.clone()).filter(|old| old != pin) {
            output.reporter.note(&format!("{} replaces {}", name(pin), name(&old)));
        }
    }
    lock.write(&path).map_err(lower)?;
    note_dependencies(&pulled, &lock.pins().collect::<Vec<_>>(), output);
    Ok(())
}

/// Pins what the lock's tags mean now.
pub fn update(output: &mut Output) -> Result<(), LoadError> {
    add(&existing_lock()?.pins().map(|pin| pin.reference.clone()).collect::<Vec<_>>(), output)
}

/// Fetches what the lock pins and the cache lacks.
pub fn restore(output: &mut Output) -> Result<(), LoadError> {
    let (lock, cache) = (existing_lock()?, Cache::open().map_err(lower)?);
    fetch_all(lock.pins().map(|pin| cache.restore(pin)), output).map(drop)
}

/// Writes the files of the given packages, or else of those that the lock pins, to a folder.
pub fn vendor(references: &[PackageReference], folder: &Path, output: &mut Output) -> Result<(), LoadError> {
    let scratch =
        tempfile::tempdir().map_err(|source| lower(Error::Write { path: std::env::temp_dir(), source }))?;
    let cache = Cache::at(scratch.path());
    let pulled = match references {
        [] => {
            let (lock, kept) = (existing_lock()?, Cache::open().ok());
            let holder = |pin| kept.as_ref().filter(|kept| kept.has(pin)).unwrap_or(&cache);
            fetch_all(lock.pins().map(|pin| holder(pin).restore(pin)), output)?
        }
        _ => fetch_all(references.iter().map(|reference| cache.pull(reference)), output)?,
    };
    for (name, file) in by_name(&pulled)? {
        write_file(&folder.join(name), &read(file)?).map_err(lower)?;
    }
    note_dependencies(&pulled, &pulled.iter().map(|package| &package.pin).collect::<Vec<_>>(), output);
    Ok(())
}

/// Packages may share a definition, as functions do their input's, but one folder cannot hold two that differ.
fn by_name(pulled: &[Pulled]) -> Result<impl Iterator<Item = (&Path, &Path)>, LoadError> {
    let mut files = BTreeMap::new();
    for Pulled { pin, files: own, .. } in pulled {
        for file in own {
            let name = Path::new(file.file_name().unwrap_or_default());
            if let Some((other_pin, other)) = files.insert(name, (pin, file.as_path()))
                && read(other)? != read(file)?
            {
                let (first, second, name) = (&other_pin.reference, &pin.reference, name.with_extension(""));
                let message = format!("{first} and {second} define {} differently", name.display());
                return Err(Diagnostic::error("invalid-package", message)
                    .help("give each its own folder")
                    .into());
            }
        }
    }
    Ok(files.into_iter().map(|(name, (_, file))| (name, file)))
}

fn fetch_all(
    fetches: impl Iterator<Item = Result<Pulled, Error>>,
    output: &mut Output,
) -> Result<Vec<Pulled>, LoadError> {
    let mut announce =
        |package: &Pulled| output.line(&format!("{}: {}", name(&package.pin), schemas(package.files.len())));
    fetches.map(|fetched| fetched.inspect(&mut announce).map_err(lower)).collect()
}

fn note_dependencies(pulled: &[Pulled], present: &[&Pin], output: &mut Output) {
    let mut needed_by = BTreeMap::new();
    for Pulled { pin, dependencies, .. } in pulled {
        for dependency in
            dependencies.iter().filter(|it| !present.iter().any(|pin| pin.reference.provides(it)))
        {
            needed_by.entry(dependency).or_insert(&pin.reference);
        }
    }
    for (dependency, dependent) in needed_by {
        output.reporter.note(&format!(
            "{dependent} depends on {dependency}, which was not pulled; pull a version of it to check its kinds too"
        ));
    }
}

fn name(Pin { reference, digest }: &Pin) -> String {
    if reference.digest().is_some() { reference.to_string() } else { format!("{reference}@{digest}") }
}

fn read(path: &Path) -> Result<Vec<u8>, LoadError> {
    fs::read(path).map_err(|source| lower(Error::Read { path: path.to_owned(), source }))
}

fn lock_path() -> Result<PathBuf, LoadError> {
    Ok(Project::nearest()?.map_or_else(|| Lock::FILE.into(), |project| project.folder().join(Lock::FILE)))
}

fn read_if_there(path: &Path) -> Result<Option<Lock>, LoadError> {
    let read = path.exists().then(|| Lock::read(path)).transpose();
    read.map_err(|error| if error.code == "unreadable" { LoadError::Unusable(error) } else { error.into() })
}

fn existing_lock() -> Result<Lock, LoadError> {
    let path = lock_path()?;
    read_if_there(&path)?.ok_or_else(|| {
        let error =
            Diagnostic::error("cannot-pull", format!("there is no `{}` to say what to pull", path.display()));
        LoadError::Unusable(error.help("name a package: `tenon schemas pull REGISTRY/REPOSITORY:TAG`"))
    })
}
