//! `tenon review`, with answers from a pipe and on a terminal that util-linux's `script` provides.

use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use super::{recorded, says, snapshots, tag_all};
use crate::output_dir::{Project, claim};
use crate::support::{run, tenon};

/// Four things to decide: three claims that change alike, one that does not, a new one, and an orphan.
fn changed() -> Project {
    let project = recorded(["one", "two", "three", "odd", "gone"]);
    tag_all(&project);
    project.write("claims/odd.yaml", &claim("odd").replace("0042", "0043"));
    fs::rename(project.path("claims/gone.yaml"), project.path("claims/new.yaml")).expect("it is there");
    project.write("claims/new.yaml", &claim("new"));
    project
}

#[test]
fn each_answer_has_its_effect() {
    for (answers, status, decided, left) in [
        ("a\nr\ns\na\n", 1, "4 accepted, 1 rejected, 1 skipped", "3 passed, 1 changed, 1 missing\n"),
        ("s\nA\n", 1, "3 accepted, 0 rejected, 3 skipped", "2 passed, 3 changed\n"),
        ("A\n", 0, "6 accepted, 0 rejected, 0 skipped", "ok: 5 passed\n"),
        (
            "l\no\nr\na\nq\n",
            1,
            "1 accepted, 1 rejected, 4 skipped",
            "1 passed, 3 changed, 1 missing, 1 orphaned",
        ),
        ("a\n", 1, "has no answer left", "3 passed, 1 changed, 1 missing, 1 orphaned"),
        ("yes\na\n", 1, "a line that is no answer", "0 passed, 4 changed, 1 missing, 1 orphaned"),
    ] {
        let project = changed();
        project.write("answers", answers);
        let input = fs::File::open(project.path("answers")).unwrap();
        let run = run(tenon(&project.path("")).arg("review").stdin(input));
        assert!(
            run.status == Some(status) && (run.stderr.clone() + &run.stdout).contains(decided),
            "{run:#?}"
        );
        assert!(run.stdout.starts_with("[1/4] changed alike in 3 tests"), "{run:#?}");
        says(&project, "test", status, &[left]);
    }
}

#[test]
fn with_no_input_it_says_what_to_do() {
    let project = changed();
    let before = snapshots(&project);
    says(&project, "review", 1, &["run this in a terminal", "tenon test --update"]);
    assert_eq!(snapshots(&project), before);
    says(&recorded(["a"]), "review", 0, &["no snapshot to review"]);
}

#[test]
fn a_terminal_gets_colour_and_is_asked_again_after_a_slip() {
    let project = changed();
    let mut script = Command::new("script");
    script
        .args(["-qec", "\"$TENON\" review", "/dev/null"])
        .current_dir(project.path(""))
        .env_remove("NO_COLOR");
    script.envs([("TENON", env!("CARGO_BIN_EXE_tenon")), ("SHELL", "/bin/sh"), ("TERM", "xterm")]);
    let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut keyboard, mut screen) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut seen = Vec::new();
    for answer in ["what\r", "a\r", "r\r", "q\r"] {
        let start = seen.len();
        while !seen[start..].ends_with(b"[q]uit?") {
            let mut byte = [0];
            screen.read_exact(&mut byte).unwrap();
            seen.push(byte[0]);
        }
        keyboard.write_all(answer.as_bytes()).unwrap();
    }
    screen.read_to_end(&mut seen).unwrap();
    let seen = String::from_utf8(seen).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1), "{seen}");
    assert!(seen.contains("\x1b[32m+ ") && seen.contains("3 accepted, 1 rejected, 2 skipped"), "{seen:?}");
    says(&project, "test", 1, &["3 passed, 1 changed, 1 missing, 1 orphaned"]);
}
