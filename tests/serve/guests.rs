//! The modules that we ship, under `tenon render` and through the server.

use tempfile::TempDir;

use crate::manual;
use crate::server::{Server, serve};
use crate::support::{Run, folder_with, run, tenon};

const MANUAL: &str = include_str!("../../docs/guests.md");
const MODULES: [(&str, &[u8]); 2] = [
    ("subnet-planner.wasm", include_bytes!("../../functions/modules/subnet-planner.wasm")),
    ("mandatory-tags.wasm", include_bytes!("../../functions/modules/mandatory-tags.wasm")),
];

fn example() -> TempDir {
    folder_with(manual::files(MANUAL).map(|(name, text)| (name, text.as_bytes())).chain(MODULES))
}

/// Renders the manual's example, with one text of its XR replaced.
fn render(folder: &TempDir, (old, new): (&str, &str), flags: &[&str]) -> Run {
    let xr = manual::file(MANUAL, "xr.yaml").replace(old, new);
    std::fs::write(folder.path().join("xr.yaml"), xr).expect("it can be written");
    run(tenon(folder.path()).args(["render", "xr.yaml", "composition.yaml", "--include-context"]).args(flags))
}

#[tokio::test]
async fn the_manual_s_example_renders_alike_offline_and_through_the_server() {
    let folder = example();
    let offline = render(&folder, ("", ""), &[]);
    assert!(offline.stdout.contains(manual::blocks(MANUAL, "text").next().unwrap()), "{offline:?}");
    let server = Server::start(serve(folder.path()).args(["--insecure", "--module-root=."])).await;
    let remote = render(&folder, ("", ""), &[&format!("--function=function-tenon={}", server.address)]);
    assert_eq!(remote.stdout, offline.stdout, "{remote:?}");
}

#[test]
fn a_new_zone_changes_no_other_subnet() {
    let folder = example();
    let before = render(&folder, ("", ""), &[]).stdout;
    let after = render(&folder, ("[", "[eu-west-1b, "), &[]).stdout;
    let subnets = |output: &str| -> Vec<String> {
        output
            .split("---\n")
            .filter(|document| document.contains("\nkind: Subnet\n"))
            .map(str::to_owned)
            .collect()
    };
    let (before, mut after) = (subnets(&before), subnets(&after));
    assert!(after.remove(1).contains("cidrBlock: 10.0.144.0/24"));
    assert_eq!(before, after);
}

#[test]
fn their_errors_are_fatal_results() {
    let folder = example();
    for (change, message) in [
        (("eu-west-1c", "us-east-1a"), "`us-east-1a` and `eu-west-1a` would share slot 0"),
        (("example.org/team", "other"), "the XR has no `metadata.labels[example.org/team]`"),
    ] {
        let outcome = render(&folder, change, &[]);
        assert!(outcome.status == Some(1) && outcome.stderr.contains(message), "{outcome:?}");
    }
}
