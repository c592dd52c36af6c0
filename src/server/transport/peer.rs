//! The other end of a connection: what it has sent, and whether it is still there.

use std::future::pending;
use std::io;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::FutureExt;
use http::header::ORIGIN;
use http::{Request, Version};
use tokio::io::{AsyncRead, AsyncReadExt, Interest, ReadBuf};
use tokio::net::tcp::OwnedReadHalf;
use tokio::sync::SetOnce;
use tokio::time::{sleep, timeout};

use crate::server::lock;

/// How often an HTTP/1 connection is looked at. A client that closes its side within this time of
/// sending has only finished its request. A shorter time would stop more abandoned calls, and
/// mistake more such clients for ones that have left.
const LOOK_PERIOD: Duration = Duration::from_millis(100);
/// An HTTP/1 client that has sent nothing for this long has nothing more on its way. A shorter time
/// would speed up a drain, and reset more slow uploads before their refusal is read.
const HTTP1_SILENCE: Duration = Duration::from_millis(500);

/// Shared by the parts of one connection, which all run in one task.
pub(super) struct Peer {
    socket: Mutex<OwnedReadHalf>,
    /// The bytes of HTTP that have been read.
    pub received: AtomicUsize,
    /// Set by the first request in HTTP/1.
    http1: SetOnce<()>,
    /// Whether a request in HTTP/1 has named an origin, as a browser's calls do.
    is_browser: AtomicBool,
}

/// Reads from a peer, who can still be looked at meanwhile.
pub(super) struct Reader(pub Arc<Peer>);

impl AsyncRead for Reader {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut *lock(&self.0.socket)).poll_read(context, buffer)
    }
}

impl Peer {
    pub(super) fn new(socket: OwnedReadHalf) -> Arc<Self> {
        let (socket, http1) = (Mutex::new(socket), SetOnce::new());
        Arc::new(Self { socket, http1, received: 0.into(), is_browser: false.into() })
    }

    pub(super) fn note_request<B>(&self, request: &Request<B>) {
        if request.version() < Version::HTTP_2 {
            self.http1.set(()).ok();
            self.is_browser.fetch_or(request.headers().contains_key(ORIGIN), Relaxed);
        }
    }

    /// Reads until the peer has closed too, for at most `limit`, as section 9.6 of RFC 9112 advises.
    ///
    /// A closed socket answers whatever still arrives, such as a window update, with a TCP reset, and
    /// that destroys what the peer has yet to receive. An HTTP/1 client may not look at an idle
    /// connection for minutes, so from one of those a short silence is as good as a close.
    pub(super) async fn linger(self: &Arc<Self>, limit: Duration) {
        let silence = if self.http1.initialized() { HTTP1_SILENCE } else { limit };
        let (mut reader, mut unwanted) = (Reader(Arc::clone(self)), vec![0; 8 << 10]);
        let reading =
            async { while let Ok(Ok(1..)) = timeout(silence, reader.read(&mut unwanted)).await {} };
        timeout(limit, reading).await.ok();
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
            let before = self.received.load(Relaxed);
            sleep(LOOK_PERIOD).await;
            let is_silent = self.received.load(Relaxed) == before;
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
        let readiness = lock(&self.socket).ready(Interest::READABLE).now_or_never();
        readiness.is_some_and(|ready| ready.is_ok_and(|ready| ready.is_read_closed()))
    }
}
