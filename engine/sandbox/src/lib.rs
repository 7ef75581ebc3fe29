//! Runs WebAssembly functions within limits, over function-wasm's guest ABI v1.
//!
//! A [`Sandbox`] compiles each module once, and keeps it as a [`Guest`]. Each call of a guest gets a fresh instance,
//! whose only ways out are the imports in `wasi` and `wasmfn`. None of those reaches a file, a socket or a variable.

mod abi;
mod compiler;
mod disk;
mod fault;
mod guest;
mod loads;
mod output;
mod state;
mod wasi;
mod wasmfn;
mod watchdog;

pub use fault::Fault;
pub use guest::{Guest, Limits, Run};
pub use loads::{Sandbox, Settings};
