//! Tells test files from manifests, and finds projects.

use std::path::{Path, PathBuf};

use tenon_value::closest;

use crate::documents::File;
use crate::{LoadError, Project, files};

/// Whether a file holds tests. It goes by the keys at the start of its lines, since it may not be valid YAML.
pub fn is_test_file(path: &Path, text: &str) -> bool {
    let starts = text.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let keys: Vec<_> = starts.filter_map(|line| Some(line.split_once(':')?.0.trim_end())).collect();
    let is_named_so = path.file_stem().is_some_and(|stem| stem.as_encoded_bytes().ends_with(b".test"));
    // Other tools' files have `tests` too, but beside keys of their own. A misspelt key must not hide a file.
    let has_tests =
        keys == ["tests"] || (keys.contains(&"version") && closest("tests", keys.iter().copied()).is_some());
    (is_named_so || has_tests) && !keys.contains(&"kind") && !path.ends_with(Project::FILE)
}

/// Drops what only tests use: all in a folder of tests, unless one of the files' `paths` leads into that folder.
///
/// A folder with no test file in it is like any other, whatever its name.
pub fn leave_out_tests(files: &mut Vec<File>, paths: &[PathBuf], tests: &[PathBuf]) {
    let holds_tests = |file: &File| {
        file.manifests().next().is_none()
            && file.found.path.is_file()
            && files::read_text(&file.found.path).is_ok_and(|text| is_test_file(&file.found.path, &text))
    };
    for folder in tests.iter().filter_map(|folder| folder.canonicalize().ok()) {
        let is_inside = |file: &File| file.found.identity.starts_with(&folder);
        if !files.iter().any(|file| is_inside(file) && holds_tests(file)) {
            continue;
        }
        let paths = paths.iter().filter_map(|path| path.canonicalize().ok());
        let wanted: Vec<_> = paths.filter(|path| path.starts_with(&folder)).collect();
        let is_wanted = |file: &File| wanted.iter().any(|path| file.found.identity.starts_with(path));
        files.retain(|file| !is_inside(file) || (is_wanted(file) && !holds_tests(file)));
    }
}

/// The project that a file or folder is in, going by its path or else by the working directory.
pub fn project_around(path: &Path) -> Result<Option<Project>, LoadError> {
    let found = path.ancestors().find_map(|above| Project::at(above).transpose());
    found.map_or_else(Project::nearest, |project| project.map(Some))
}

/// The projects below a folder, but for those in other projects, in hidden folders and in build caches.
pub fn projects_below(folder: &Path) -> Result<Vec<Project>, LoadError> {
    let (mut entries, mut projects) = (files::visible_entries(folder), Vec::new());
    while let Some(entry) = entries.next() {
        // What cannot be read was not asked for.
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        let path = PathBuf::from(files::display_name(entry.path()));
        let is_foreign = path.join("CACHEDIR.TAG").exists() || path.ends_with("node_modules");
        if entry.depth() > 0 && (is_foreign || entry.path_is_symlink()) {
            entries.skip_current_dir();
        } else if let Some(project) = Project::at(&path)? {
            projects.push(project);
            entries.skip_current_dir();
        }
    }
    Ok(projects)
}
