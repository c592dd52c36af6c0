//! The life of one call: admission, deadline, shutdown and panics, around tonic's services.

use std::pin::pin;
use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use tokio::runtime::Handle;
use tonic::Status;
use tonic::body::Body;
use tracing::Instrument;

use super::body::{RecordedBody, SpawnedBody};
use super::intake::{self, Received};
use super::method::{Kind, Method};
use super::router::unknown_method;
use super::shared::Shared;
use crate::server::admission::deadline::{Deadline, grpc_timeout};
use crate::server::admission::gate::overloaded;
use crate::server::admission::scheduler::{Heavy, catching};
use crate::server::telemetry::record::Record;
use crate::server::{Request, Response};
use crate::wire::Refusal;

impl Shared {
    /// Answers one HTTP request.
    pub(crate) async fn call(self: Arc<Self>, request: Request) -> Response {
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
        RecordedBody::wrap(answer.unwrap_or_else(Status::into_http), record)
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
        Ok(response.map(|body| Body::new(SpawnedBody::spawn(&runtime, body, stop, heavy))))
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

fn is_grpc(headers: &HeaderMap) -> bool {
    let suffix = headers
        .get(CONTENT_TYPE)
        .and_then(|kind| kind.as_bytes().strip_prefix(b"application/grpc"));
    matches!(suffix, Some([] | [b'+' | b';', ..]))
}

/// A plain HTTP answer to something that is not a gRPC call.
pub(crate) fn empty_response(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}
