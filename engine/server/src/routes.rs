//! The gRPC services: the function, health and reflection.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{HeaderValue, Request, Response};
use hyper::body::Incoming;
use tonic::body::Body;
use tonic::codegen::Service;
use tonic::server::{Grpc, NamedService, UnaryService};
use tonic::{Code, Status};
use tonic_health::ServingStatus;
use tonic_health::server::{HealthReporter, health_reporter};

use crate::codec::RawCodec;
use crate::metrics::ServiceMetrics;
use crate::runner::Runner;
use crate::{DESCRIPTORS, METHODS, SERVICES};

type Routed = Result<Response<Body>, Infallible>;
type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;
type Handler = Box<dyn Fn(Request<Incoming>) -> Boxed<Routed> + Send + Sync>;

pub struct Routes {
    runner: Arc<Runner>,
    max_request_bytes: usize,
    health: HealthReporter,
    /// The other services, by name.
    others: [(&'static str, Handler); 3],
}

impl Routes {
    pub async fn new(runner: Arc<Runner>, max_request_bytes: usize) -> Self {
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let (health, health_service) = health_reporter();
        let others = [
            handler(health_service),
            handler(reflection().build_v1().expect("the descriptors were compiled with this program")),
            handler(reflection().build_v1alpha().expect("the descriptors were compiled with this program")),
        ];
        let routes = Self { runner, max_request_bytes, health, others };
        routes.report(ServingStatus::Serving).await;
        routes
    }

    /// Tells those who watch the server's health, and then ends their streams so that they do not hold it up.
    pub async fn report_not_serving(&self) {
        self.report(ServingStatus::NotServing).await;
        for service in SERVICES.into_iter().chain([""]) {
            self.health.clone().clear_service_status(service).await;
        }
    }

    async fn report(&self, status: ServingStatus) {
        for service in SERVICES.into_iter().chain([""]) {
            self.health.set_service_status(service, status).await;
        }
    }

    pub async fn route(self: Arc<Self>, request: Request<Incoming>) -> Routed {
        let path = request.uri().path();
        if let Some(version) = METHODS.iter().position(|method| *method == path) {
            return Ok(self.run_function(version, request).await);
        }
        match self.others.iter().find(|(name, _)| path.split('/').nth(1) == Some(name)) {
            Some((_, handler)) => handler(request).await,
            None => Ok(Status::unimplemented("there is no such method").into_http()),
        }
    }

    async fn run_function(&self, version: usize, request: Request<Incoming>) -> Response<Body> {
        let mut tally = Tally::start(&self.runner.metrics.services[version]);
        let deadline = request
            .headers()
            .get("grpc-timeout")
            .and_then(parse_timeout)
            .and_then(|timeout| tally.started.checked_add(timeout));
        let function = Function { runner: Arc::clone(&self.runner), version, deadline };
        let mut response = Grpc::new(RawCodec)
            .max_decoding_message_size(self.max_request_bytes)
            .unary(function, request)
            .await;
        tally.code = response.extensions().get::<Status>().map_or(Code::Ok, Status::code);
        // tonic says OUT_OF_RANGE for a request that is too large, where Go's gRPC says RESOURCE_EXHAUSTED.
        if tally.code == Code::OutOfRange {
            tally.code = Code::ResourceExhausted;
            let message = format!(
                "the request is larger than {} bytes; see --max-recv-message-size",
                self.max_request_bytes
            );
            response = Status::resource_exhausted(message).into_http();
        }
        response
    }
}

fn handler<S>(service: S) -> (&'static str, Handler)
where
    S: Service<Request<Incoming>, Response = Response<Body>, Error = Infallible, Future = Boxed<Routed>>,
    S: NamedService + Clone + Send + Sync + 'static,
{
    (S::NAME, Box::new(move |request| service.clone().call(request)))
}

struct Function {
    runner: Arc<Runner>,
    version: usize,
    deadline: Option<Instant>,
}

impl UnaryService<Bytes> for Function {
    type Response = Bytes;
    type Future = Boxed<Result<tonic::Response<Bytes>, Status>>;

    fn call(&mut self, request: tonic::Request<Bytes>) -> Self::Future {
        let (runner, deadline) = (Arc::clone(&self.runner), self.deadline);
        runner.metrics.services[self.version].received.inc();
        Box::pin(async move { runner.call(request.into_inner(), deadline).await.map(tonic::Response::new) })
    }
}

/// Counts a call when it ends, also if that is because the caller went away.
struct Tally<'a> {
    metrics: &'a ServiceMetrics,
    started: Instant,
    code: Code,
}

impl<'a> Tally<'a> {
    fn start(metrics: &'a ServiceMetrics) -> Self {
        metrics.started.inc();
        Self { metrics, started: Instant::now(), code: Code::Cancelled }
    }
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        self.metrics.finish(self.code, self.started.elapsed());
    }
}

/// Reads `grpc-timeout`: a count, and a letter for its unit.
fn parse_timeout(header: &HeaderValue) -> Option<Duration> {
    let (count, unit) = header.to_str().ok()?.split_at_checked(header.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
