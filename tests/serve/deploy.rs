//! The dashboard, the alerts and the manual keep up with the metrics.

use std::collections::BTreeSet;

use tenon_value::{json, yaml};

use crate::requests::greeting;
use crate::server::Server;

const DASHBOARD: &str = include_str!("../../deploy/dashboard.json");
const ALERTS: &str = include_str!("../../deploy/alerts.yaml");
const MANUAL: &str = include_str!("../../docs/serve.md");

fn queries() -> Vec<String> {
    let (dashboard, alerts) = (json::parse(DASHBOARD), yaml::parse(ALERTS));
    let (dashboard, alerts) = (dashboard.expect("it is JSON"), alerts.expect("it is YAML"));
    let targets = dashboard["panels"].items().iter().flat_map(|panel| panel["targets"].items());
    let rules = alerts["spec"]["groups"].items().iter().flat_map(|group| group["rules"].items());
    targets.chain(rules).map(|each| each["expr"].text().to_owned()).collect()
}

/// A server has series by kind only once it has been called.
async fn metrics_page() -> String {
    let server = Server::insecure(&[]).await;
    server.run(&greeting()).await;
    server.get("/metrics")
}

#[tokio::test]
async fn every_metric_that_is_queried_is_exported() {
    let page = metrics_page().await;
    let exported: BTreeSet<_> = page.lines().filter_map(|line| line.split(['{', ' ']).next()).collect();
    // Only Linux has the process's own metrics.
    let prefixes = ["tenon_", "grpc_server_", "process_"];
    for query in queries() {
        let words = query.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mut names =
            words.filter(|word| prefixes.iter().any(|prefix| word.starts_with(prefix))).peekable();
        assert!(names.peek().is_some(), "`{query}` names no metric");
        for name in names.filter(|name| cfg!(target_os = "linux") || !name.starts_with("process_")) {
            assert!(exported.contains(name), "`{name}` is not exported");
        }
    }
}

#[tokio::test]
async fn every_metric_is_in_the_manual() {
    let page = metrics_page().await;
    let names = page.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    let missing: Vec<_> = names
        .filter(|name| !name.starts_with("process_") && !MANUAL.contains(&format!("`{name}`")))
        .collect();
    assert_eq!(missing, [""; 0]);
}
