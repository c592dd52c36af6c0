//! The other end of a connection: what it has sent, and whether it is still there.

use std::future::pending;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use http::header::ORIGIN;
use http::{Request, Version};
use tokio::io::Interest;
use tokio::net::TcpStream;
use tokio::sync::SetOnce;
use tokio::time::sleep;

/// How often an HTTP/1 connection is looked at. A client that closes its side within this time of
/// sending has only finished its request. A shorter time would stop more abandoned calls, and
/// mistake more such clients for ones that have left.
const LOOK_PERIOD: Duration = Duration::from_millis(100);

/// Shared by the parts of one connection, which all run in one task.
pub(super) struct Peer {
    socket: Mutex<TcpStream>,
    /// The bytes of HTTP that have been read.
    received: AtomicUsize,
    /// Set by the first request in HTTP/1.
    http1: SetOnce<()>,
    /// Whether a request in HTTP/1 has named an origin, as a browser's calls do.
    is_browser: AtomicBool,
}

impl Peer {
    pub(super) fn new(socket: TcpStream) -> Self {
        Self {
            socket: Mutex::new(socket),
            received: AtomicUsize::new(0),
            http1: SetOnce::new(),
            is_browser: AtomicBool::new(false),
        }
    }

    pub(super) fn socket(&self) -> MutexGuard<'_, TcpStream> {
        self.socket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note_received(&self, bytes: usize) {
        self.received.fetch_add(bytes, Relaxed);
    }

    pub(super) fn received(&self) -> usize {
        self.received.load(Relaxed)
    }

    pub(super) fn note_request<B>(&self, request: &Request<B>) {
        if request.version() < Version::HTTP_2 {
            self.http1.set(()).ok();
            self.is_browser.fetch_or(request.headers().contains_key(ORIGIN), Relaxed);
        }
    }

    pub(super) fn speaks_http1(&self) -> bool {
        self.http1.initialized()
    }

    /// Completes when an HTTP/1 client has left, so that its call can be stopped.
    ///
    /// TCP shows a client that has left just as it shows one that has closed only its sending side,
    /// and waits for the answer. But the second kind closes straight after its request, and
    /// is never a browser.
    pub(super) async fn until_gone(&self) {
        self.http1.wait().await;
        let mut had_paused = false;
        loop {
            let before = self.received();
            sleep(LOOK_PERIOD).await;
            let is_silent = self.received() == before;
            if self.has_closed() {
                let has_left = self.is_browser.load(Relaxed) || (had_paused && is_silent);
                if has_left {
                    return;
                }
                return pending().await;
            }
            had_paused = is_silent;
        }
    }

    fn has_closed(&self) -> bool {
        let readiness = self.socket().ready(Interest::READABLE).now_or_never();
        readiness.is_some_and(|ready| ready.is_ok_and(|ready| ready.is_read_closed()))
    }
}
