//! The server's settings.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use http::HeaderValue;

use super::Tls;

/// How the server behaves. Start from [`Config::default`] and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Threads for connections, and as many again for a connection's heavy work. The pool has one
    /// more, so that no connection can hold it all. One a core by default.
    pub threads: NonZeroUsize,
    /// Heavy unary calls that run at once; more wait in the queue. With `None`, memory alone limits them.
    pub max_jobs: Option<NonZeroU32>,
    /// MiB that heavy calls and streams may hold together; more wait in the queue.
    pub work_memory_mib: NonZeroU32,
    /// MiB that large requests may hold together while they are read; more wait in the queue.
    pub request_memory_mib: NonZeroU32,
    /// Calls that may wait for each of those three bounds; more get `UNAVAILABLE`.
    pub queue_length: u32,
    /// A call that has waited this long gets `UNAVAILABLE`.
    pub queue_timeout: Duration,
    /// A unary call that takes longer gets `DEADLINE_EXCEEDED`.
    pub max_call_time: Duration,
    /// A call is dropped if its reader takes no message, or its request is still arriving, after this long.
    /// So is a finished connection that its client has not closed.
    ///
    /// With the default, [`Duration::MAX`], a stalled call is dropped only when another needs what it
    /// holds, and a request or a closing connection has 30 seconds.
    pub stall_timeout: Duration,
    /// A further connection takes the place of an idle one, or else is closed at once.
    pub max_connections: NonZeroU32,
    /// A connection that has been idle this long, or an endless call as old, gives its place to a
    /// newcomer who finds none free.
    pub min_idle_time: Duration,
    /// Calls open on one connection; the client holds back any more.
    pub max_streams: NonZeroU32,
    /// Calls open on the whole server; more get `UNAVAILABLE`, except health checks and reflection.
    pub max_calls: NonZeroU32,
    /// Health watches open on the whole server; more get `UNAVAILABLE`.
    pub max_watches: NonZeroU32,
    /// An older connection is sent GOAWAY, so that clients spread over new replicas. Its calls finish.
    /// Each connection's age is varied by up to a tenth, so that they do not all return at once.
    pub max_connection_age: Option<Duration>,
    /// A connection that has not finished its TLS and HTTP greeting by then is closed.
    /// So is an HTTP/1 connection that has been idle this long between requests.
    pub handshake_timeout: Duration,
    /// On shutdown, how long to go on serving after health turns `NOT_SERVING`.
    pub drain_delay: Duration,
    /// How long calls then have to finish, before they get `UNAVAILABLE`.
    pub shutdown_grace: Duration,
    /// Serve TLS, in place of plain text.
    pub tls: Option<Tls>,
    /// The origins that may call from a browser, besides the page's own, such as `https://example.com`.
    /// With none, gRPC-Web is off.
    pub grpc_web_origins: Vec<HeaderValue>,
    /// Serve neither the page nor the Connect protocol.
    pub grpc_only: bool,
}

impl Config {
    /// The stall timeout, if one was chosen.
    pub(crate) fn stall_limit(&self) -> Option<Duration> {
        if self.stall_timeout == Duration::MAX { None } else { Some(self.stall_timeout) }
    }

    /// How long a peer may take to send a request, or to close its side.
    pub(crate) fn peer_timeout(&self) -> Duration {
        self.stall_limit().unwrap_or(Duration::from_secs(30))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            max_jobs: None,
            // With `request_memory_mib` and the connections' buffers, this fits a 512 MiB container.
            work_memory_mib: const { NonZeroU32::new(256).unwrap() },
            request_memory_mib: const { NonZeroU32::new(96).unwrap() },
            queue_length: 64,
            queue_timeout: Duration::from_secs(5),
            max_call_time: Duration::from_secs(60),
            stall_timeout: Duration::MAX,
            // Under the common limit of 1,024 open files.
            max_connections: const { NonZeroU32::new(1_000).unwrap() },
            min_idle_time: Duration::from_secs(10),
            max_streams: const { NonZeroU32::new(1_024).unwrap() },
            max_calls: const { NonZeroU32::new(4_096).unwrap() },
            max_watches: const { NonZeroU32::new(4_096).unwrap() },
            max_connection_age: None,
            handshake_timeout: Duration::from_secs(10),
            drain_delay: Duration::ZERO,
            // Within the 30 seconds that Kubernetes allows by default.
            shutdown_grace: Duration::from_secs(20),
            tls: None,
            grpc_web_origins: Vec::new(),
            grpc_only: false,
        }
    }
}
