//! Finds the snapshots that no test has any more.

use std::collections::HashSet;
use std::path::Path;

use tenon_value::Diagnostic;
use walkdir::WalkDir;

use super::case::Case;
use super::layout::ENDING;
use super::snapshot::{self, CODE, Stored};
use super::{Change, Layout, Mode, TestResult};
use crate::files::{display_name, unwalkable};

/// A result for each orphan. `warnings` are those of loading the fleet.
pub fn judge(layout: &Layout, cases: &[Case], warnings: &[Diagnostic], mode: Mode) -> Vec<TestResult> {
    let root = &layout.snapshots;
    if !root.is_dir() {
        return Vec::new();
    }
    let owned: HashSet<_> = cases.iter().filter_map(|case| case.snapshot.as_deref()).collect();
    let is_candidate = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        entry.file_type().is_file()
            && path.extension().is_some_and(|end| end == ENDING)
            && !owned.contains(path)
    };
    let entries: Vec<_> = WalkDir::new(root).sort_by_file_name().into_iter().collect();
    let results = entries.into_iter().filter_map(|entry| match entry {
        Ok(entry) => is_candidate(&entry).then(|| judge_one(layout, entry.path(), warnings, mode))?,
        Err(error) => Some(failed(root, unwalkable(root, error))),
    });
    results.collect()
}

fn judge_one(layout: &Layout, path: &Path, warnings: &[Diagnostic], mode: Mode) -> Option<TestResult> {
    let snapshot = match snapshot::read(path) {
        Ok(Stored::Snapshot(snapshot)) if layout.answers_for(&snapshot.source) => snapshot,
        Ok(_) => return None,
        Err(error) => return Some(failed(path, error)),
    };
    // A claim that has lost its XRD is still there.
    let unrendered = format!("{} is not rendered", snapshot.description);
    if warnings.iter().any(|each| each.code == "unknown-kind" && each.message.starts_with(&unrendered)) {
        let error = Diagnostic::error(CODE, format!("{unrendered}, but it has a snapshot"));
        return Some(failed(path, error.help("restore its XRD, or remove the claim")));
    }
    let name = snapshot.description.clone();
    let change = Change::new(&layout.snapshots, path, (Some(snapshot), None), None);
    Some(match (mode == Mode::Update).then(|| change.accept()) {
        Some(Err(error)) => failed(path, error),
        _ => TestResult { name, file: display_name(path), change: Some(change), ..TestResult::default() },
    })
}

fn failed(path: &Path, error: Diagnostic) -> TestResult {
    TestResult {
        name: display_name(path),
        file: display_name(path),
        errors: vec![error],
        ..TestResult::default()
    }
}
