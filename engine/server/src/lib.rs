//! The gRPC function server, and a client for other functions.
//!
//! I/O threads only move bytes. A call is peeked at to learn whose it is, waits its tenant's turn in a fair
//! queue, and is decoded, run and encoded by a worker thread. The server keeps no state but caches.

mod client;
mod codec;
mod config;
mod connections;
mod cork;
mod folders;
mod listener;
mod live_host;
mod logging;
mod metrics;
mod module_root;
mod queue;
mod routes;
mod runner;
mod tls;
mod workers;

use std::sync::Arc;

pub use client::{Client, ClientError, RemoteFunctions, check_address, connect};
pub use codec::RawCodec;
pub use config::{Config, Endpoint, StartError};
pub use logging::init_logging;

/// The protocol's declarations, as an encoded `FileDescriptorSet`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The service's names, the current one first.
const SERVICES: [&str; 2] = [
    "apiextensions.fn.proto.v1.FunctionRunnerService",
    "apiextensions.fn.proto.v1beta1.FunctionRunnerService",
];

/// The paths of its one method.
pub const METHODS: [&str; 2] = [
    "/apiextensions.fn.proto.v1.FunctionRunnerService/RunFunction",
    "/apiextensions.fn.proto.v1beta1.FunctionRunnerService/RunFunction",
];

/// Serves until SIGTERM or SIGINT, and then finishes the calls in flight.
pub fn serve(config: &Config) -> Result<(), StartError> {
    // One thread moves the bytes for several that render, and alone it needs no synchronisation.
    let mut runtime = match config.cores / 8 {
        0 => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime =
        runtime.worker_threads(1 + config.cores / 8).enable_all().build().map_err(StartError::Runtime)?;
    let tls = config.certificates.as_deref().map(tls::Certificates::load).transpose()?;
    let runner = Arc::new(runner::Runner::start(config)?);
    runtime.block_on(connections::serve(config, tls, runner))
}
