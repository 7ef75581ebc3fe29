//! Flags and environment variables.

use std::net::TcpListener;
use std::path::Path;

use tonic::Code;

use crate::requests::{GREETING, composed, fatal_message, from_folder, greeting, padded, without_input};
use crate::server::{Server, assert_serves, serve};
use crate::support::{folder_with, run, tenon};

#[tokio::test]
async fn the_variables_of_function_go_templating_apply() {
    let folder = folder_with([("templates/a.yaml", "{{ .absent }}")]);
    let server = Server::start(serve(folder.path()).arg("--insecure").envs([
        ("FUNCTION_GO_TEMPLATING_DEFAULT_SOURCE", "templates"),
        ("FUNCTION_GO_TEMPLATING_DEFAULT_OPTIONS", "missingkey=zero,missingkey=error"),
        ("FUNCTION_GO_TEMPLATING_MAX_RECV_MESSAGE_SIZE", "1"),
    ]))
    .await;
    let response = server.run(&without_input()).await;
    assert!(fatal_message(&response).contains("absent"), "{response:?}");
    assert_eq!(composed(&server.run(&padded(1_000_000)).await)["kind"].text(), "ConfigMap");
    assert_eq!(
        server.client().run(&padded(1 << 20), None).await.unwrap_err().code(),
        Code::ResourceExhausted
    );
}

#[tokio::test]
async fn our_variables_apply_and_flags_win_over_them() {
    let folder = folder_with([("root/a.yaml", GREETING), ("private/a.yaml", GREETING)]);
    let variables = [("TENON_CORES", "9"), ("TENON_MAX_QUEUE", "5"), ("TENON_TEMPLATE_ROOT", "root")];
    let server =
        Server::start(serve(folder.path()).args(["--insecure", "--max-queue=7"]).envs(variables)).await;
    assert_eq!(server.metric("tenon_cores", &[]), 9.0);
    assert_eq!(server.metric("tenon_queue_capacity", &[]), 7.0);
    assert!(fatal_message(&server.run(&from_folder("private")).await).contains("template root"));
}

#[tokio::test]
async fn flags_are_spelled_as_in_function_go_templating() {
    let flags = ["-d", "--insecure=true", "--network", "tcp", "--ttl", "1m30s", "--default-source="];
    let server = Server::start(serve(Path::new(".")).args(flags)).await;
    assert_eq!(server.run(&greeting()).await.ttl, Some(90_000_000_000));
    server.logged("Ran a step").await;
}

#[tokio::test]
async fn a_port_that_is_taken_stops_the_function_but_not_if_it_is_for_metrics() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();

    let flags = ["serve", "--insecure", "--metrics-address=", "--address", &address];
    let refusal = run(tenon(Path::new(".")).args(flags));
    assert_eq!(refusal.status, Some(2));
    assert!(refusal.stderr.contains(&format!("cannot listen at `{address}`")), "{refusal:?}");

    let server = Server::insecure(&["--metrics-address", &address]).await;
    server.logged("Not serving metrics").await;
    assert_serves(&mut server.client()).await;
}
