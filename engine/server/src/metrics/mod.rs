//! Prometheus metrics. `docs/serve.md` lists them.

mod grpc;
mod kinds;

use prometheus::core::Collector;
use prometheus::{Histogram, HistogramOpts, IntGauge, Registry, TextEncoder};

pub use grpc::ServiceMetrics;
pub use kinds::{Failure, KindMetrics};

use crate::Config;

/// From a tenth of a millisecond, which a small template takes, to Crossplane's patience.
const LATENCY_BUCKETS: [f64; 14] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 20.0];

pub struct Metrics {
    registry: Registry,
    /// For each of [`SERVICES`](crate::SERVICES).
    pub services: [ServiceMetrics; 2],
    kinds: kinds::Kinds,
    pub queue_wait: Histogram,
    waiting: IntGauge,
    running: IntGauge,
    cache_bytes: IntGauge,
}

/// What is measured only when someone asks.
pub struct Snapshot {
    pub waiting: usize,
    pub running: usize,
    pub cache_bytes: u64,
}

impl Metrics {
    pub fn new(config: &Config) -> Self {
        let registry = Registry::new();
        #[cfg(target_os = "linux")]
        registry
            .register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))
            .expect("it is the first");
        let gauge = |name: &str, help: &str| register(&registry, IntGauge::new(name, help));
        gauge("tenon_queue_capacity", "How many calls may wait.").set(config.max_queue as i64);
        gauge("tenon_cores", "How many cores the server keeps busy at most.").set(config.cores as i64);
        let wait = latency("tenon_queue_wait_seconds", "How long calls waited for a worker.");
        Self {
            services: ServiceMetrics::register(&registry),
            kinds: kinds::Kinds::register(&registry),
            queue_wait: register(&registry, Histogram::with_opts(wait)),
            waiting: gauge("tenon_queue_depth", "Calls that are waiting for a worker."),
            running: gauge("tenon_calls_running", "Calls that are being rendered."),
            cache_bytes: gauge("tenon_template_cache_bytes", "The memory that compiled templates take."),
            registry,
        }
    }

    pub fn of_kind(&self, kind: &str) -> std::sync::Arc<KindMetrics> {
        self.kinds.get(kind)
    }

    pub fn text(&self, snapshot: &Snapshot) -> String {
        self.waiting.set(snapshot.waiting as i64);
        self.running.set(snapshot.running as i64);
        self.cache_bytes.set(snapshot.cache_bytes as i64);
        TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }
}

fn latency(name: &str, help: &str) -> HistogramOpts {
    HistogramOpts::new(name, help).buckets(LATENCY_BUCKETS.to_vec())
}

fn register<M: Collector + Clone + 'static>(registry: &Registry, metric: prometheus::Result<M>) -> M {
    let metric = metric.expect("its name and labels are constants, and valid");
    registry.register(Box::new(metric.clone())).expect("its name is used once");
    metric
}
