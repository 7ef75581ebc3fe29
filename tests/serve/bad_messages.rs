//! A message that cannot be read gets an error, and its connection goes on.

use bytes::Bytes;
use tenon_server::METHODS;
use tenon_value::limits::MAX_DEPTH;
use tonic::{Code, Status};

use crate::requests::{composed, greeting, padded};
use crate::server::{Server, assert_serves};

async fn refusal(server: &Server, message: Bytes) -> Status {
    let mut client = server.client();
    let status = client.call(METHODS[0], message, None).await.expect_err("the message is refused");
    assert_serves(&mut client).await;
    status
}

/// A good request whose context holds maps within maps. It is built inside out, without recursion.
fn nested(depth: usize) -> Bytes {
    fn wrap(reversed: &mut Vec<u8>, number: u8) {
        let (mut header, mut length) = (vec![number << 3 | 2], reversed.len());
        while length >= 0x80 {
            header.push(length as u8 | 0x80);
            length >>= 7;
        }
        header.push(length as u8);
        reversed.extend(header.iter().rev());
    }
    let mut reversed = Vec::new();
    for _ in 1..depth {
        // A `Value` with a struct, the value of a map entry, the entry's key, and a `Struct` with that entry.
        wrap(&mut reversed, 5);
        wrap(&mut reversed, 2);
        reversed.extend(b"\x0a\x01a".iter().rev());
        wrap(&mut reversed, 1);
    }
    wrap(&mut reversed, 5);
    greeting().encode().into_iter().chain(reversed.into_iter().rev()).collect()
}

#[tokio::test]
async fn a_truncated_message_is_invalid() {
    let (server, whole) = (Server::insecure(&[]).await, greeting().encode());
    for length in [1, whole.len() / 2, whole.len() - 1] {
        assert_eq!(refusal(&server, whole.slice(..length)).await.code(), Code::InvalidArgument);
    }
    assert_eq!(server.metric("tenon_call_failures_total", &[("reason", "malformed")]), 3.0);
}

#[tokio::test]
async fn text_that_is_not_protobuf_is_invalid() {
    let status = refusal(&Server::insecure(&[]).await, r#"{"meta": {"tag": "json"}}"#.into()).await;
    assert_eq!(status.code(), Code::InvalidArgument);
}

#[tokio::test]
async fn nesting_is_limited() {
    let server = Server::insecure(&[]).await;
    assert!(server.client().call(METHODS[0], nested(MAX_DEPTH), None).await.is_ok());
    for depth in [MAX_DEPTH + 1, 200_000] {
        let status = refusal(&server, nested(depth)).await;
        assert_eq!(status.code(), Code::InvalidArgument);
        assert!(status.message().contains("nest more than"), "{status}");
    }
}

#[tokio::test]
async fn the_default_size_limit_is_64_mib() {
    let server = Server::insecure(&[]).await;
    assert_eq!(composed(&server.run(&padded((64 << 20) - 1024)).await)["kind"].text(), "ConfigMap");
    let status = refusal(&server, padded(64 << 20).encode()).await;
    assert_eq!(status.code(), Code::ResourceExhausted);
    assert!(status.message().contains("--max-recv-message-size"), "{status}");
}
