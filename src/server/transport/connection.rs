//! One connection, from its greeting to its close.

use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::io::InspectReader;
use tonic::body::Body;

use super::peer::{Peer, Reader};
use crate::server::Config;
use crate::server::admission::stall::Watchdog;
use crate::server::grpc::call::Connection;
use crate::server::http::front;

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

/// Serves a connection on the current runtime.
pub(super) async fn serve(connection: Connection, socket: std::net::TcpStream) -> io::Result<()> {
    let connection = Arc::new(connection);
    let config = &connection.shared.config;
    let (reading, writing) = adopt(socket)?.into_split();
    let peer = Peer::new(reading);
    let socket = tokio::io::join(Reader(Arc::clone(&peer)), writing);
    let Some(tls) = &config.tls else { return speak(&connection, socket, &peer).await };
    let handshake = async {
        match tls.acceptor(speaks_http1(config)).accept(socket).into_fallible().await {
            Ok(secured) => Ok(Box::new(secured)),
            // So that a client who is refused gets the alert that says why.
            Err((error, socket)) => {
                drop(socket);
                peer.linger(config.peer_timeout()).await;
                Err(error)
            }
        }
    };
    // Boxed, so that plain connections do not carry the state of TLS.
    let socket = Box::pin(timeout(config.handshake_timeout, handshake)).await??;
    speak(&connection, socket, &peer).await
}

fn speaks_http1(config: &Config) -> bool {
    !config.grpc_only || !config.grpc_web_origins.is_empty()
}

fn builder(config: &Config, watchdog: Watchdog) -> auto::Builder<Watchdog> {
    let streams = config.max_streams.get();
    let mut builder = auto::Builder::new(watchdog);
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
        .initial_connection_window_size(STREAM_WINDOW.saturating_mul(streams).min(i32::MAX as u32))
        .keep_alive_interval(KEEP_ALIVE)
        .keep_alive_timeout(KEEP_ALIVE);
    if speaks_http1(config) { builder } else { builder.http2_only() }
}

/// Speaks HTTP until the connection closes, or the server has a reason to drop it.
async fn speak(
    connection: &Arc<Connection>,
    socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    peer: &Arc<Peer>,
) -> io::Result<()> {
    let Connection { shared, holder } = &**connection;
    let config = &shared.config;
    let sender = Arc::clone(peer);
    let socket = InspectReader::new(socket, move |bytes| {
        _ = sender.received.fetch_add(bytes.len(), Relaxed)
    });
    let mute = async {
        sleep(config.handshake_timeout).await;
        if peer.received.load(Relaxed) >= GREETING_BYTES {
            pending::<()>().await;
        }
    };
    // A token of its own, so that connections do not contend for the shared one's lock.
    let closing = shared.closing.child_token();
    let age = config.max_connection_age.map_or(Duration::MAX, jittered);
    let displaced = async {
        holder.evicted.wait().await;
        closing.cancel();
        // A call that the client sent before it saw the GOAWAY may finish.
        sleep(LEAVING_TIME).await;
        while holder.idle_since().is_none_or(|since| since.elapsed() < LEAVING_TIME) {
            sleep(LEAVING_TIME).await;
        }
    };

    let watchdog = Watchdog { limit: config.stall_limit(), metrics: Arc::clone(&shared.metrics) };
    let builder = builder(config, watchdog.clone());
    // From its first request on, a drain waits for this connection.
    let has_called = OnceLock::new();
    let service = hyper::service::service_fn(|request: http::Request<Incoming>| {
        has_called.get_or_init(|| shared.callers.token());
        peer.note_request(&request);
        front::answer(Arc::clone(connection), request.map(Body::new)).map(Ok::<_, Infallible>)
    });
    // HTTP/1 has no task for each call, so its readers are timed here.
    let until_closed = watchdog.watch(async {
        let mut http = Box::pin(builder.serve_connection(TokioIo::new(socket), service));
        let ended = tokio::select! {
            biased;
            ended = &mut http => ended,
            _ = timeout(age, closing.cancelled()) => {
                http.as_mut().graceful_shutdown();
                http.as_mut().await
            }
        };
        // This closes the sending side, if an error has left it open.
        drop(http);
        peer.linger(config.peer_timeout()).await;
        ended
    });
    tokio::select! {
        biased;
        ended = until_closed => ended.unwrap_or(Ok(())).map_err(io::Error::other),
        () = peer.until_gone() => Ok(()),
        () = displaced => Ok(()),
        () = mute => Err(io::Error::other("the client sent no greeting")),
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
