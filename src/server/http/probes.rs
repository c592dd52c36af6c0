//! The plain HTTP listener: metrics, and probes that work whatever TLS the gRPC port needs.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::server::accept::accept;
use crate::server::telemetry::metrics::Metrics;

/// Further connections wait to be accepted. Each serves one request, so none can hog its place.
const MAX_CONNECTIONS: usize = 16;
/// A connection that is still open after this long is closed.
const TIME_LIMIT: Duration = Duration::from_secs(5);

pub(crate) async fn serve(
    listener: TcpListener,
    metrics: Arc<Metrics>,
    draining: CancellationToken,
) {
    let mut connections = JoinSet::new();
    loop {
        while connections.len() >= MAX_CONNECTIONS {
            connections.join_next().await;
        }
        let (socket, _) = accept(&listener).await;
        let (metrics, draining) = (Arc::clone(&metrics), draining.clone());
        let service = service_fn(move |request: Request<Incoming>| {
            std::future::ready(Ok::<_, Infallible>(answer(
                request.uri().path(),
                &metrics,
                draining.is_cancelled(),
            )))
        });
        let connection =
            http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        connections.spawn(tokio::time::timeout(TIME_LIMIT, connection));
    }
}

fn answer(path: &str, metrics: &Metrics, draining: bool) -> Response<String> {
    const PLAIN: &str = "text/plain; charset=utf-8";
    let (status, kind, text) = match path {
        "/metrics" => (
            StatusCode::OK,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
            metrics.encode(),
        ),
        "/readyz" if draining => (StatusCode::SERVICE_UNAVAILABLE, PLAIN, "draining\n".into()),
        "/readyz" | "/livez" => (StatusCode::OK, PLAIN, "ok\n".into()),
        _ => (StatusCode::NOT_FOUND, PLAIN, "try /metrics, /livez or /readyz\n".into()),
    };
    let mut response = Response::new(text);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
