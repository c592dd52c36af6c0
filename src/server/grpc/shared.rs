//! The state of a running server.

use std::io;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::intake::Intake;
use super::router::Router;
use crate::server::Config;
use crate::server::admission::gate::Gate;
use crate::server::admission::scheduler::Scheduler;
use crate::server::telemetry::metrics::Metrics;

/// Reflection streams open on the whole server. Each can hold a window of unread requests.
const MAX_CONVERSATIONS: u32 = 128;

/// What all calls and connections share.
pub(crate) struct Shared {
    pub config: Config,
    pub metrics: Arc<Metrics>,
    pub router: Router,
    /// Connections are being sent GOAWAY, and calls without an end of their own stop.
    pub closing: CancellationToken,
    /// The grace period is over, and every call stops.
    pub ending: CancellationToken,
    /// The open connections that have made a call. Their answers may still be on the way.
    pub callers: TaskTracker,
    pub scheduler: Arc<Scheduler>,
    pub(super) intake: Intake,
    /// The places for open calls, by their `Kind`.
    pub(super) calls: Gate,
    pub(super) watches: Gate,
    pub(super) conversations: Gate,
}

impl Shared {
    /// Reads and drops the rest of a refused request, within bounds.
    pub(crate) async fn discard(&self, body: tonic::body::Body) {
        Box::pin(self.intake.discard(body)).await;
    }

    pub(crate) fn new(config: Config, metrics: Metrics) -> io::Result<Self> {
        let metrics = Arc::new(metrics);
        let gate = |name, count: u32| Gate::new(name, count.into(), &config, &metrics);
        let scheduler = Arc::new(Scheduler::new(&config, &metrics)?);
        Ok(Self {
            router: Router::new(&scheduler),
            intake: Intake::new(&config, &metrics),
            calls: gate("calls", config.max_calls.get()),
            watches: gate("watches", config.max_watches.get()),
            conversations: gate("reflection", MAX_CONVERSATIONS),
            closing: CancellationToken::new(),
            ending: CancellationToken::new(),
            callers: TaskTracker::new(),
            scheduler,
            metrics,
            config,
        })
    }
}
