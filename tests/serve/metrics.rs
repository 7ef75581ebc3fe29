//! Prometheus metrics.

use tenon_pipeline::protocol::Request;

use crate::requests::{GREETING, for_xr, greeting, inline, inline_input};
use crate::server::Server;

#[tokio::test]
async fn calls_are_counted_by_kind_and_under_the_names_of_the_go_sdk() {
    let server = Server::insecure(&[]).await;
    for request in [greeting(), greeting(), inline(r#"{{ fail "no" }}"#), inline("{{ until 1000000000 }}")] {
        server.run(&request).await;
    }
    let method = [("grpc_type", "unary"), ("grpc_method", "RunFunction")];
    for name in ["started_total", "msg_received_total", "msg_sent_total", "handling_seconds_count"] {
        assert_eq!(server.metric(&format!("grpc_server_{name}"), &method), 4.0, "{name}");
    }
    assert_eq!(server.metric("grpc_server_handled_total", &[("grpc_code", "OK")]), 4.0);

    let of_kind = |name, label| server.metric(name, &[("kind", "XApp"), label]);
    assert_eq!(of_kind("tenon_call_duration_seconds_bucket", ("le", "+Inf")), 4.0);
    assert_eq!(of_kind("tenon_call_failures_total", ("reason", "fatal")), 1.0);
    assert_eq!(of_kind("tenon_call_failures_total", ("reason", "limit")), 1.0);
    assert_eq!(of_kind("tenon_template_cache_lookups_total", ("result", "hit")), 1.0);
    assert_eq!(of_kind("tenon_template_cache_lookups_total", ("result", "miss")), 3.0);
    assert!(server.metric("tenon_template_cache_bytes", &[]) > 0.0);
}

#[tokio::test]
async fn only_a_hundred_kinds_get_series_of_their_own() {
    let server = Server::insecure(&[]).await;
    let odd = ["not a \"kind\"".to_owned(), "X".repeat(64)];
    for kind in odd.into_iter().chain((0..110).map(|number| format!("X-{number}"))) {
        server.run(&Request { input: inline_input(GREETING), ..for_xr(&kind, "acme") }).await;
    }
    let name = "tenon_call_duration_seconds_count";
    assert_eq!(server.get("/metrics").matches(name).count(), 100);
    assert_eq!(server.metric(name, &[("kind", "X-0")]), 1.0);
    assert_eq!(server.metric(name, &[("kind", "(other)")]), 13.0);
}

#[tokio::test]
async fn the_template_cache_stays_within_its_size() {
    let server = Server::insecure(&["--cache-size=1"]).await;
    for number in 0..100 {
        server.run(&inline(&format!("{GREETING}# {number} {}", "x".repeat(20_000)))).await;
    }
    let bytes = server.metric("tenon_template_cache_bytes", &[]);
    assert!(bytes > 0.0 && bytes <= f64::from(1 << 20), "{bytes}");
}
