//! Deadlines, and more calls than the server can take.

use std::time::Duration;

use tenon_pipeline::protocol::{Request, Response};
use tokio::task::JoinSet;
use tonic::{Code, Status};

use crate::requests::{GREETING, SLOW, composed, for_xr, inline, inline_input};
use crate::server::{Server, assert_serves};

/// Starts a slow call, and waits until it runs.
async fn occupy(server: &Server, request: &Request) -> JoinSet<Result<Response, Status>> {
    let mut calls = JoinSet::new();
    add_call(&mut calls, server, request);
    server.metric_reaches("tenon_calls_running", &[], 1.0).await;
    calls
}

fn add_call(calls: &mut JoinSet<Result<Response, Status>>, server: &Server, request: &Request) {
    let (mut client, request) = (server.client(), request.clone());
    calls.spawn(async move { client.run(&request, None).await });
}

#[tokio::test]
async fn rendering_stops_at_the_deadline() {
    let server = Server::insecure(&["--cores=1", "--debug"]).await;
    let status = server.client().run(&inline(SLOW), Some(Duration::from_millis(300))).await.unwrap_err();
    // Both ends watch the deadline, and the client's word for it is another.
    assert!(matches!(status.code(), Code::DeadlineExceeded | Code::Cancelled), "{status}");

    // The tenant may run one call at a time, so this one ends after the first.
    assert_serves(&mut server.client()).await;
    server.metric_reaches("tenon_call_failures_total", &[("reason", "deadline")], 1.0).await;
    assert_eq!(server.output().matches("Ran a step").count(), 1, "the first ran to its end");
}

#[tokio::test]
async fn a_call_that_its_caller_gave_up_is_counted() {
    let server = Server::insecure(&[]).await;
    occupy(&server, &inline(SLOW)).await.shutdown().await;
    server.metric_reaches("grpc_server_handled_total", &[("grpc_code", "Canceled")], 1.0).await;
    assert_eq!(server.metric("tenon_call_failures_total", &[("reason", "deadline")]), 1.0);
    assert_eq!(server.metric("tenon_call_duration_seconds_count", &[("kind", "XApp")]), 1.0);
}

#[tokio::test]
async fn a_full_queue_refuses_the_tenant_that_fills_it_and_serves_the_others() {
    let (server, slow) = (Server::insecure(&["--cores=1", "--max-queue=2"]).await, inline(SLOW));
    let mut calls = occupy(&server, &slow).await;
    (0..2).for_each(|_| add_call(&mut calls, &server, &slow));
    server.metric_reaches("tenon_queue_depth", &[], 2.0).await;

    assert_eq!(server.client().run(&slow, None).await.unwrap_err().code(), Code::ResourceExhausted);

    let other = Request { input: inline_input(GREETING), ..for_xr("XApp", "globex") };
    assert_eq!(composed(&server.run(&other).await)["kind"].text(), "ConfigMap");
    let displaced = calls.join_next().await.unwrap().unwrap();
    assert_eq!(displaced.unwrap_err().code(), Code::ResourceExhausted);
    assert_eq!(server.metric("tenon_call_failures_total", &[("reason", "overload")]), 2.0);
}
