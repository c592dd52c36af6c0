//! One connection, from its greeting to its close.

use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;

use super::linger::Lingering;
use super::peer::Peer;
use crate::server::admission::gate::Lease;
use crate::server::admission::idle::Activity;
use crate::server::admission::stall::Watchdog;
use crate::server::grpc::shared::Shared;
use crate::server::http::front::Front;

/// The length of HTTP/2's preface. Any useful HTTP/1 request is longer.
const GREETING_BYTES: usize = 24;
/// What a client may send on a call that is not being read, such as one in the queue.
const STREAM_WINDOW: u32 = 128 << 10;
/// What an HTTP/1 connection buffers, and so the limit on its headers. No memory bound counts it.
const HTTP1_BUFFER: usize = 32 << 10;
/// A silent peer is pinged after this long, and dropped after as long again.
const KEEP_ALIVE: Duration = Duration::from_secs(60);
/// A connection that has given up its place has this long to close, once it is idle.
const LEAVING_TIME: Duration = Duration::from_secs(1);

/// Serves connections.
pub(crate) struct Connections {
    shared: Arc<Shared>,
    front: Front,
    speaks_http1: bool,
}

impl Connections {
    pub(crate) fn new(shared: &Arc<Shared>) -> Self {
        let speaks_http1 = !shared.config.grpc_only || !shared.config.grpc_web_origins.is_empty();
        Self { shared: Arc::clone(shared), front: Front::new(shared), speaks_http1 }
    }

    fn builder(&self, watchdog: &Watchdog) -> auto::Builder<Watchdog> {
        let config = &self.shared.config;
        let streams = config.max_streams.get();
        let mut builder = auto::Builder::new(watchdog.clone());
        builder
            .http1()
            .max_buf_size(HTTP1_BUFFER)
            // `Peer::until_gone` tells a client that has left from one that has only finished sending.
            .half_close(true)
            .timer(TokioTimer::new())
            // This also ends a connection that is idle between requests.
            .header_read_timeout(config.handshake_timeout);
        builder
            .http2()
            .timer(TokioTimer::new())
            .auto_date_header(false)
            .max_concurrent_streams(streams)
            // A client may cancel all its calls at once, and again, without losing its connection.
            .max_pending_accept_reset_streams(4 * streams as usize)
            .initial_stream_window_size(STREAM_WINDOW)
            // Room for every stream's window, so that queued calls cannot starve admitted ones.
            .initial_connection_window_size(
                STREAM_WINDOW.saturating_mul(streams).min(i32::MAX as u32),
            )
            .keep_alive_interval(KEEP_ALIVE)
            .keep_alive_timeout(KEEP_ALIVE);

        if self.speaks_http1 { builder } else { builder.http2_only() }
    }

    /// Serves a connection on the current runtime. `place` is its place under the limit.
    pub(crate) async fn serve(&self, socket: std::net::TcpStream, place: Lease) -> io::Result<()> {
        let config = &self.shared.config;
        let peer = Arc::new(Peer::new(adopt(socket)?));
        let socket = Lingering::new(Arc::clone(&peer), config.peer_timeout());
        match &config.tls {
            Some(tls) => {
                let tls = tls.acceptor(self.speaks_http1);
                // Boxed, so that plain connections do not carry the state of TLS.
                let socket =
                    Box::pin(timeout(config.handshake_timeout, secure(&tls, socket))).await??;
                self.speak(Box::new(socket), &peer, &place).await
            }
            None => self.speak(socket, &peer, &place).await,
        }
    }

