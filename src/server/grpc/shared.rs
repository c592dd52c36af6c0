//! The state of a running server.

use std::io;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::router::Router;
use crate::server::Config;
use crate::server::admission::gate::Gate;
use crate::server::admission::scheduler::Scheduler;
use crate::server::telemetry::metrics::Metrics;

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
    pub request_memory: Gate,
}

impl Shared {
    pub(crate) fn new(config: Config) -> io::Result<Self> {
        let metrics = Arc::default();
        let scheduler = Arc::new(Scheduler::new(&config, &metrics)?);
        Ok(Self {
            router: Router::new(&scheduler)?,
            request_memory: Gate::memory(
                "request_memory",
                config.request_memory_mib.get(),
                &config,
                &metrics,
            ),
            closing: CancellationToken::new(),
            ending: CancellationToken::new(),
            callers: TaskTracker::new(),
            scheduler,
            metrics,
            config,
        })
    }
}
