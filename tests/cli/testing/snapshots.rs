//! Snapshot files, and what becomes of them.

use std::fs;
use std::process::Stdio;

use super::{ACME, files_in, project, recorded, says, snapshots, tag_all};
use crate::output_dir::claim;
use crate::support::{run, tenon};

#[test]
fn missing_changed_and_orphaned_snapshots_fail_until_updated() {
    let project = recorded(["kept", "changed", "gone"]);
    let before = snapshots(&project);
    project.write("claims/new.yaml", &claim("new"));
    project.write("claims/changed.yaml", &claim("changed").replace("0042", "0043"));
    fs::remove_file(project.path("claims/gone.yaml")).unwrap();
    insta::assert_snapshot!(says(&project, "test", 1, &[]), @r#"
    changed: Bucket acme/changed (snapshots/bucket.storage.example.org/acme/changed.snap)
    @@ resources.bucket.spec.forProvider.tags
              region: eu-west-1
              tags:
    -           cost-centre: "0042"
    +           cost-centre: "0043"
                tenant: acme
        versioning:

    no snapshot yet: Bucket acme/new
    a snapshot, but no test: Bucket acme/gone
    FAILED: 1 passed, 1 changed, 1 missing, 1 orphaned
    Run `tenon review` to go through the changes, or `tenon test --update` to accept them all.
    "#);
    assert_eq!(snapshots(&project), before);
    says(&project, "test --update", 0, &["ok: 1 passed, 1 updated, 1 written, 1 removed"]);
    says(&project, "test", 0, &["ok: 3 passed\n"]);
}

#[test]
fn changes_that_differ_only_by_the_tenant_are_shown_once() {
    // The long name has its lines folded elsewhere.
    let project = recorded((0..30).map(|number| format!("c{number}")).chain(["long-".repeat(10) + "name"]));
    tag_all(&project);
    project.write("claims/c7.yaml", &claim("c7").replace("0042", "0043"));
    let said = says(&project, "test", 1, &["changed alike in 30 tests", "changed: Bucket acme/c7 "]);
    assert_eq!(said.matches("path: of/").count(), 2, "{said}");
}

#[test]
fn insta_reads_them_whatever_their_names() {
    let project = project(["a"]);
    let name = "x: \"y\"\n---\n\u{85}\u{2028}\u{1b}#é";
    let quoted = "\"x: \\\"y\\\"\\n---\\n\\u0085\\u2028\\e#é\"";
    project.write("tests/odd: #1.test.yaml", &format!("version: 1\ntests: [{{name: {quoted}, claim: a}}]"));
    says(&project, "test --update", 0, &["2 written"]);
    says(&project, "test", 0, &["ok: 2 passed\n"]);
    let test = format!("tests/odd: #1.test.yaml: {name}");
    let expected = [("claims/a.yaml", "Bucket acme/a"), ("tests/odd: #1.test.yaml", test.as_str())];
    for ((path, text), (source, description)) in snapshots(&project).into_iter().zip(expected) {
        let read = insta::Snapshot::from_file(&project.path("snapshots").join(path)).unwrap();
        assert_eq!(
            (read.metadata().source(), read.metadata().description()),
            (Some(source), Some(description))
        );
        let body = read.as_text().unwrap().to_string();
        assert!(body.starts_with("xr:\n") && text.ends_with(&format!("\n---\n{body}\n")), "{body}");
    }
}

#[test]
fn they_do_not_depend_on_the_folder_or_the_threads() {
    let project = recorded(["a", "b", "c"]);
    project.write("tests/a.test.yaml", "version: 1\ntests: [{name: one, claim: a, converge: false}]");
    says(&project, "test --update", 0, &["1 written"]);
    let expected = snapshots(&project);
    let elsewhere = tempfile::tempdir().unwrap();
    for (folder, path, threads) in
        [(project.path("claims"), None, "1"), (elsewhere.path().into(), Some(project.path("")), "7")]
    {
        fs::remove_dir_all(project.path("snapshots")).unwrap();
        run(tenon(&folder).args(["test", "--update"]).args(path).env("RAYON_NUM_THREADS", threads));
        assert_eq!(snapshots(&project), expected);
    }
}

#[test]
fn names_that_differ_only_in_case_or_are_no_file_names_stay_apart() {
    let project = project(["a"]);
    let tests =
        ["../../x", "x/..x", "ü", "Ö", &"n".repeat(400)].map(|name| format!("{{name: '{name}', claim: a}}"));
    project.write("tests/t.test.yaml", &format!("version: 1\ntests: [{}]", tests.join(", ")));
    project.write("tests/T.test.yaml", "version: 1\ntests: [{name: x, claim: a}]");
    says(&project, "test --update", 0, &["7 written"]);
    let names: std::collections::BTreeSet<_> =
        snapshots(&project).keys().map(|name| name.to_lowercase()).collect();
    assert_eq!(names.len(), 7, "{names:?}");
    project.write("tests/T.test.yaml", "version: 1\ntests: [{name: x, claim: a}, {name: X, claim: a}]");
    says(&project, "test --update", 1, &["would share its snapshot with tests/T.test.yaml: x"]);
}

#[test]
fn a_claim_that_fails_keeps_its_snapshot() {
    let project = recorded(["a", "b"]);
    let before = snapshots(&project);
    for (broken, message) in
        [(claim("a").replace("true", "[1]"), "1 failed"), ("a: [".into(), "1 other error")]
    {
        project.write("claims/a.yaml", &broken);
        let said = says(&project, "test --update", 1, &["claims/a.yaml", message]);
        assert!(!said.contains("removed") && snapshots(&project) == before, "{said}");
    }
}

#[test]
fn a_claim_that_has_lost_its_xrd_keeps_its_snapshot() {
    let project = recorded(["a"]);
    project
        .write("xr.yaml", "{apiVersion: storage.example.org/v1alpha1, kind: XBucket, metadata: {name: x}}");
    fs::remove_file(project.path("xrd.yaml")).unwrap();
    says(&project, "test --update", 1, &["Bucket acme/a is not rendered, but it has a snapshot"]);
    assert!(project.path(&format!("{ACME}/a.snap")).exists());
}

#[test]
fn only_a_whole_run_judges_orphans_and_only_its_own() {
    let project = recorded(["a", "b"]);
    project.write("snapshots/other.snap", "---\nsource: src/lib.rs\n---\ntext\n");
    project.write("snapshots/notes.md", "mine");
    fs::remove_file(project.path("claims/b.yaml")).unwrap();
    for part in ["--filter acme", "--shard 1/1", "claims"] {
        says(&project, &format!("test --update {part}"), 0, &["ok: 1 passed\n"]);
    }
    says(&project, "test --update", 0, &["ok: 1 passed, 1 removed"]);
    let left: Vec<_> = snapshots(&project).into_keys().collect();
    assert_eq!(left, ["bucket.storage.example.org/acme/a.snap", "notes.md", "other.snap"]);
}

#[test]
fn what_tenon_did_not_write_is_not_replaced() {
    let (project, path) = (recorded(["a"]), format!("{ACME}/a.snap"));
    let ours = fs::read_to_string(project.path(&path)).unwrap();
    for (text, message) in
        [("mine".into(), "no header"), (ours.replace("version: 1", "version: 2"), "upgrade tenon")]
    {
        project.write(&path, &text);
        says(&project, "test --update", 1, &[&path, message]);
        assert_eq!(fs::read_to_string(project.path(&path)).unwrap(), text);
    }
}

#[test]
fn line_endings_and_a_moved_claim_are_no_change() {
    let (project, path) = (recorded(["a"]), format!("{ACME}/a.snap"));
    let ours = fs::read_to_string(project.path(&path)).unwrap();
    project.write(&path, &ours.replace('\n', "\r\n"));
    fs::rename(project.path("claims/a.yaml"), project.path("claims/moved.yaml")).unwrap();
    says(&project, "test", 0, &[]);
    says(&project, "test --update", 0, &[]);
    assert_eq!(fs::read_to_string(project.path(&path)).unwrap(), ours.replace("/a.yaml", "/moved.yaml"));
}

#[test]
fn a_run_that_is_killed_leaves_every_snapshot_whole() {
    let project = recorded((100..160).map(|number| format!("c{number}")));
    let old = snapshots(&project);
    tag_all(&project);
    says(&project, "test --update --snapshots expected", 0, &[]);
    let new = files_in(&project.path("expected"));
    // A write in place would show through the link.
    let first = project.path(&format!("{ACME}/c100.snap"));
    fs::hard_link(&first, project.path("link")).unwrap();
    let before = fs::read_to_string(&first).unwrap();

    let kill_midway = || {
        old.iter().for_each(|(name, text)| project.write(&format!("snapshots/{name}"), text));
        let mut command = tenon(&project.path(""));
        let mut child = command.args(["test", "--update"]).stdout(Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() && fs::read_to_string(&first).unwrap() == before {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        let now = snapshots(&project);
        assert!(old.iter().all(|(name, text)| [text, &new[name]].contains(&&now[name])));
        let untouched = old.iter().filter(|&(name, text)| *text == now[name]).count();
        (1..old.len()).contains(&untouched)
    };
    // On a busy machine a run may end before it is killed.
    assert_eq!((0..50).filter(|_| kill_midway()).take(5).count(), 5);
    assert_eq!(fs::read_to_string(project.path("link")).unwrap(), before);

    project.write(&format!("{ACME}/.tenon-unfinished-x1y2z3"), "---\nsou");
    assert!(!project.tenon("test").stdout.contains("orphaned"));
    says(&project, "test --update", 0, &[]);
    assert_eq!(snapshots(&project), new);
}

#[test]
fn a_claim_with_a_misspelt_kind_keeps_its_snapshot() {
    let project = recorded(["a", "b"]);
    let before = snapshots(&project);
    project.write("claims/b.yaml", &crate::output_dir::claim("b").replace("kind: Bucket", "kind: Buckett"));
    says(
        &project,
        "test --update",
        1,
        &["acme/b is not rendered, but it has a snapshot", "in `claims/b.yaml`"],
    );
    assert_eq!(snapshots(&project), before);
}

#[test]
fn blank_lines_at_the_end_do_not_count() {
    let (project, file) = (recorded(["a"]), format!("{ACME}/a.snap"));
    project.write(&file, &(fs::read_to_string(project.path(&file)).unwrap() + "\n\n"));
    says(&project, "test", 0, &["ok: 1 passed\n"]);
}

#[test]
fn a_test_file_in_the_wrong_folder_is_warned_of() {
    let project = recorded(["a"]);
    for file in ["claims/stray.test.yaml", "tests/right.test.yaml"] {
        project.write(file, "version: 1\ntests: [{name: one, claim: a, snapshot: false, assert: ['true']}]");
    }
    let said = says(&project, "test", 0, &["`claims/stray.test.yaml` is not run", "ok: 2 passed"]);
    assert_eq!(said.matches("ignored-test").count(), 1, "{said}");
}

#[test]
fn a_claim_s_text_is_inert_in_a_diff() {
    let project = recorded(["a"]);
    let tag = r###"(dict "note" "##[error]x\u202e" "tenant""###;
    project.write("composition.yaml", &crate::support::EXAMPLE_COMPOSITION.replace(r#"(dict "tenant""#, tag));
    for command in ["test", "review"] {
        let said = says(&project, command, 1, &[r"##\[error]"]);
        assert!(!said.contains("##[") && !said.contains('\u{202e}'), "{said}");
    }
}
