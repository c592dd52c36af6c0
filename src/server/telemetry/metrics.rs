//! The Prometheus metrics.

use std::sync::{Mutex, PoisonError, Weak};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};
use tonic::Code;

/// Values are static, so no caller can make a new series.
type Labels<const N: usize> = [(&'static str, &'static str); N];

#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    sources: Mutex<Vec<Weak<dyn Publish>>>,
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    refusals: Family<Labels<1>, Counter>,
    used: Family<Labels<1>, Gauge>,
    offered: Family<Labels<1>, Gauge>,
    lent: Family<Labels<1>, Counter>,
    waiting: Family<Labels<1>, Gauge>,
    pub calls_in_flight: Gauge,
    pub connections: Gauge,
}

/// A source that updates its series only when they are scraped. Updating a shared series on every
/// call would make the threads contend for it.
pub(crate) trait Publish: Send + Sync {
    fn publish(&self);
}

/// The series of one resource.
#[derive(Debug)]
pub(crate) struct ResourceMetrics {
    pub used: Gauge,
    pub offered: Gauge,
    pub lent: Counter,
    pub waiting: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("eggladder"),
            sources: Mutex::default(),
            calls: Family::default(),
            // From 25 microseconds to 105 seconds.
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(25e-6, 2.0, 23))
            }),
            refusals: Family::default(),
            used: Family::default(),
            offered: Family::default(),
            lent: Family::default(),
            waiting: Family::default(),
            calls_in_flight: Gauge::default(),
            connections: Gauge::default(),
        };
        let registry = &mut metrics.registry;
        registry.register(
            "calls",
            "Finished calls, by method and final status",
            metrics.calls.clone(),
        );
        registry.register_with_unit(
            "call_duration",
            "How long calls took",
            Unit::Seconds,
            metrics.durations.clone(),
        );
        registry.register(
            "refusals",
            "Calls and connections turned away or dropped, by bound",
            metrics.refusals.clone(),
        );
        registry.register("resource_used", "Places or bytes in use", metrics.used.clone());
        registry.register(
            "resource_offered",
            "Places or bytes in use that a newcomer may take, since their holders are stalled or idle",
            metrics.offered.clone(),
        );
        registry.register(
            "resource_waiting",
            "Calls in the queue for a resource",
            metrics.waiting.clone(),
        );
        registry.register("resource_lent", "Places or bytes ever lent", metrics.lent.clone());
        registry.register("calls_in_flight", "Open calls", metrics.calls_in_flight.clone());
        registry.register("connections", "Open connections", metrics.connections.clone());
        metrics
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

    pub(crate) fn resource(&self, name: &'static str) -> ResourceMetrics {
        let labels = [("resource", name)];
        ResourceMetrics {
            used: self.used.get_or_create_owned(&labels),
            offered: self.offered.get_or_create_owned(&labels),
            lent: self.lent.get_or_create_owned(&labels),
            waiting: self.waiting.get_or_create_owned(&labels),
        }
    }

    pub(crate) fn add_source(&self, source: Weak<dyn Publish>) {
        self.sources.lock().unwrap_or_else(PoisonError::into_inner).push(source);
    }

    pub(crate) fn report_dropped_logs(&mut self, lines: Counter) {
        self.registry.register(
            "dropped_log_lines",
            "Log lines lost because the log's reader was too slow",
            lines,
        );
    }

    /// Everything, in the OpenMetrics text format.
    pub(crate) fn encode(&self) -> String {
        let sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        sources.iter().filter_map(Weak::upgrade).for_each(|source| source.publish());
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string cannot fail");
        text
    }
}

/// One thing, counted in a gauge for as long as this lives.
#[derive(Debug)]
pub(crate) struct Counted {
    gauge: Gauge,
}

impl Counted {
    pub(crate) fn new(gauge: &Gauge) -> Self {
        gauge.inc();
        Self { gauge: gauge.clone() }
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.gauge.dec();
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
