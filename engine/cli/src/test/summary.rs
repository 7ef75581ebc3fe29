//! Prints what differs from the snapshots, and the totals.

use std::io::{self, Write};

use tenon_fleet::testing::{Change, ChangeKind, Mode, group};

use super::diff::{self, BAD, BOLD, GOOD};
use super::suites::Run;
use crate::report::inert;

/// How many different changes are shown, and how many lines of each. `tenon review` shows all.
const MAX_GROUPS: usize = 20;
const MAX_LINES: usize = 60;

/// How many tests came to what.
#[derive(Default)]
pub struct Tally {
    passed: usize,
    pub failed: usize,
    changed: usize,
    missing: usize,
    orphaned: usize,
    left_out: usize,
    /// Errors that are no one test's.
    errors: usize,
}

impl Tally {
    pub fn of(runs: &[Run]) -> Self {
        let mut tally = Self::default();
        for run in runs {
            tally.left_out += run.left_out;
            tally.errors += run.errors.len();
            for result in &run.results {
                *match result.change.as_ref().map(Change::kind) {
                    Some(ChangeKind::Changed) => &mut tally.changed,
                    Some(ChangeKind::Missing) => &mut tally.missing,
                    Some(ChangeKind::Orphaned) => &mut tally.orphaned,
                    None if result.errors.is_empty() => &mut tally.passed,
                    None => &mut tally.failed,
                } += 1;
            }
        }
        tally
    }

    pub fn changes(&self) -> usize {
        self.changed + self.missing + self.orphaned
    }

    fn line(&self, mode: Mode) -> String {
        let is_update = mode == Mode::Update;
        let [changed, missing, orphaned] =
            if is_update { ["updated", "written", "removed"] } else { ["changed", "missing", "orphaned"] };
        let counts = [
            (self.failed, "failed"),
            (self.changed, changed),
            (self.missing, missing),
            (self.orphaned, orphaned),
            (self.left_out, "not selected"),
            (self.errors, if self.errors == 1 { "other error" } else { "other errors" }),
        ];
        let counts =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        let is_fine = self.failed + self.errors == 0 && (is_update || self.changes() == 0);
        let (style, verdict) = if is_fine { (GOOD, "ok") } else { (BAD, "FAILED") };
        format!("{style}{verdict}{style:#}: {} passed{}", self.passed, String::from_iter(counts))
    }
}

/// Every change, with the name of its test.
pub fn changes(runs: &[Run]) -> impl Iterator<Item = (&str, &Change)> {
    let results = runs.iter().flat_map(|run| &run.results);
    results.filter_map(|result| Some((result.name.as_str(), result.change.as_ref()?)))
}

pub fn print(runs: &[Run], tally: &Tally, mode: Mode) -> io::Result<()> {
    let out = &mut anstream::stdout().lock();
    if mode == Mode::Compare {
        print_changed(out, runs)?;
        print_names(out, runs, ChangeKind::Missing, "no snapshot yet")?;
    }
    let orphans = if mode == Mode::Compare { "a snapshot, but no test" } else { "removed the snapshot of" };
    print_names(out, runs, ChangeKind::Orphaned, orphans)?;
    let failed = runs.iter().flat_map(|run| &run.results).filter(|result| !result.errors.is_empty());
    let failed: Vec<_> = failed.map(|result| result.name.as_str()).collect();
    if !failed.is_empty() {
        writeln!(out, "{BOLD}failed:{BOLD:#} {}", diff::names(failed.into_iter()))?;
    }
    if runs.len() > 1 {
        for run in runs {
            writeln!(out, "{}: {}", inert(&run.project), Tally::of(std::slice::from_ref(run)).line(mode))?;
        }
    }
    writeln!(out, "{}", tally.line(mode))?;
    if mode == Mode::Compare && tally.changes() > 0 {
        writeln!(
            out,
            "Run `tenon review` to go through the changes, or `tenon test --update` to accept them all."
        )?;
    }
    out.flush()
}

fn print_changed(out: &mut impl Write, runs: &[Run]) -> io::Result<()> {
    let groups = group(changes(runs).filter(|(_, change)| change.kind() == ChangeKind::Changed));
    for group in groups.iter().take(MAX_GROUPS) {
        let lines = diff::lines(group[0].1);
        write!(out, "{}", diff::heading(group))?;
        lines.iter().take(MAX_LINES).try_for_each(|line| writeln!(out, "{line}"))?;
        if let Some(more @ 1..) = lines.len().checked_sub(MAX_LINES) {
            writeln!(out, "… lines not shown: {more}")?;
        }
        writeln!(out)?;
    }
    let rest: Vec<_> = groups.iter().skip(MAX_GROUPS).flatten().map(|(name, _)| *name).collect();
    if !rest.is_empty() {
        writeln!(out, "{BOLD}changed in other ways:{BOLD:#} {}", diff::names(rest.into_iter()))?;
    }
    Ok(())
}

fn print_names(out: &mut impl Write, runs: &[Run], kind: ChangeKind, title: &str) -> io::Result<()> {
    let names: Vec<_> =
        changes(runs).filter(|(_, change)| change.kind() == kind).map(|(name, _)| name).collect();
    if names.is_empty() {
        Ok(())
    } else {
        writeln!(out, "{BOLD}{title}:{BOLD:#} {}", diff::names(names.into_iter()))
    }
}
