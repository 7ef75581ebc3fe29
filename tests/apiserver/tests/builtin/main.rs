//! Kubernetes' own kinds: the table that describes them, and tenon's verdicts on them.

mod openapi;
mod rig;
mod samples;
mod table;
mod verdicts;

use std::sync::LazyLock;

use tenon_apiserver::ApiServer;

static SERVER: LazyLock<ApiServer> = LazyLock::new(ApiServer::start);

/// The server's version, such as `1.34`, if the table was not made from that.
fn other_version() -> Option<String> {
    let (_, version) = SERVER.get("/version");
    let version = format!("{}.{}", version["major"].text(), version["minor"].text());
    (version != tenon_schema::KUBERNETES_VERSION).then_some(version)
}

/// Past the test harness, which would hide it.
fn say_skipped(what: &str, version: &str) {
    let notice = format!(
        "SKIPPED: {what}: the server is Kubernetes {version}, and the table is of {}\n",
        tenon_schema::KUBERNETES_VERSION
    );
    _ = std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes());
}
