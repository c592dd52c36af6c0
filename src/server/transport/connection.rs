//! One connection, from its greeting to its close.

use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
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
use tonic::body::Body;

use super::linger::Lingering;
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
            .timer(TokioTimer::new())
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
        let socket = Lingering::new(adopt(socket)?, config.peer_timeout());
        match &config.tls {
            Some(tls) => {
                let tls = tls.acceptor(self.speaks_http1);
                // Boxed, so that plain connections do not carry the state of TLS.
                let socket =
                    Box::pin(timeout(config.handshake_timeout, secure(&tls, socket))).await??;
                self.speak(Box::new(socket), &place).await
            }
            None => self.speak(socket, &place).await,
        }
    }

    async fn speak(
        &self,
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        place: &Lease,
    ) -> io::Result<()> {
        let config = &self.shared.config;
        let received = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&received);
        let socket = InspectReader::new(socket, move |bytes| {
            counter.fetch_add(bytes.len().min(GREETING_BYTES), Ordering::Relaxed);
        });
        let mute = async {
            sleep(config.handshake_timeout).await;
            if received.load(Ordering::Relaxed) >= GREETING_BYTES {
                pending::<()>().await;
            }
        };
        // A token of its own, so that connections do not contend for the shared one's lock.
        let closing = self.shared.closing.child_token();
        let age = config.max_connection_age.map_or(Duration::MAX, jittered);
        let retired = timeout(age, closing.cancelled());
        let (activity, metrics) = (Activity::new(), Arc::clone(&self.shared.metrics));
        let watchdog = Watchdog { limit: config.stall_limit(), activity, metrics };
        let displaced = async {
            watchdog.activity.until_reclaimed(place, config.min_idle_time).await;
            watchdog.metrics.refused("idle");
            closing.cancel();
            // A call that crossed the GOAWAY may finish.
            loop {
                sleep(LEAVING_TIME).await;
                if watchdog.activity.idle_time().is_some_and(|idle| idle >= LEAVING_TIME) {
                    break;
                }
            }
        };

        let builder = self.builder(&watchdog);
        let has_called = OnceLock::new();
        let service = hyper::service::service_fn(|request: http::Request<Incoming>| {
            has_called.get_or_init(|| self.shared.callers.token());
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
                () = displaced => Ok(()),
                () = mute => Err("the client sent no greeting".into()),
            };
            outcome = ended.map_err(io::Error::other);
        };
        // HTTP/1 has no task for each call, so its readers are timed here.
        watchdog.watch(serving).await;
        outcome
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
