//! Shows how a snapshot changes.

use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};
use tenon_fleet::testing::{Change, ChangeKind};

use crate::report::inert;

pub const BAD: Style = AnsiColor::Red.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BOLD: Style = Style::new().bold();
const PLACE: Style = AnsiColor::Cyan.on_default();

const CONTEXT_LINES: usize = 2;

/// After so long the diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// How many tests of a group are named.
const MAX_NAMED: usize = 5;

/// Tests whose changes are alike, each with its name.
pub type Group<'a> = [(&'a str, &'a Change)];

/// What a group is, and which tests are in it.
pub fn heading(group: &Group<'_>) -> String {
    let (name, first) = (inert(group[0].0), group[0].1);
    let (path, count) = (inert(&first.path().display().to_string()), group.len());
    let state = match first.kind() {
        ChangeKind::Changed => "changed",
        ChangeKind::Missing => "missing",
        ChangeKind::Orphaned => "orphaned",
    };
    if count == 1 {
        return format!("{BOLD}{state}: {name}{BOLD:#} ({path})\n");
    }
    let names = names(group.iter().map(|(name, _)| *name));
    match first.kind() {
        ChangeKind::Orphaned => format!("{BOLD}{count} snapshots are {state}:{BOLD:#} {names}\n"),
        _ => format!("{BOLD}{state} alike in {count} tests:{BOLD:#} {names}\nas in {path}\n"),
    }
}

pub fn names<'a>(all: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = all.len().saturating_sub(MAX_NAMED);
    let named = Vec::from_iter(all.take(MAX_NAMED).map(inert)).join(", ");
    if more > 0 { format!("{named} and {more} more") } else { named }
}

/// The lines of a unified diff, in which each hunk is headed by the keys that lead to it.
pub fn lines(change: &Change) -> Vec<String> {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(change.before(), change.after());
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        let changes: Vec<_> = hunk.iter().flat_map(|operation| diff.iter_changes(operation)).collect();
        let first = changes.iter().find(|change| change.tag() != ChangeTag::Equal);
        let keys = match first.map(|first| (first.old_index(), first.new_index())) {
            Some((Some(index), _)) => keys_above(diff.old_slices(), index),
            Some((_, Some(index))) => keys_above(diff.new_slices(), index),
            _ => String::new(),
        };
        lines.extend((!keys.is_empty() || !lines.is_empty()).then(|| format!("{PLACE}@@ {keys}{PLACE:#}")));
        lines.extend(changes.iter().map(|change| {
            let text = inert(change.value().trim_end());
            match change.tag() {
                ChangeTag::Equal => format!("  {text}"),
                ChangeTag::Delete => format!("{BAD}- {text}{BAD:#}"),
                ChangeTag::Insert => format!("{GOOD}+ {text}{GOOD:#}"),
            }
        }));
    }
    lines
}

/// The keys of the maps that a line is in, going by indentation.
fn keys_above(lines: &[&str], index: usize) -> String {
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let (mut keys, mut inner) = (Vec::new(), depth(lines[index]));
    for line in lines[..index].iter().rev().filter(|line| !line.trim().is_empty()) {
        if depth(line) < inner {
            inner = depth(line);
            keys.push(line[inner..].split(": ").next().unwrap_or_default().trim_end().trim_end_matches(':'));
        }
    }
    keys.reverse();
    inert(&keys.join("."))
}
