//! The series of Crossplane's Go SDK, so that existing dashboards and alerts go on working.

use std::time::Duration;

use prometheus::{Histogram, HistogramVec, IntCounter, IntCounterVec, Opts, Registry};
use tonic::Code;

use super::{latency, register};
use crate::SERVICES;

const LABELS: [&str; 4] = ["grpc_type", "grpc_service", "grpc_method", "grpc_code"];

/// Go's names for the status codes, by number.
const CODES: [&str; 17] = [
    "OK",
    "Canceled",
    "Unknown",
    "InvalidArgument",
    "DeadlineExceeded",
    "NotFound",
    "AlreadyExists",
    "PermissionDenied",
    "ResourceExhausted",
    "FailedPrecondition",
    "Aborted",
    "OutOfRange",
    "Unimplemented",
    "Internal",
    "Unavailable",
    "DataLoss",
    "Unauthenticated",
];

pub struct ServiceMetrics {
    pub started: IntCounter,
    pub received: IntCounter,
    sent: IntCounter,
    handled: [IntCounter; CODES.len()],
    handling: Histogram,
}

impl ServiceMetrics {
    pub(super) fn register(registry: &Registry) -> [Self; 2] {
        let counter = |name: &str, help: &str, labels: usize| {
            register(registry, IntCounterVec::new(Opts::new(name, help), &LABELS[..labels]))
        };
        let started = counter("grpc_server_started_total", "Calls that have begun.", 3);
        let received = counter("grpc_server_msg_received_total", "Requests that were received whole.", 3);
        let sent = counter("grpc_server_msg_sent_total", "Responses that were sent.", 3);
        let handled = counter("grpc_server_handled_total", "Calls that have ended, by status.", 4);
        let handling = latency("grpc_server_handling_seconds", "How long calls took.");
        let handling = register(registry, HistogramVec::new(handling, &LABELS[..3]));
        SERVICES.map(|service| {
            let labels = ["unary", service, "RunFunction"];
            Self {
                started: started.with_label_values(&labels),
                received: received.with_label_values(&labels),
                sent: sent.with_label_values(&labels),
                handled: CODES.map(|code| handled.with_label_values(&[&labels[..], &[code]].concat())),
                handling: handling.with_label_values(&labels),
            }
        })
    }

    pub fn finish(&self, code: Code, duration: Duration) {
        self.sent.inc_by((code == Code::Ok).into());
        self.handled[code as usize].inc();
        self.handling.observe(duration.as_secs_f64());
    }
}
