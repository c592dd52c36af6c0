//! The state of a running server.

use std::io;
use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::server::Config;
use crate::server::admission::scheduler::Scheduler;
use crate::server::telemetry::metrics::Metrics;

/// What all calls and connections share.
pub(crate) struct Shared {
    pub config: Config,
    pub metrics: Arc<Metrics>,
    pub scheduler: Arc<Scheduler>,
    /// What the health service says.
    pub serving: watch::Sender<bool>,
    /// Connections are being sent GOAWAY, and calls without an end of their own stop.
    pub closing: CancellationToken,
    /// The grace period is over, and every call stops.
    pub ending: CancellationToken,
    /// The open connections that have made a call. Their answers may still be on the way.
    pub callers: TaskTracker,
}

impl Shared {
    pub(crate) fn new(config: Config) -> io::Result<Arc<Self>> {
        let metrics = Arc::default();
        Ok(Arc::new(Self {
            scheduler: Arc::new(Scheduler::new(&config, &metrics)?),
            serving: watch::Sender::new(true),
            closing: CancellationToken::new(),
            ending: CancellationToken::new(),
            callers: TaskTracker::new(),
            metrics,
            config,
        }))
    }
}
