//! The series by XR kind. Callers choose the kinds, so only so many get series of their own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use prometheus::{Histogram, HistogramVec, IntCounter, IntCounterVec, Opts, Registry};
use tonic::{Code, Status};

use super::{latency, register};

const MAX_KINDS: usize = 100;

/// Stands for all kinds past the limit, and for what cannot be a kind.
const OTHER: &str = "(other)";

/// Why a call did not compose anything.
#[derive(Clone, Copy)]
pub enum Failure {
    Fatal,
    Limit,
    Deadline,
    Overload,
    Malformed,
    Panic,
}

impl Failure {
    const NAMES: [&str; 6] = ["fatal", "limit", "deadline", "overload", "malformed", "panic"];

    fn of(status: &Status) -> Self {
        match status.code() {
            Code::DeadlineExceeded => Self::Deadline,
            Code::ResourceExhausted => Self::Overload,
            Code::InvalidArgument => Self::Malformed,
            _ => Self::Panic,
        }
    }
}

pub struct KindMetrics {
    duration: Histogram,
    failures: [IntCounter; Failure::NAMES.len()],
    /// Misses, then hits.
    lookups: [IntCounter; 2],
}

impl KindMetrics {
    pub fn watch(&self, arrived: Instant) -> Pending<'_> {
        Pending { metrics: self, arrived, failure: Some(Failure::Deadline) }
    }

    pub fn fail(&self, failure: Failure) {
        self.failures[failure as usize].inc();
    }

    pub fn count_lookup(&self, hit: bool) {
        self.lookups[usize::from(hit)].inc();
    }
}

/// Counts a call when it ends. A caller whose deadline passes hangs up, usually before the server's own timer
/// fires, so a call that is dropped unanswered counts as having missed it.
pub struct Pending<'a> {
    metrics: &'a KindMetrics,
    arrived: Instant,
    failure: Option<Failure>,
}

impl Pending<'_> {
    pub fn finish(mut self, error: Option<&Status>) {
        self.failure = error.map(Failure::of);
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.metrics.duration.observe(self.arrived.elapsed().as_secs_f64());
        self.failure.iter().for_each(|&failure| self.metrics.fail(failure));
    }
}

pub(super) struct Kinds {
    known: Mutex<HashMap<String, Arc<KindMetrics>>>,
    duration: HistogramVec,
    failures: IntCounterVec,
    lookups: IntCounterVec,
}

impl Kinds {
    pub fn register(registry: &Registry) -> Self {
        let counter = |name: &str, help: &str, label| {
            register(registry, IntCounterVec::new(Opts::new(name, help), &["kind", label]))
        };
        let duration = latency("tenon_call_duration_seconds", "How long calls took, waiting included.");
        Self {
            known: Mutex::default(),
            duration: register(registry, HistogramVec::new(duration, &["kind"])),
            failures: counter(
                "tenon_call_failures_total",
                "Calls that ended in a fatal result or an error.",
                "reason",
            ),
            lookups: counter(
                "tenon_template_cache_lookups_total",
                "Look-ups of compiled templates.",
                "result",
            ),
        }
    }

    pub fn get(&self, kind: &str) -> Arc<KindMetrics> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let is_a_kind = (1..=63).contains(&kind.len())
            && kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let label =
            if is_a_kind && (known.len() < MAX_KINDS || known.contains_key(kind)) { kind } else { OTHER };
        if let Some(metrics) = known.get(label) {
            return Arc::clone(metrics);
        }
        let metrics = Arc::new(KindMetrics {
            duration: self.duration.with_label_values(&[label]),
            failures: Failure::NAMES.map(|reason| self.failures.with_label_values(&[label, reason])),
            lookups: ["miss", "hit"].map(|result| self.lookups.with_label_values(&[label, result])),
        });
        known.insert(label.to_owned(), Arc::clone(&metrics));
        metrics
    }
}
