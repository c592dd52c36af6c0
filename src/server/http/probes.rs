//! The plain HTTP listener: metrics, and probes that work whatever TLS the gRPC port needs.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use http::{Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use tonic::body::Body;

use super::connect::with_type;
use crate::server::Response;
use crate::server::accept::accept;
use crate::server::grpc::shared::Shared;

/// One more connection closes the oldest. Each serves one quick request, so that one is idle.
const MAX_CONNECTIONS: usize = 64;
/// A connection thread that cannot run an empty task in this time is stuck.
const STUCK_AFTER: Duration = Duration::from_secs(2);

/// What the probes look at.
pub(crate) struct Probes {
    pub shared: Arc<Shared>,
    /// The threads for connections.
    pub threads: Vec<Handle>,
    pub dropped_log_lines: Option<fn() -> usize>,
}

impl Probes {
    pub(crate) async fn serve(self, listener: TcpListener, time_limit: Duration) {
        let probes = Arc::new(self);
        let mut connections = VecDeque::<AbortOnDropHandle<_>>::new();
        loop {
            let (socket, _) = accept(&listener).await;
            connections.retain(|connection| !connection.is_finished());
            if connections.len() >= MAX_CONNECTIONS {
                connections.pop_front();
            }
            let probes = Arc::clone(&probes);
            let service = service_fn(move |request: Request<Incoming>| {
                let probes = Arc::clone(&probes);
                async move { Ok::<_, Infallible>(probes.answer(request.uri().path()).await) }
            });
            let connection = http1::Builder::new()
                .keep_alive(false)
                .half_close(true)
                .serve_connection(TokioIo::new(socket), service);
            connections
                .push_back(AbortOnDropHandle::new(tokio::spawn(timeout(time_limit, connection))));
        }
    }

    async fn answer(&self, path: &str) -> Response {
        const PLAIN: &str = "text/plain; charset=utf-8";
        const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
        let failing = |why: &str| (StatusCode::SERVICE_UNAVAILABLE, PLAIN, format!("{why}\n"));
        let Shared { metrics, scheduler, serving, .. } = &*self.shared;
        let serving = *serving.borrow();
        let dropped = self.dropped_log_lines.map(|count| count());
        let (status, kind, text) = match path {
            "/metrics" => {
                (StatusCode::OK, OPEN_METRICS, metrics.encode(&scheduler.usage(), dropped))
            }
            "/readyz" if !serving => failing("draining"),
            "/readyz" | "/livez" if self.is_stuck().await => {
                failing("a connection thread is stuck")
            }
            "/readyz" | "/livez" => (StatusCode::OK, PLAIN, "ok\n".into()),
            _ => (StatusCode::NOT_FOUND, PLAIN, "try /metrics, /livez or /readyz\n".into()),
        };
        with_type(status, kind, Body::new(text))
    }

    async fn is_stuck(&self) -> bool {
        let pings = join_all(self.threads.iter().map(|thread| thread.spawn(async {})));
        !timeout(STUCK_AFTER, pings).await.is_ok_and(|pings| pings.iter().all(Result::is_ok))
    }
}

#[cfg(test)]
mod tests {
    use std::net::SocketAddr;

    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpStream;

    use super::*;
    use crate::server::threads::Threads;

    async fn livez(address: SocketAddr) -> String {
        let mut socket = TcpStream::connect(address).await.unwrap();
        let mut answer = String::new();
        socket.write_all(b"GET /livez HTTP/1.0\r\n\r\n").await.unwrap();
        socket.read_to_string(&mut answer).await.unwrap();
        answer
    }

    /// Serves probes of these threads on a free port, with no limit on a connection's time.
    async fn start(threads: Vec<Handle>) -> SocketAddr {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let shared = Shared::new(crate::server::Config::default()).unwrap();
        let probes = Probes { shared, threads, dropped_log_lines: None };
        tokio::spawn(probes.serve(listener, Duration::MAX));
        address
    }

    #[tokio::test]
    async fn idle_sockets_do_not_hold_up_the_probes() {
        let address = start(Vec::new()).await;
        let mut idle = Vec::new();
        for _ in 0..100 {
            idle.push(TcpStream::connect(address).await.unwrap());
        }
        assert!(livez(address).await.contains(" 200 "));
        let newest = idle.pop().unwrap().into_std().unwrap();
        assert_eq!(newest.peek(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
        assert_eq!(idle[0].read(&mut [0]).await.unwrap(), 0, "the oldest is closed");
    }

    #[tokio::test]
    async fn livez_fails_while_a_connection_thread_is_stuck() {
        let thread = Threads::for_connections().unwrap();
        let address = start(vec![thread.handle.clone()]).await;
        let (release, released) = std::sync::mpsc::channel::<()>();
        thread.handle.spawn(async move { released.recv() });
        assert!(livez(address).await.contains(" 503 "));
        drop(release);
        assert!(livez(address).await.contains(" 200 "));
    }
}
