//! Finds what a dynamically linked program loads. Unlike `ldd`, it runs nothing and ignores the environment.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use crate::Error;
use crate::binary::Binary;

/// The program's interpreter, its libraries and theirs, each with an absolute path. None if it is static.
pub fn needed_by(program: &Binary) -> Result<Vec<Binary>, Error> {
    let mut found = Vec::new();
    if let Some(interpreter) = &program.interpreter {
        found.push(find(interpreter, program, &[PathBuf::from("/")])?);
    }
    // The C library names the interpreter, which is loaded by then, as one of its libraries.
    let mut seen: BTreeSet<String> = found
        .iter()
        .filter_map(|loader| loader.path.file_name().and_then(OsStr::to_str))
        .map(str::to_owned)
        .collect();
    let mut waiting = VecDeque::from(libraries_of(program, program, &mut seen)?);
    while let Some(library) = waiting.pop_front() {
        waiting.extend(libraries_of(&library, program, &mut seen)?);
        found.push(library);
    }
    Ok(found)
}

fn libraries_of(
    binary: &Binary,
    program: &Binary,
    seen: &mut BTreeSet<String>,
) -> Result<Vec<Binary>, Error> {
    let folders: Vec<_> =
        run_paths(binary).chain(run_paths(program)).chain(system_folders(program)).collect();
    let new = binary.libraries.iter().filter(|&name| seen.insert(name.clone()));
    new.map(|name| find(name, binary, &folders)).collect()
}

fn run_paths(binary: &Binary) -> impl Iterator<Item = PathBuf> {
    let real = binary.path.canonicalize().unwrap_or_default();
    let origin = real.parent().unwrap_or(&real).to_string_lossy().into_owned();
    let folders = binary.run_paths.iter();
    folders
        .map(move |folder| PathBuf::from(folder.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin)))
        .filter(|folder| folder.is_absolute())
}

fn system_folders(program: &Binary) -> impl Iterator<Item = PathBuf> {
    let triplet = program.architecture.triplet;
    let multiarch = [format!("/lib/{triplet}"), format!("/usr/lib/{triplet}")];
    let plain = ["/lib64", "/usr/lib64", "/lib", "/usr/lib", "/usr/local/lib"];
    multiarch.into_iter().map(PathBuf::from).chain(plain.map(PathBuf::from))
}

/// Like the loader, passes over a file of the right name that is for another architecture.
fn find(name: &str, user: &Binary, folders: &[PathBuf]) -> Result<Binary, Error> {
    let mut foreign = None;
    for path in folders.iter().map(|folder| normalized(&folder.join(name))).filter(|path| path.is_file()) {
        match Binary::read(&path) {
            Ok(library) if library.architecture == user.architecture => return Ok(library),
            Ok(_) | Err(Error::UnsupportedArchitecture { .. }) => foreign = foreign.or(Some(path)),
            Err(error) => return Err(error),
        }
    }
    let binary = user.path.clone();
    Err(match foreign {
        Some(library) => Error::ForeignLibrary { binary, architecture: user.architecture.name, library },
        None => Error::MissingLibrary { binary, library: name.to_owned() },
    })
}

/// Without `..`, which a layer's paths may not hold. Links stay, since the loader looks for their names.
fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
