//! Calls a function at a gRPC address, as Crossplane does.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::uri::PathAndQuery;
use tenon_pipeline::protocol::{Request, Response};
use tokio::runtime::Runtime;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};

use crate::METHODS;
use crate::codec::RawCodec;

/// Why a function gave no response.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The address is of no known form.
    #[error("that is not an address such as `localhost:9443` or `unix:///path`")]
    Address,
    /// The call failed.
    #[error("{}", describe(.0))]
    Call(Box<Status>),
}

fn describe(status: &Status) -> String {
    let root_cause = std::iter::successors(status.source(), |&error| error.source()).last();
    let cause = root_cause.map_or_else(|| status.message().to_owned(), ToString::to_string);
    // This is how a TLS alert looks when it is read as HTTP/2.
    let hint =
        if cause.contains("frame with invalid size") { "; was it started with --insecure?" } else { "" };
    format!("{:?}: {cause}{hint}", status.code())
}

/// Prepares a plain-text connection to `host:port`, `dns:///host:port` or `unix:///path`. Needs a runtime.
pub fn connect(address: &str) -> Result<Client, ClientError> {
    Ok(endpoint(address)?.connect_lazy().into())
}

/// Checks that [`connect`] can read an address.
pub fn check_address(address: &str) -> Result<(), ClientError> {
    endpoint(address).map(drop)
}

fn endpoint(address: &str) -> Result<Endpoint, ClientError> {
    // The URI parser would take any other port for 80.
    let has_port = address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let uri = match address.strip_prefix("dns:///").unwrap_or(address) {
        socket if socket.starts_with("unix:") => socket.to_owned(),
        other if other.contains(['/', '?', '#', '@']) || !has_port => return Err(ClientError::Address),
        port if port.starts_with(':') => format!("http://localhost{port}"),
        host_and_port => format!("http://{host_and_port}"),
    };
    Endpoint::from_shared(uri).map_err(|_| ClientError::Address)
}

/// A connection to a function. Clones share it.
#[derive(Clone)]
pub struct Client(Grpc<Channel>);

impl From<Channel> for Client {
    fn from(channel: Channel) -> Self {
        Self(Grpc::new(channel).max_decoding_message_size(Response::MAX_BYTES))
    }
}

impl Client {
    /// Sends the bytes of a request to one of the [`METHODS`].
    pub async fn call(
        &mut self,
        method: &'static str,
        message: Bytes,
        timeout: Option<Duration>,
    ) -> Result<Bytes, Status> {
        self.0.ready().await.map_err(|error| Status::from_error(error.into()))?;
        let mut request = tonic::Request::new(message);
        timeout.iter().for_each(|&timeout| request.set_timeout(timeout));
        Ok(self.0.unary(request, PathAndQuery::from_static(method), RawCodec).await?.into_inner())
    }

    /// Runs the function, through the protocol's beta version if it has no other.
    pub async fn run(&mut self, request: &Request, timeout: Option<Duration>) -> Result<Response, Status> {
        let message = request.encode();
        let answer = match self.call(METHODS[0], message.clone(), timeout).await {
            Err(status) if status.code() == Code::Unimplemented => {
                self.call(METHODS[1], message, timeout).await
            }
            answer => answer,
        };
        Response::decode(&answer?).map_err(|error| Status::internal(error.to_string()))
    }
}

/// Calls functions from threads that are not async. Until the first call it starts nothing.
#[derive(Default)]
pub struct RemoteFunctions {
    clients: Mutex<HashMap<String, Client>>,
    runtime: OnceLock<std::io::Result<Runtime>>,
}

impl tenon_fleet::Remote for RemoteFunctions {
    fn call(
        &self,
        address: &str,
        request: &Request,
        deadline: Option<Instant>,
    ) -> Result<Response, Box<dyn Error>> {
        let runtime = self.runtime.get_or_init(|| {
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()
        });
        runtime.as_ref().map_err(ToString::to_string)?.block_on(async {
            let timeout = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let mut client = self.client(address)?;
            // Connecting is not covered by the call's own timeout.
            let answer =
                tokio::time::timeout(timeout.unwrap_or(Duration::MAX), client.run(request, timeout)).await;
            // Three timers race, and each has its own words.
            let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            let answer = answer.ok().filter(|answer| answer.is_ok() || !is_late);
            let answer =
                answer.unwrap_or_else(|| Err(Status::deadline_exceeded("it did not answer in time")));
            Ok(answer.map_err(|status| ClientError::Call(status.into()))?)
        })
    }
}

impl RemoteFunctions {
    fn client(&self, address: &str) -> Result<Client, ClientError> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if !clients.contains_key(address) {
            clients.insert(address.to_owned(), connect(address)?);
        }
        Ok(clients[address].clone())
    }
}
