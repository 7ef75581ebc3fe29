//! The progress bar, on a terminal that util-linux's `script` provides.

use std::os::unix::net::UnixListener;
use std::process::{Command, Stdio};

use crate::output_dir::Project;
use crate::support::run;

const CLEAR_LINE: &str = "\r\x1b[2K";

/// Its function never answers, so the run lasts until the timeout.
const SLOW: &str = "
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: slow}
spec:
  compositeTypeRef: {apiVersion: slow.example.org/v1, kind: XSlow}
  mode: Pipeline
  pipeline: [{step: wait, functionRef: {name: silent}}]
---
{apiVersion: slow.example.org/v1, kind: XSlow, metadata: {name: first}}
";

/// All that a terminal gets from a command.
fn on_terminal(project: &Project, term: &str, arguments: &str) -> String {
    let mut script = Command::new("script");
    script.args(["-qec", &format!("\"$TENON\" {arguments}"), "/dev/null"]).stdin(Stdio::null());
    script.current_dir(project.path("")).envs([("TENON", env!("CARGO_BIN_EXE_tenon")), ("SHELL", "/bin/sh")]);
    run(script.envs([("TERM", term), ("NO_COLOR", "1"), ("RAYON_NUM_THREADS", "1")])).stdout
}

/// What stays on the screen.
fn screen(received: &str) -> Vec<&str> {
    received.split("\r\n").filter_map(|line| line.rsplit(CLEAR_LINE).next()).collect()
}

#[test]
fn a_long_run_has_a_bar_that_leaves_no_trace() {
    let project = Project::with((0..40).map(|number| format!("c{number}")));
    project.write("a.yaml", SLOW);
    let _silent = UnixListener::bind(project.path("socket")).unwrap();
    let flags = format!(". --timeout 1s --function silent=unix://{}", project.path("socket").display());
    let commands =
        [("render", "Rendering ["), ("render --output json", "Rendering ["), ("check", "Checking [")];
    std::thread::scope(|scope| {
        for (command, bar) in commands {
            let (project, arguments) = (&project, format!("{command} {flags}"));
            scope.spawn(move || {
                let [with_bar, plain] = ["xterm", "dumb"].map(|term| on_terminal(project, term, &arguments));
                assert!(with_bar.contains(bar) && with_bar.contains("/41"), "{with_bar:?}");
                assert!(plain.contains("XSlow first") && !plain.contains('\x1b'), "{plain:?}");
                assert!(!with_bar.replace(CLEAR_LINE, "").contains('\x1b'), "it has colour: {with_bar:?}");
                assert_eq!(screen(&with_bar), screen(&plain));
            });
        }
        assert!(!project.tenon(&format!("render {flags}")).stderr.contains("Rendering"));
    });
}

#[test]
fn one_claim_has_no_bar() {
    let received = on_terminal(&Project::with(["a"]), "xterm", "render .");
    assert!(received.contains("kind: XBucket") && !received.contains('\x1b'), "{received:?}");
}
