//! What Crossplane sends to a function and gets back: `apiextensions.fn.proto.v1`, with values in place of
//! protobuf's `Struct`.
//!
//! An `Option` stands wherever a function or a template can tell an absent message from an empty one.

mod request;
mod response;
mod view;
mod wire;

pub use request::{Capability, Ready, Request, RequestMeta, Resource, SecretData, State, Subject};
pub use response::{
    ConditionStatus, FunctionCondition, FunctionResult, Match, Requirements, ResourceSelector, Response,
    SchemaSelector, Severity, Target,
};
