//! The life of one call: admission, deadline, shutdown and panics, around tonic's services.

use std::future::pending;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;
use tonic::body::Body;
use tracing::Instrument;

use super::body::{Pumped, Recorded};
use super::gate::{Gate, overloaded};
use super::intake::{self, Received};
use super::method::{Kind, Method};
use super::metrics::Metrics;
use super::record::Record;
use super::router::{Router, unknown_method};
use super::scheduler::{Heavy, Scheduler, catching, shutting_down};
use super::{Config, Request, Response};
use crate::wire::{Reason, Refusal};

/// What all calls and connections share.
pub(super) struct Shared {
    pub config: Config,
    pub metrics: Arc<Metrics>,
    pub router: Router,
    /// Connections are being sent GOAWAY, and calls without an end of their own stop.
    pub closing: CancellationToken,
    /// The grace period is over, and every call stops.
    pub ending: CancellationToken,
    /// The open connections that have made a call. Their answers may still be on the way.
    pub callers: TaskTracker,
    scheduler: Arc<Scheduler>,
    request_memory: Gate,
}

impl Shared {
    pub(super) fn new(config: Config) -> io::Result<Self> {
        let metrics = Arc::default();
        let scheduler = Arc::new(Scheduler::new(&config, &metrics)?);
        Ok(Self {
            router: Router::new(&scheduler)?,
            request_memory: Gate::memory(
                "request_memory",
                config.request_memory_mib.get(),
                &config,
                &metrics,
            ),
            closing: CancellationToken::new(),
            ending: CancellationToken::new(),
            callers: TaskTracker::new(),
            scheduler,
            metrics,
            config,
        })
    }

    /// Answers one HTTP request.
    pub(super) async fn call(self: Arc<Self>, request: Request) -> Response {
        if !is_grpc(request.headers()) {
            return empty_response(StatusCode::UNSUPPORTED_MEDIA_TYPE);
        }
        let method = Method::at(request.uri().path());
        let record = Record::begin(
            method.map_or("unknown", |method| method.name),
            request.headers(),
            &self.metrics,
        );
        let answer = match method {
            // Large futures are pinned in place, here and below, or each wrapper would copy them.
            Some(method) => pin!(self.supervise(method, request, &record))
                .instrument(record.span.clone())
                .await
                .map_err(Status::from),
            None => Err(unknown_method()),
        };
        Recorded::wrap(answer.unwrap_or_else(Status::into_http), record)
    }

    async fn supervise(
        self: &Arc<Self>,
        method: &'static Method,
        mut request: Request,
        record: &Record,
    ) -> Result<Response, Refusal> {
        if method.kind != Kind::Probe && record.in_flight.total > self.config.max_calls.get().into()
        {
            return Err(overloaded(&self.metrics, "calls"));
        }
        // Most clients accept gzip without having asked for it, and it costs more than solving.
        // So responses are compressed only for a caller who compresses.
        if !intake::uses_gzip(request.headers()) {
            request.headers_mut().remove("grpc-accept-encoding");
        }
        let endless = matches!(method.kind, Kind::Watch | Kind::Conversation);
        let shutdown = if endless { &self.closing } else { &self.ending };
        let deadline = Deadline {
            started: record.started,
            caller: grpc_timeout(request.headers())?,
            server: None,
        };
        let first_deadline = Deadline { server: Some(self.config.max_call_time), ..deadline };

        let answering = pin!(self.answer(method, request));
        // Biased, so that a call that is answered at once never sets a timer.
        let mut response = tokio::select! {
            biased;
            answer = catching(answering) => answer??,
            refusal = first_deadline.or_shutdown(shutdown) => return Err(refusal),
        };
        first_deadline.check()?;

        let heavy = response.extensions_mut().remove::<Heavy>();
        let streams = (endless || method.kind == Kind::Stream)
            && !response.headers().contains_key("grpc-status");
        if heavy.is_none() && !streams {
            return Ok(response);
        }
        let runtime =
            if heavy.is_some() { self.scheduler.pool().clone() } else { Handle::current() };
        let shutdown = shutdown.clone();
        let stop = async move { deadline.or_shutdown(&shutdown).await };
        Ok(response.map(|body| Body::new(Pumped::spawn(&runtime, body, stop, heavy))))
    }

    async fn answer(
        self: &Arc<Self>,
        method: &'static Method,
        request: Request,
    ) -> Result<Response, Refusal> {
        if method.kind == Kind::Conversation {
            return Ok(self.router.answer(method.api, request).await);
        }
        let received =
            intake::receive(request, &self.request_memory, self.config.stall_timeout).await?;
        if !received.is_large() {
            return self.dispatch(method, received).await;
        }
        let shared = Arc::clone(self);
        self.scheduler
            .on_pool(Box::pin(async move { shared.dispatch(method, received).await }))
            .await?
    }

    async fn dispatch(&self, method: &Method, received: Received) -> Result<Response, Refusal> {
        let (request, _lease) = received.unpack(method.kind)?;
        Ok(self.router.answer(method.api, request).await)
    }
}

/// How long a call may take, by the caller's wish and by the server's limit.
#[derive(Clone, Copy)]
struct Deadline {
    started: Instant,
    caller: Option<Duration>,
    server: Option<Duration>,
}

impl Deadline {
    fn allowed(self) -> Option<Duration> {
        self.caller.into_iter().chain(self.server).min()
    }

    fn check(self) -> Result<(), Refusal> {
        if self.allowed().is_some_and(|allowed| self.started.elapsed() >= allowed) {
            Err(self.refusal())
        } else {
            Ok(())
        }
    }

    fn refusal(self) -> Refusal {
        let whose = if self.allowed() == self.caller {
            "the caller's deadline"
        } else {
            "the server's limit on a call"
        };
        Refusal::new(
            Reason::DeadlineExceeded,
            format!("{whose}, {:?}, has passed", self.allowed().unwrap_or_default()),
        )
    }

    /// Waits until the call must stop, and says why.
    async fn or_shutdown(self, shutdown: &CancellationToken) -> Refusal {
        let expiry = async {
            match self.allowed() {
                Some(allowed) => sleep(allowed.saturating_sub(self.started.elapsed())).await,
                None => pending().await,
            }
        };
        tokio::select! {
            () = expiry => self.refusal(),
            () = shutdown.cancelled() => shutting_down(),
        }
    }
}

/// Reads the `grpc-timeout` header: digits, then a unit.
fn grpc_timeout(headers: &HeaderMap) -> Result<Option<Duration>, Refusal> {
    let parse = |text: &str| {
        let (digits, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
        let unit = match unit {
            "H" => Duration::from_secs(3_600),
            "M" => Duration::from_secs(60),
            "S" => Duration::from_secs(1),
            "m" => Duration::from_millis(1),
            "u" => Duration::from_micros(1),
            "n" => Duration::from_nanos(1),
            _ => return None,
        };
        unit.checked_mul(digits.parse().ok()?)
    };
    let Some(header) = headers.get("grpc-timeout") else { return Ok(None) };
    let malformed = || {
        Refusal::new(
            Reason::MalformedRequest,
            "grpc-timeout is not a number followed by H, M, S, m, u or n",
        )
    };
    header.to_str().ok().and_then(parse).map(Some).ok_or_else(malformed)
}

fn is_grpc(headers: &HeaderMap) -> bool {
    let suffix = headers
        .get(CONTENT_TYPE)
        .and_then(|kind| kind.as_bytes().strip_prefix(b"application/grpc"));
    matches!(suffix, Some([] | [b'+' | b';', ..]))
}

/// A plain HTTP answer to something that is not a gRPC call.
pub(super) fn empty_response(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}
