//! The review that the README shows is the one that its change gets.

use std::path::Path;
use std::process::Command;

use crate::support::{run, tenon};

const README: &str = include_str!("../../README.md");

fn block_after(start: &str) -> &'static str {
    README.split_once(start).and_then(|(_, rest)| rest.split_once("```")).expect("the README has the block").0
}

#[test]
fn its_change_to_the_example_gets_its_review() {
    let (folder, example) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/workspace"));
    let succeeds = |command: &mut Command| {
        assert_eq!(run(command.current_dir(folder.path())).status, Some(0), "{command:?}")
    };
    for side in ["main", "changed"] {
        succeeds(Command::new("cp").arg("-R").arg(&example).arg(side));
    }
    std::fs::write(folder.path().join("change.diff"), block_after("```diff\n")).unwrap();
    succeeds(Command::new("git").args(["apply", "--unidiff-zero", "--directory=changed", "change.diff"]));

    let review = run(tenon(&folder.path().join("changed")).args(["diff", "--base-dir=../main"])).stdout;
    let (entries, _notes) = review.split_once("\nNote").unwrap();
    assert_eq!(entries, block_after("$ tenon diff --base origin/main\n"));
}
