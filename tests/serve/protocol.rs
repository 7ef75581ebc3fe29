//! The services: both versions of the function, health and reflection.

use tenon_pipeline::protocol::Response;
use tenon_server::{METHODS, connect};
use tonic::Code;
use tonic::codegen::tokio_stream;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::requests::{composed, greeting};
use crate::server::{Server, assert_serves};
use crate::support::tenon;

const SERVICES: [&str; 2] = [
    "apiextensions.fn.proto.v1.FunctionRunnerService",
    "apiextensions.fn.proto.v1beta1.FunctionRunnerService",
];

async fn reflect(server: &Server, question: MessageRequest) -> MessageResponse {
    let request = ServerReflectionRequest { host: String::new(), message_request: Some(question) };
    let mut client = ServerReflectionClient::new(server.channel());
    let answers = client.server_reflection_info(tokio_stream::once(request)).await;
    let answer = answers.expect("there is reflection").into_inner().message().await;
    answer.expect("it knows").and_then(|answer| answer.message_response).expect("it answers")
}

#[tokio::test]
async fn both_versions_run_the_function() {
    let server = Server::insecure(&[]).await;
    for (method, service) in METHODS.into_iter().zip(SERVICES) {
        let answer = server.client().call(method, greeting().encode(), None).await.unwrap();
        let response = Response::decode(&answer).unwrap();
        assert_eq!(composed(&response)["data"]["text"].text(), "hello, shop");
        assert_eq!((response.tag.as_str(), response.ttl), ("a-tag", Some(Response::DEFAULT_TTL)));
        assert_eq!(server.metric("grpc_server_started_total", &[("grpc_service", service)]), 1.0);
    }
}

#[tokio::test]
async fn another_method_is_unimplemented() {
    let server = Server::insecure(&[]).await;
    let method = "/apiextensions.fn.proto.v2.FunctionRunnerService/RunFunction";
    let status = server.client().call(method, greeting().encode(), None).await.unwrap_err();
    assert_eq!(status.code(), Code::Unimplemented);
}

#[tokio::test]
async fn health_is_reported_over_grpc_and_http() {
    let server = Server::insecure(&[]).await;
    let mut health = HealthClient::new(server.channel());
    for service in SERVICES.into_iter().chain([""]) {
        let answer = health.check(HealthCheckRequest { service: service.into() }).await.unwrap();
        assert_eq!(answer.into_inner().status(), ServingStatus::Serving);
    }
    let unknown = health.check(HealthCheckRequest { service: "other".into() }).await;
    assert_eq!(unknown.unwrap_err().code(), Code::NotFound);
    assert_eq!(server.get("/healthz"), "ok\n");
}

#[tokio::test]
async fn reflection_lists_and_describes_the_services() {
    let server = Server::insecure(&[]).await;
    let MessageResponse::ListServicesResponse(list) =
        reflect(&server, MessageRequest::ListServices(String::new())).await
    else {
        panic!("that is no list");
    };
    for service in SERVICES.into_iter().chain(["grpc.health.v1.Health"]) {
        assert!(list.service.iter().any(|listed| listed.name == service), "{service} is not in {list:?}");
        let file = reflect(&server, MessageRequest::FileContainingSymbol(service.into())).await;
        assert!(matches!(file, MessageResponse::FileDescriptorResponse(_)), "{file:?}");
    }
}

#[tokio::test]
async fn it_takes_over_the_socket_of_a_killed_server() {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("socket").display().to_string();
    for _ in 0..2 {
        let flags = ["serve", "--insecure", "--metrics-address=", "--network=unix", "--address", &socket];
        let _server = Server::start(tenon(folder.path()).args(flags)).await;
        assert_serves(&mut connect(&format!("unix://{socket}")).unwrap()).await;
    }
}
