//! LCOV's trace file. A line counts if a condition is on it.

use std::collections::BTreeMap;

use super::files::{Branches, Files, Share};
use crate::report::printable;

pub fn text(files: &Files) -> String {
    files.0.iter().map(|(name, branches)| record(name, branches)).collect()
}

fn record(name: &str, branches: &Branches) -> String {
    let mut records = vec!["TN:".to_owned(), format!("SF:{}", printable(name).replace('\n', " "))];
    // For each line, how often it was reached and how many branches it has.
    let mut lines = BTreeMap::<usize, (u64, usize)>::new();
    for (&((line, ..), _), branch) in branches {
        let (reached, number) = lines.entry(line).or_default();
        let taken = if branch.reached == 0 { "-".to_owned() } else { branch.taken.to_string() };
        records.push(format!("BRDA:{line},0,{number},{taken}"));
        (*reached, *number) = (branch.reached.max(*reached), *number + 1);
    }
    let Share { taken, all } = branches.values().collect();
    records.extend([format!("BRF:{all}"), format!("BRH:{taken}")]);
    records.extend(lines.iter().map(|(line, (reached, _))| format!("DA:{line},{reached}")));
    let hit = lines.values().filter(|(reached, _)| *reached > 0).count();
    records.push(format!("LF:{}\nLH:{hit}\nend_of_record\n", lines.len()));
    records.join("\n")
}
