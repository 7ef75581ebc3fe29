//! One call, from its bytes to the bytes of its answer.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use tenon_fleet::Modules;
use tenon_pipeline::Call;
use tenon_pipeline::protocol::{Request, Response, Subject};
use tenon_pipeline::steps::{Builtin, Builtins};
use tenon_value::{Object, Str};
use tonic::Status;

use crate::folders::Folders;
use crate::live_host::LiveHost;
use crate::metrics::{Failure, KindMetrics, Metrics, Snapshot};
use crate::workers::{self, Workers};
use crate::{Config, StartError};

/// A request takes one more place in the queue for each this many bytes, which bounds the queue's memory.
const BYTES_PER_PLACE: usize = 256 << 10;

type Answer = Result<Bytes, Status>;

pub struct Runner {
    builtins: Builtins,
    folders: Folders,
    default_ttl: i64,
    workers: Workers<Answer>,
    pub metrics: Metrics,
}

impl Runner {
    pub fn start(config: &Config) -> Result<Self, StartError> {
        Ok(Self {
            builtins: Builtins::new(config.steps.clone())
                .with_sandbox(Arc::new(Modules::online(&config.modules))),
            folders: Folders::new(config)?,
            default_ttl: config.steps.ttl,
            workers: Workers::start(config.cores, config.max_queue).map_err(StartError::Runtime)?,
            metrics: Metrics::new(config),
        })
    }

    /// Queues a call and waits for its answer.
    pub async fn call(self: &Arc<Self>, message: Bytes, deadline: Option<Instant>) -> Answer {
        let (arrived, subject) = (Instant::now(), Subject::of(&message));
        let (tenant, metrics) = (tenant_of(&subject), self.metrics.of_kind(subject.kind));
        let pending = metrics.watch(arrived);
        let (runner, of_kind) = (Arc::clone(self), Arc::clone(&metrics));
        let queued = self.workers.run(&tenant, 1 + message.len() / BYTES_PER_PLACE, move || {
            runner.metrics.queue_wait.observe(arrived.elapsed().as_secs_f64());
            runner.run(&message, deadline, &of_kind)
        });
        let outcome = match deadline {
            Some(deadline) => {
                tokio::time::timeout_at(deadline.into(), queued).await.unwrap_or_else(|_| Ok(Err(too_late())))
            }
            None => queued.await,
        };
        let answer = outcome.unwrap_or_else(|failure| {
            Err(match failure {
                workers::Failure::QueueFull => {
                    Status::resource_exhausted("too many calls are waiting; try again later")
                }
                workers::Failure::Panicked => Status::internal("tenon has a bug; its log says where"),
            })
        });
        pending.finish(answer.as_ref().err());
        if let Err(status) = &answer {
            tracing::debug!(%tenant, code = ?status.code(), "Refused a call: {}", status.message());
        }
        answer
    }

    pub fn metrics_text(&self) -> String {
        let (waiting, running) = self.workers.load();
        self.metrics.text(&Snapshot { waiting, running, cache_bytes: self.builtins.cache_bytes() })
    }

    fn run(&self, message: &Bytes, deadline: Option<Instant>, metrics: &KindMetrics) -> Answer {
        let request =
            Request::decode(message).map_err(|error| Status::invalid_argument(error.to_string()))?;
        let mut host = LiveHost::new(deadline);
        let mut call = Call::new(&mut host);
        call.module_log = tracing::enabled!(tracing::Level::DEBUG).then(Vec::new);
        let response = self.builtins.run(Builtin::ByRequest, &request, &self.folders, &mut call);
        call.cache_hit.iter().for_each(|&hit| metrics.count_lookup(hit));

        // Of a request, only what names it is ever logged.
        let (xr, tag) = (request.composite(), request.meta.as_ref().map_or("", |meta| &meta.tag));
        for line in call.module_log.iter().flatten() {
            tracing::debug!(
                tag,
                kind = xr.kind(),
                namespace = xr.namespace(),
                name = xr.name(),
                line,
                "A module said"
            );
        }
        let response = match response {
            Ok(response) => {
                if response.fatal().is_some() {
                    metrics.fail(Failure::Fatal);
                }
                tracing::debug!(
                    tag,
                    kind = xr.kind(),
                    namespace = xr.namespace(),
                    name = xr.name(),
                    "Ran a step"
                );
                response
            }
            Err(_) if deadline.is_some_and(|deadline| Instant::now() >= deadline) => return Err(too_late()),
            Err(error) => {
                metrics.fail(if error.code == "limit" { Failure::Limit } else { Failure::Fatal });
                let position = error.location().map(ToString::to_string);
                tracing::debug!(
                    tag,
                    kind = xr.kind(),
                    namespace = xr.namespace(),
                    name = xr.name(),
                    code = error.code,
                    position,
                    "A step failed"
                );
                Response::fatal_to(&request, self.default_ttl, error.to_string())
            }
        };
        Ok(match call.other_response_fields {
            Some(others) => [response.encode(), others].concat().into(),
            None => response.encode(),
        })
    }
}

fn too_late() -> Status {
    Status::deadline_exceeded("the caller's deadline passed")
}

/// The namespace of the claim or XR; an XR without one is a tenant of its own.
fn tenant_of(subject: &Subject<'_>) -> Str {
    const MAX_NAME: usize = 253;
    let short = |text: &'_ str| Str::from(&text[..text.floor_char_boundary(MAX_NAME)]);
    match subject.namespace {
        "" => short(subject.kind) + "/" + short(subject.name).as_str(),
        namespace => short(namespace),
    }
}
