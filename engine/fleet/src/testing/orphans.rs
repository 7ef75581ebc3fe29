//! Finds the snapshots that no test has any more.

use std::collections::HashSet;
use std::path::Path;

use tenon_value::Diagnostic;
use walkdir::WalkDir;

use super::case::Case;
use super::layout::ENDING;
use super::snapshot::{self, CODE, Snapshot, Stored};
use super::{Change, Layout, Mode, TestResult};
use crate::census::Census;
use crate::files::{display_name, unwalkable};

/// What speaks against a claim being gone, though it is no test.
pub struct Doubts {
    /// Those of loading the fleet.
    warnings: Vec<Diagnostic>,
    /// The files that may hold a claim with a mistake in it, as snapshots name them.
    sources: HashSet<String>,
}

impl Doubts {
    pub fn new(layout: &Layout, census: &Census, warnings: &[Diagnostic]) -> Self {
        let doubtful = census.files.iter().filter(|(_, file)| file.is_doubtful);
        let sources = doubtful.map(|(name, _)| layout.source(Path::new(name))).collect();
        Self { warnings: warnings.to_vec(), sources }
    }

    fn about(&self, Snapshot { source, description, .. }: &Snapshot) -> Option<Diagnostic> {
        let unrendered = format!("{description} is not rendered");
        let has_lost_xrd =
            |each: &Diagnostic| each.code == "unknown-kind" && each.message.starts_with(&unrendered);
        let help = if self.warnings.iter().any(has_lost_xrd) {
            "restore its XRD, or remove the claim".to_owned()
        } else if self.sources.contains(source) {
            format!(
                "correct the kind or name in `{source}`; if the claim is gone, remove the snapshot by hand"
            )
        } else {
            return None;
        };
        Some(Diagnostic::error(CODE, format!("{unrendered}, but it has a snapshot")).help(help))
    }
}

/// A result for each orphan.
pub fn judge(layout: &Layout, cases: &[Case], doubts: &Doubts, mode: Mode) -> Vec<TestResult> {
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
        Ok(entry) => is_candidate(&entry).then(|| judge_one(layout, entry.path(), doubts, mode))?,
        Err(error) => Some(failed(root, unwalkable(root, error))),
    });
    results.collect()
}

fn judge_one(layout: &Layout, path: &Path, doubts: &Doubts, mode: Mode) -> Option<TestResult> {
    let snapshot = match snapshot::read(path) {
        Ok(Stored::Snapshot(snapshot)) if layout.answers_for(&snapshot.source) => snapshot,
        Ok(_) => return None,
        Err(error) => return Some(failed(path, error)),
    };
    if let Some(error) = doubts.about(&snapshot) {
        return Some(failed(path, error));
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
