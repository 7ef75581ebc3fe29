//! Coverage for people: the branches that are not taken, and then a row for each file.

use std::io::{self, Write};

use tenon_pipeline::steps::{Arm, CoveredBranch};

use super::files::{Files, Share};
use crate::report::inert;

/// How much of a condition is quoted.
const MAX_QUOTED: usize = 60;

pub fn print(files: &Files) -> io::Result<()> {
    let out = &mut anstream::stdout().lock();
    let total = files.total();
    if total.all == 0 {
        return writeln!(out, "\nNo Composition has a template to cover.");
    }
    if total.taken < total.all {
        writeln!(out, "\nBranches that no test takes:")?;
    }
    for (name, branches) in &files.0 {
        for (((line, column, _), _), branch) in branches.iter().filter(|(_, branch)| branch.taken == 0) {
            writeln!(out, "  {}", inert(&format!("{name}:{line}:{column}: {}", describe(branch))))?;
        }
    }
    let rows = files.0.iter().map(|(name, branches)| (inert(name), branches.values().collect::<Share>()));
    let rows: Vec<_> = rows.chain([("Total".to_owned(), total)]).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
    writeln!(out, "\n{:width$}  Branches  Taken  Coverage", "File")?;
    rows.iter().try_for_each(|(name, share)| {
        writeln!(out, "{name:width$}  {:8}  {:5}  {share:>8}", share.all, share.taken)
    })
}

fn describe(branch: &CoveredBranch) -> String {
    let at = &branch.location;
    let mut written = Vec::from_iter(at.source().text()[at.span()].split_whitespace()).join(" ");
    if let Some((end, _)) = written.char_indices().nth(MAX_QUOTED) {
        written.replace_range(end.., "…");
    }
    let subject = if at.is_secret() { "this".to_owned() } else { format!("`{written}`") };
    match branch.arm {
        None => format!("the step {subject} never runs"),
        Some(Arm::Then) => format!("{subject} is never true"),
        Some(Arm::Else) => format!("{subject} is never false"),
        Some(Arm::Body) => format!("{subject} never has items"),
        Some(Arm::Empty) => format!("{subject} is never empty"),
    }
}
