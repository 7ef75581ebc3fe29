//! The text forms of Go's standard library that Kubernetes' formats and Go templates both rest on.

pub mod base64;
pub mod duration;
pub mod number;
pub mod regex;
pub mod text;
pub mod url;
