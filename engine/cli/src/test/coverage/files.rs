//! The branches of all runs, by where they are written. Compositions that share a file share its branches.

use std::collections::BTreeMap;
use std::fmt;

use tenon_pipeline::steps::{Arm, CoveredBranch};

use crate::test::suites::Run;

/// The line, the column and the length of a condition, and whether this is its second way.
type Position = ((usize, usize, usize), bool);

pub type Branches = BTreeMap<Position, CoveredBranch>;

pub struct Files(pub BTreeMap<String, Branches>);

impl Files {
    pub fn of(runs: &[Run]) -> Self {
        let (mut files, mut names) = (BTreeMap::<String, Branches>::new(), BTreeMap::new());
        for branch in runs.iter().flat_map(|run| &run.branches) {
            let (at, is_second) = (&branch.location, matches!(branch.arm, Some(Arm::Else | Arm::Empty)));
            let name = names.entry(at.source().name()).or_insert_with_key(|name| one_name(name));
            let (line, column) = at.line_and_column();
            (files.entry(name.clone()).or_default().entry(((line, column, at.span().len()), is_second)))
                .and_modify(|known| {
                    known.taken += branch.taken;
                    known.reached += branch.reached;
                })
                .or_insert_with(|| branch.clone());
        }
        Self(files)
    }

    pub fn total(&self) -> Share {
        self.0.values().flat_map(BTreeMap::values).collect()
    }
}

/// A file's path from the working directory, however a Composition got to it.
fn one_name(name: &str) -> String {
    let (Ok(path), Ok(here)) = (std::fs::canonicalize(name), std::fs::canonicalize(".")) else {
        return name.to_owned();
    };
    let shared = path.components().zip(here.components()).take_while(|(a, b)| a == b).count();
    let up = here.components().skip(shared).map(|_| std::path::Component::ParentDir);
    std::path::PathBuf::from_iter(up.chain(path.components().skip(shared))).display().to_string()
}

/// How many of some branches are taken.
pub struct Share {
    pub taken: usize,
    pub all: usize,
}

impl<'b> FromIterator<&'b CoveredBranch> for Share {
    fn from_iter<I: IntoIterator<Item = &'b CoveredBranch>>(branches: I) -> Self {
        branches.into_iter().fold(Self { taken: 0, all: 0 }, |share, branch| Self {
            taken: share.taken + usize::from(branch.taken > 0),
            all: share.all + 1,
        })
    }
}

impl Share {
    /// One division rounds as reading the threshold did, so that an exact tie is met.
    pub fn meets(&self, percent: f64) -> bool {
        self.all == 0 || (100 * self.taken) as f64 / self.all as f64 >= percent
    }
}

/// A percentage, rounded down.
impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = (1000 * self.taken).checked_div(self.all).unwrap_or(1000);
        f.pad(&format!("{}.{}%", tenths / 10, tenths % 10))
    }
}
