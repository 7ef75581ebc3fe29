//! SIGTERM.

use tenon_pipeline::protocol::Response;
use tenon_server::{METHODS, RawCodec};
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::codegen::tokio_stream::wrappers::ReceiverStream;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::requests::{composed, greeting};
use crate::server::{Server, assert_serves};

#[tokio::test]
async fn a_call_in_flight_is_finished() {
    let mut server = Server::insecure(&[]).await;
    // The call begins now, and stays in flight for as long as its message is held back.
    let (sender, messages) = tokio::sync::mpsc::channel(1);
    let mut client = Grpc::new(server.channel());
    let call = tokio::spawn(async move {
        client.ready().await.unwrap();
        let request = tonic::Request::new(ReceiverStream::new(messages));
        client.client_streaming(request, PathAndQuery::from_static(METHODS[0]), RawCodec).await
    });
    server.metric_reaches("grpc_server_started_total", &[], 1.0).await;

    server.terminate();
    server.logged("Finishing the calls in flight").await;
    sender.send(greeting().encode()).await.unwrap();
    drop(sender);

    let response = Response::decode(call.await.unwrap().unwrap().get_ref()).unwrap();
    assert_eq!(composed(&response)["data"]["text"].text(), "hello, shop");
    assert_eq!(server.exit_status().await, Some(0));
    assert!(!server.output().contains("did not finish"), "{}", server.output());
}

#[tokio::test]
async fn idle_connections_and_health_watchers_do_not_hold_it_up() {
    let mut server = Server::insecure(&[]).await;
    let _silent = std::net::TcpStream::connect(&server.address).unwrap();
    let mut idle = server.client();
    assert_serves(&mut idle).await;
    let mut health = HealthClient::new(server.channel());
    let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);

    server.terminate();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(server.exit_status().await, Some(0));
    assert!(!server.output().contains("did not finish"), "{}", server.output());
}
