//! A `Template` step through the server.

use std::path::Path;

use crate::server::Server;
use crate::support::{Run, folder_with, run, tenon};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/workspace");

fn converge(folder: &Path, arguments: &[&str]) -> Run {
    let mut outcome =
        run(tenon(folder).args(["render", "--converge", "-r", "--allow=missing-schema"]).args(arguments));
    // A server's secrets are truly random.
    outcome.stdout = outcome
        .stdout
        .lines()
        .filter(|line| !line.trim().starts_with("token:"))
        .collect::<Vec<_>>()
        .join("\n");
    outcome
}

#[tokio::test]
async fn the_bundled_example_gives_through_the_server_what_its_sources_give_offline() {
    let (server, folder) = (Server::insecure(&[]).await, folder_with([("empty", "")]));
    assert_eq!(run(tenon(folder.path()).args(["package", EXAMPLE, "-o", "bundled.yaml"])).status, Some(0));
    let (claims, remote) =
        (format!("{EXAMPLE}/claims"), format!("--function=function-tenon={}", server.address));

    let offline = converge(folder.path(), &[EXAMPLE]);
    assert!(offline.status == Some(0) && offline.stdout.contains("subnet-b-uses-vpc"), "{offline:?}");
    assert_eq!(converge(folder.path(), &["bundled.yaml", &claims]).stdout, offline.stdout);
    assert_eq!(converge(folder.path(), &["bundled.yaml", &claims, &remote]).stdout, offline.stdout);

    let unbundled = converge(folder.path(), &[EXAMPLE, &remote]);
    assert!(unbundled.status == Some(1) && unbundled.stderr.contains("tenon package"), "{unbundled:?}");
}
