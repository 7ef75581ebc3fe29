//! Requests from, and responses to, protobuf's JSON form, by way of their bytes.
//!
//! Another protobuf library does the JSON, so every recorded case also checks our codec against it.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use tenon_pipeline::protocol::{Request, Response};
use tenon_value::{Value, json};

static PROTOCOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut compiler =
        protox::Compiler::new([concat!(env!("CARGO_MANIFEST_DIR"), "/proto")]).expect("the folder exists");
    compiler.open_file("run_function.proto").expect("the file compiles").descriptor_pool()
});

fn descriptor(name: &str) -> MessageDescriptor {
    PROTOCOL
        .get_message_by_name(&format!("apiextensions.fn.proto.v1.{name}"))
        .expect("the message is declared")
}

pub fn to_bytes(name: &str, value: &Value) -> bytes::Bytes {
    let text = json::to_string(value);
    let message =
        DynamicMessage::deserialize(descriptor(name), &mut serde_json::Deserializer::from_str(&text));
    message.expect("the JSON fits the message").encode_to_vec().into()
}

pub fn from_bytes(name: &str, bytes: bytes::Bytes) -> Value {
    let message = DynamicMessage::decode(descriptor(name), bytes).expect("the bytes are that message");
    json::parse(&serde_json::to_string(&message).expect("it has a JSON form")).expect("that is JSON")
}

pub fn request(json: &Value) -> Request {
    Request::decode(&to_bytes("RunFunctionRequest", json)).expect("the request decodes")
}

pub fn response(response: &Response) -> Value {
    from_bytes("RunFunctionResponse", response.encode())
}
