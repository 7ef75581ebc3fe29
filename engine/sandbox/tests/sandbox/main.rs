//! Guests in the text format, against the sandbox.

mod abi;
mod caches;
mod limits;
mod support;
mod wasi;
