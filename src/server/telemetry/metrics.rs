//! The Prometheus metrics.

use std::time::Duration;

use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tonic::Code;

/// Values are static, so no caller can make a new series.
type Labels<const N: usize> = [(&'static str, &'static str); N];

/// What is counted as it happens.
pub(crate) struct Metrics {
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    refusals: Family<Labels<1>, Counter>,
    pub calls_in_flight: Gauge,
    pub connections: Gauge,
}

/// The state of one resource. It is read at each scrape, since threads would contend for a series
/// that every call updated.
pub(crate) struct Usage {
    pub name: &'static str,
    pub used: u64,
    pub offered: u64,
    pub lent: u64,
    pub waiting: usize,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            calls: Family::default(),
            // From 25 microseconds to 105 seconds.
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(25e-6, 2.0, 23))
            }),
            refusals: Family::default(),
            calls_in_flight: Gauge::default(),
            connections: Gauge::default(),
        }
    }
}

impl Metrics {
    pub(crate) fn finished(&self, method: &'static str, code: Code, duration: Duration) {
        self.calls.get_or_create(&[("method", method), ("code", code_name(code))]).inc();
        self.durations.get_or_create(&[("method", method)]).observe(duration.as_secs_f64());
    }

    pub(crate) fn refused(&self, bound: &'static str) {
        self.refusals.get_or_create(&[("bound", bound)]).inc();
    }

    /// Everything, in the OpenMetrics text format.
    pub(crate) fn encode(&self, resources: &[Usage], dropped_log_lines: Option<usize>) -> String {
        let [used, offered, waiting] = <[Family<Labels<1>, Gauge>; 3]>::default();
        let lent = Family::<Labels<1>, Counter>::default();
        for usage in resources {
            // Added, since two gates may share a name.
            let labels = [("resource", usage.name)];
            used.get_or_create(&labels).inc_by(usage.used.cast_signed());
            offered.get_or_create(&labels).inc_by(usage.offered.cast_signed());
            waiting.get_or_create(&labels).inc_by(usage.waiting as i64);
            lent.get_or_create(&labels).inc_by(usage.lent);
        }
        let mut all = Registry::with_prefix("eggladder");
        all.register("calls", "Finished calls, by method and final status", self.calls.clone());
        all.register("call_duration_seconds", "How long calls took", self.durations.clone());
        all.register("refusals", "Those turned away or dropped, by bound", self.refusals.clone());
        all.register("resource_used", "Places or bytes in use", used);
        all.register(
            "resource_offered",
            "Those of them whose holders are stalled or idle",
            offered,
        );
        all.register("resource_waiting", "Calls in the queue for a resource", waiting);
        all.register("resource_lent", "Places or bytes ever lent", lent);
        all.register("calls_in_flight", "Open calls", self.calls_in_flight.clone());
        all.register("connections", "Open connections", self.connections.clone());
        if let Some(lines) = dropped_log_lines {
            let help = "Log lines lost because the log's reader was too slow";
            all.register("dropped_log_lines", help, ConstCounter::new(lines as u64));
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &all)
            .expect("writing to a string cannot fail");
        text
    }
}

/// A status code as the gRPC specification spells it.
pub(crate) fn code_name(code: Code) -> &'static str {
    #[rustfmt::skip]
    const NAMES: [&str; 17] = [
        "OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND",
        "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED",
        "OUT_OF_RANGE", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED",
    ];
    NAMES[code as usize]
}
