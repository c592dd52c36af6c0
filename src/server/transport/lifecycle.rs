//! Accepting connections, and draining them.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;

use super::connection::serve;
use crate::server::Config;
use crate::server::accept::accept;
use crate::server::admission::caller::Holder;
use crate::server::grpc::call::Connection;
use crate::server::grpc::shared::Shared;
use crate::server::http::probes::Probes;
use crate::server::threads::Threads;

/// How long a drain waits for a connection's first call, which may already be on its way.
const FIRST_CALL: Duration = Duration::from_millis(250);
/// After the grace period, the calls' last statuses have as long again to arrive, within these bounds.
const STATUS_TIME: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// A connection to the metrics port that is still open after this long is closed.
const PROBE_TIME: Duration = Duration::from_secs(5);
/// How often free memory is returned to the system.
const RELEASE_PERIOD: Duration = Duration::from_secs(2);

/// A server with its listeners, ready to run.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    metrics_listener: Option<TcpListener>,
    config: Config,
    pub(crate) process: Option<Process>,
}

/// What only the program that owns the process can provide.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Process {
    pub dropped_log_lines: fn() -> usize,
    /// Returns the calling thread's free memory to the system.
    pub release_memory: fn(),
}

impl Server {
    /// A server that will answer gRPC calls on `listener`.
    pub fn new(listener: TcpListener, config: Config) -> Self {
        Self { listener, metrics_listener: None, config, process: None }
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
        let shared = Shared::new(self.config)?;
        let config = &shared.config;
        let threads: Vec<_> = (0..config.threads.get())
            .map(|_| Threads::for_connections())
            .collect::<Result<_, _>>()?;
        let handles = || threads.iter().map(|thread| thread.handle.clone());

        // These end when the set is dropped.
        let mut chores = JoinSet::new();
        if let Some(listener) = self.metrics_listener {
            let dropped_log_lines = self.process.map(|process| process.dropped_log_lines);
            let (shared, threads) = (Arc::clone(&shared), handles().collect());
            chores.spawn(Probes { shared, threads, dropped_log_lines }.serve(listener, PROBE_TIME));
        }
        if let Some(tls) = &config.tls {
            chores.spawn(tls.clone().follow_renewals());
        }
        if let Some(process) = self.process {
            let workers = vec![shared.scheduler.pool.threads.handle.clone(); threads.len() + 1];
            let all = handles().chain(workers).collect();
            chores.spawn(release_memory(process.release_memory, all));
        }

        let until_closing = async {
            shutdown.await;
            tracing::info!(delay = ?config.drain_delay, grace = ?config.shutdown_grace, "draining");
            shared.serving.send_replace(false);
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
            let (calls, connections) = (shared.metrics.calls_in_flight.get(), connections.len());
            tracing::info!(calls, connections, "ending what is still open");
            shared.ending.cancel();
            let status_time = config.shutdown_grace.clamp(STATUS_TIME[0], STATUS_TIME[1]);
            timeout(status_time, drained).await.ok();
        }
        tracing::info!("stopped");
        Ok(())
    }
}

/// Calls `release` on each of `threads` now and then, for ever. An allocator tidies up only while
/// it is being used, so an idle server would keep the memory of its last busy moment.
async fn release_memory(release: fn(), threads: Vec<Handle>) {
    loop {
        sleep(RELEASE_PERIOD).await;
        join_all(threads.iter().map(|thread| thread.spawn(async move { release() }))).await;
        release();
    }
}

/// Deals connections to the threads in turn, for ever.
async fn accept_all(
    listener: TcpListener,
    shared: &Arc<Shared>,
    threads: &[Threads],
    tasks: &TaskTracker,
) {
    for thread in threads.iter().cycle() {
        let (socket, peer) = accept(&listener).await;
        let holder = Holder::connection(&shared.config);
        // A closed socket can carry no refusal.
        let Ok(place) = shared.scheduler.connections.place(&holder) else { continue };
        let open = shared.metrics.connections.clone();
        let connection = Connection { shared: Arc::clone(shared), holder };
        // Detached from this runtime, so that the chosen thread can adopt it.
        let socket = socket.into_std();
        thread.handle.spawn(tasks.track_future(async move {
            open.inc();
            if let Err(error) = async { serve(connection, socket?).await }.await {
                tracing::debug!(%peer, %error, "a connection failed");
            }
            drop(place);
            open.dec();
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
