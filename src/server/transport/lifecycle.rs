//! Accepting connections, and draining them.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tonic_health::ServingStatus;

use super::connection::Connections;
use crate::server::Config;
use crate::server::accept::accept;
use crate::server::grpc::shared::Shared;
use crate::server::http::probes;
use crate::server::telemetry::metrics::Counted;
use crate::server::threads::Threads;

/// How long a drain waits for a connection's first call, which may already be on its way.
const FIRST_CALL: Duration = Duration::from_millis(250);
/// After the grace period, last statuses have as long again to arrive, within these bounds.
const LAST_STATUS: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(1));

/// A server with its listeners, ready to run.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    metrics_listener: Option<TcpListener>,
    config: Config,
}

impl Server {
    /// A server that will answer gRPC calls on `listener`.
    pub fn new(listener: TcpListener, config: Config) -> Self {
        Self { listener, metrics_listener: None, config }
    }

    /// Also serves `/metrics`, `/livez` and `/readyz` on `listener`, in plain HTTP.
    #[must_use]
    pub fn with_metrics(self, listener: TcpListener) -> Self {
        Self { metrics_listener: Some(listener), ..self }
    }

    /// Serves until `shutdown` completes, and then drains: health turns `NOT_SERVING`, and after
    /// the drain delay connections get GOAWAY. Calls have the grace period to finish, and the rest
    /// end with `UNAVAILABLE`. No client can make this take longer.
    ///
    /// Dropping the future stops the server at once.
    ///
    /// # Errors
    ///
    /// If the server's threads cannot be started.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> io::Result<()> {
        let shared = Arc::new(Shared::new(self.config)?);
        let config = &shared.config;
        let threads: Vec<_> = (0..config.threads.get())
            .map(|_| Threads::for_connections())
            .collect::<Result<_, _>>()?;
        shared.router.report(ServingStatus::Serving).await;
        let draining = CancellationToken::new();
        let _probes = self.metrics_listener.map(|listener| {
            AbortOnDropHandle::new(tokio::spawn(probes::serve(
                listener,
                Arc::clone(&shared.metrics),
                draining.clone(),
            )))
        });

        let until_closing = async {
            shutdown.await;
            tracing::info!(delay = ?config.drain_delay, grace = ?config.shutdown_grace, "draining");
            draining.cancel();
            shared.router.report(ServingStatus::NotServing).await;
            sleep(config.drain_delay).await;
        };
        let connections = TaskTracker::new();
        tokio::select! {
            biased;
            () = accept_all(self.listener, &shared, &threads, &connections) => {}
            () = until_closing => {}
        }

        shared.closing.cancel();
        let mut drained = pin!(drained(&connections, &shared.callers));
        if timeout(config.shutdown_grace, &mut drained).await.is_err() {
            tracing::info!(
                calls = shared.metrics.calls_in_flight.get(),
                connections = connections.len(),
                "ending what is still open"
            );
            shared.ending.cancel();
            timeout(config.shutdown_grace.clamp(LAST_STATUS.0, LAST_STATUS.1), drained).await.ok();
        }
        tracing::info!("stopped");
        Ok(())
    }
}

/// Deals connections to the threads in turn, for ever.
async fn accept_all(
    listener: TcpListener,
    shared: &Arc<Shared>,
    threads: &[Threads],
    tasks: &TaskTracker,
) {
    let connections = Arc::new(Connections::new(shared));
    for thread in threads.iter().cycle() {
        let (socket, peer) = accept(&listener).await;
        let open = Counted::new(&shared.metrics.connections);
        if open.total > shared.config.max_connections.get().into() {
            shared.metrics.refused("connections");
            continue;
        }
        let (connections, socket) = (Arc::clone(&connections), socket.into_std());
        thread.handle.spawn(tasks.track_future(async move {
            let _open = open;
            if let Err(error) = async { connections.serve(socket?).await }.await {
                tracing::debug!(%peer, %error, "a connection failed");
            }
        }));
    }
}

/// Waits until every connection that makes a call has closed. Only its close shows that a client
/// has all its answers.
async fn drained(connections: &TaskTracker, callers: &TaskTracker) {
    connections.close();
    callers.close();
    timeout(FIRST_CALL, connections.wait()).await.ok();
    callers.wait().await;
}
