//! What a file of `tests/cases` cannot express: pipes, threads, and the repository's own examples.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;

use crate::support::{EXAMPLE_CLAIM, EXAMPLE_COMPOSITION, EXAMPLE_XRD, folder_with, run, tenon};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn fleet_of(count: usize) -> tempfile::TempDir {
    let claims: String = (0..count)
        .map(|n| format!("---\n{}", EXAMPLE_CLAIM.replace("acme", &format!("tenant-{n}"))))
        .collect();
    folder_with([
        ("xrd.yaml", EXAMPLE_XRD),
        ("composition.yaml", EXAMPLE_COMPOSITION),
        ("claims.yaml", &claims),
    ])
}

#[test]
fn the_example_renders_without_warnings() {
    let run = run(tenon(repository()).args(["render", "examples/bucket"]));
    assert_eq!(run.status, Some(0));
    assert!(
        run.stderr.starts_with("note[missing-schema]") && run.stderr.lines().count() == 1,
        "{}",
        run.stderr
    );
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn the_project_is_found_from_a_folder_inside_it() {
    let from_inside = run(tenon(&repository().join("examples/bucket/claims")).arg("render"));
    assert_eq!(from_inside, run(tenon(repository()).args(["render", "examples/bucket"])));
}

#[test]
fn a_claim_can_come_from_standard_input() {
    let project = repository().join("examples/bucket");
    let claim = File::open(project.join("claims/acme.yaml")).unwrap();
    assert_eq!(run(tenon(&project).args(["render", "-"]).stdin(claim)), run(tenon(&project).arg("render")));
}

#[test]
fn the_order_is_that_of_the_files_with_any_number_of_threads() {
    let fleet = fleet_of(300);
    let [one, many] = ["1", "7"]
        .map(|threads| run(tenon(fleet.path()).args(["render", "."]).env("RAYON_NUM_THREADS", threads)));
    assert_eq!(one, many);
    let tenants: Vec<_> =
        many.stdout.lines().filter_map(|line| line.trim().strip_prefix("tenant: ")).collect();
    assert_eq!(tenants, (0..300).map(|n| format!("tenant-{n}")).collect::<Vec<_>>());
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let fleet = fleet_of(300);
    let mut child = tenon(fleet.path())
        .args(["render", ".", "--allow", "missing-schema"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]));
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let run = run(tenon(repository()).args(["render", "examples/bucket"]).stdout(full));
    assert_eq!(run.status, Some(2));
    assert!(run.stderr.contains("cannot write the output"), "{}", run.stderr);
}

#[test]
fn the_version_is_the_package_s() {
    assert_eq!(
        run(tenon(repository()).arg("--version")).stdout,
        format!("tenon {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            run(tenon(repository()).args(["completions", shell])).stdout.contains("observed-resources"),
            "{shell}"
        );
    }
}
