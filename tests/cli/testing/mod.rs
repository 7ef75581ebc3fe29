//! `tenon test` and `tenon review`.

mod files;
mod junit;
mod review;
mod secrets;
mod snapshots;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::output_dir::Project;
use crate::support::{EXAMPLE_COMPOSITION, run, tenon};

const ACME: &str = "snapshots/bucket.storage.example.org/acme";

/// The example as a project, with a claim for each name and no snapshots.
fn project(names: impl IntoIterator<Item = impl AsRef<str>>) -> Project {
    let project = Project::with(names);
    project.write("tenon.yaml", "version: 1\n");
    project
}

/// The same with its snapshots.
fn recorded(names: impl IntoIterator<Item = impl AsRef<str>>) -> Project {
    let project = project(names);
    says(&project, "test --update", 0, &[]);
    project
}

/// Runs a command, checks its status and that it says each text, and gives all that it says.
#[track_caller]
fn says(project: &Project, arguments: &str, status: i32, texts: &[&str]) -> String {
    let run = project.tenon(arguments);
    let said = run.stderr + &run.stdout;
    assert_eq!(run.status, Some(status), "{said}");
    texts.iter().for_each(|text| assert!(said.contains(text), "no {text:?} in:\n{said}"));
    said
}

/// Gives every bucket a tag that has its claim's name in it.
fn tag_all(project: &Project) {
    let tag = r#"(dict "path" (print "of/" $xr.spec.claimRef.name) "tenant""#;
    project.write("composition.yaml", &EXAMPLE_COMPOSITION.replace(r#"(dict "tenant""#, tag));
}

/// Every file below a folder, hidden or not.
fn files_in(folder: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name().display().to_string(), entry.path());
        if path.is_dir() {
            files.extend(files_in(&path).into_iter().map(|(below, text)| (format!("{name}/{below}"), text)));
        } else {
            files.extend(fs::read_to_string(path).ok().map(|text| (name, text)));
        }
    }
    files
}

fn snapshots(project: &Project) -> BTreeMap<String, String> {
    files_in(&project.path("snapshots"))
}

#[test]
fn the_examples_match_their_snapshots() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let run = run(tenon(root).arg("test"));
    assert_eq!(run.status, Some(0), "{}{}", run.stderr, run.stdout);
    for example in root.join("examples").read_dir().unwrap().flatten() {
        if example.path().join("tenon.yaml").exists() {
            let name = example.file_name().into_string().unwrap();
            assert!(run.stdout.contains(&format!("examples/{name}: ok")), "{}", run.stdout);
            assert!(!files_in(&root.join("snapshots").join(name)).is_empty());
        }
    }
}

#[test]
fn a_run_with_no_test_fails() {
    says(&project([""; 0]), "test --update", 1, &["error[no-tests]: no test was found"]);
    says(&recorded(["a"]), "test --filter nobody", 1, &["no test is selected, of 1"]);
    says(&Project::with(["a"]), "test", 2, &["there is no project here"]);
    says(&Project::with(["a"]), "test .", 2, &["--snapshots DIR"]);
}

#[test]
fn filters_paths_and_shards_select_tests() {
    let project = recorded(["alpha", "beta", "gamma"]);
    says(&project, "test -f ALPHA -f acme/b", 0, &["ok: 2 passed, 1 not selected"]);
    says(&project, "test claims/beta.yaml", 0, &["ok: 1 passed, 2 not selected"]);
    says(&project, "test claims/nothing.yaml", 2, &["cannot read `claims/nothing.yaml`"]);
    let passed = |shard| {
        let said = says(&project, &format!("test --shard {shard}/5"), 0, &[]);
        said.split(' ').nth(1).unwrap().parse::<usize>().unwrap()
    };
    assert_eq!((1..=5).map(passed).sum::<usize>(), 3);
}

#[test]
fn paths_need_no_project() {
    let paths = Project::with(["a", "b"]);
    paths.write("tests/one.test.yaml", "version: 1\ntests: [{name: own, claimFile: claim.yaml}]");
    paths.write("tests/claim.yaml", &crate::output_dir::claim("own"));
    says(&paths, "test . --snapshots snapshots --update", 0, &["3 written"]);
    // The snapshots of files that were not given are another run's.
    let some = "test xrd.yaml composition.yaml claims/a.yaml --snapshots snapshots";
    says(&paths, &format!("{some} --update"), 0, &["ok: 1 passed\n"]);
    says(&paths, &format!("{some} --tests tests"), 0, &["ok: 2 passed\n"]);
    fs::remove_file(paths.path("claims/b.yaml")).unwrap();
    says(&paths, "test . --snapshots snapshots", 1, &["2 passed, 1 orphaned"]);
}

#[test]
fn projects_cannot_share_their_snapshots() {
    let both = Project::with([""; 0]);
    both.write("a/tenon.yaml", "version: 1\nsnapshots: ../all");
    both.write("b/tenon.yaml", "version: 1\nsnapshots: ../all/b");
    says(&both, "test --update", 2, &["`a` and `b` share a folder of snapshots"]);
}