    /// Speaks HTTP until the connection closes, or the server has a reason to drop it.
    async fn speak(
        &self,
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        peer: &Arc<Peer>,
        place: &Lease,
    ) -> io::Result<()> {
        let config = &self.shared.config;
        let sender = Arc::clone(peer);
        let socket = InspectReader::new(socket, move |bytes| sender.note_received(bytes.len()));
        let mute = async {
            sleep(config.handshake_timeout).await;
            if peer.received() >= GREETING_BYTES {
                pending::<()>().await;
            }
        };
        // A token of its own, so that connections do not contend for the shared one's lock.
        let closing = self.shared.closing.child_token();
        let age = config.max_connection_age.map_or(Duration::MAX, jittered);
        let retired = timeout(age, closing.cancelled());
        let watchdog = Watchdog {
            limit: config.stall_limit(),
            activity: Activity::new(),
            metrics: Arc::clone(&self.shared.metrics),
        };

        let builder = self.builder(&watchdog);
        // From its first request on, a drain waits for this connection.
        let has_called = OnceLock::new();
        let service = hyper::service::service_fn(|request: http::Request<Incoming>| {
            has_called.get_or_init(|| self.shared.callers.token());
            peer.note_request(&request);
            self.front.answer(request.map(Body::new)).map(Ok::<_, Infallible>)
        });
        let mut outcome = Ok(());
        let serving = async {
            let mut connection = pin!(builder.serve_connection(TokioIo::new(socket), service));
            let until_closed = async {
                tokio::select! {
                    biased;
                    ended = &mut connection => return ended,
                    _ = retired => connection.as_mut().graceful_shutdown(),
                }
                connection.await
            };
            let ended = tokio::select! {
                biased;
                ended = until_closed => ended,
                () = peer.until_gone() => Ok(()),
                () = displaced(&watchdog, place, config.min_idle_time, &closing) => Ok(()),
                () = mute => Err("the client sent no greeting".into()),
            };
            outcome = ended.map_err(io::Error::other);
        };
        // HTTP/1 has no task for each call, so its readers are timed here.
        watchdog.watch(serving).await;
        outcome
    }
}

/// Offers the `place` of a connection that has been idle for `least_idle`. Once a newcomer takes
/// it, this starts `closing`, and completes when the connection has had its time to close.
async fn displaced(
    watchdog: &Watchdog,
    place: &Lease,
    least_idle: Duration,
    closing: &CancellationToken,
) {
    watchdog.activity.until_reclaimed(place, least_idle).await;
    watchdog.metrics.refused("idle");
    closing.cancel();
    // A call that the client sent before it saw the GOAWAY may finish.
    loop {
        sleep(LEAVING_TIME).await;
        if watchdog.activity.idle_time().is_some_and(|idle| idle >= LEAVING_TIME) {
            return;
        }
    }
}

/// `age`, give or take a tenth.
fn jittered(age: Duration) -> Duration {
    Duration::try_from_secs_f64(age.as_secs_f64() * (0.9 + 0.2 * fastrand::f64())).unwrap_or(age)
}

/// Moves a socket to the current runtime.
fn adopt(socket: std::net::TcpStream) -> io::Result<TcpStream> {
    // Without this, the end of a response waits 40 ms for an acknowledgement.
    socket.set_nodelay(true)?;
    TcpStream::from_std(socket)
}

/// The TLS handshake. A client that is refused gets the alert that says why.
async fn secure(tls: &TlsAcceptor, socket: Lingering) -> io::Result<TlsStream<Lingering>> {
    match tls.accept(socket).into_fallible().await {
        Ok(secured) => Ok(secured),
        Err((error, mut socket)) => {
            socket.shutdown().await.ok();
            Err(error)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_spread_a_tenth_either_way() {
        fastrand::seed(1);
        let ages: Vec<_> = (0..200).map(|_| jittered(Duration::from_secs(100)).as_secs()).collect();
        assert_eq!((ages.iter().min(), ages.iter().max()), (Some(&90), Some(&109)));
    }

    #[tokio::test]
    async fn small_writes_are_not_held_back() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let _client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let socket = listener.accept().await.unwrap().0.into_std().unwrap();
        assert!(adopt(socket).unwrap().nodelay().unwrap());
    }
}
