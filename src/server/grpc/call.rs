//! The life of one call, around tonic's services.
//!
//! [`Shared::call`] records it, `supervise` gives it a place and a deadline, and `answer` reads its
//! request and calls the handler. A response that holds memory or has no end is then produced by a
//! task of its own, which the deadline or a shutdown can stop.

use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use http::request::Parts;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;
use tracing::Instrument;

use super::body::{RecordedBody, SpawnedBody};
use super::frame::{Dialect, Frame, in_json, uses_gzip};
use super::intake::Received;
use super::method::{Kind, Method};
use super::router::unknown_method;
use super::shared::Shared;
use crate::server::admission::deadline::{Deadline, grpc_timeout};
use crate::server::admission::gate::Lease;
use crate::server::admission::scheduler::{Admitted, catching};
use crate::server::admission::stall::{self, Holdings};
use crate::server::admission::turns::poll_once;
use crate::server::telemetry::record::Record;
use crate::server::{Request, Response};
use crate::wire::{Reason, Refusal};

impl Shared {
    /// Answers one call.
    pub(crate) async fn call(self: Arc<Self>, request: Request) -> Response {
        let (head, mut body) = request.into_parts();
        let method = Method::at(head.uri.path());
        let name = method.map(|method| method.name.as_str());
        let record = Record::begin(name, &head.headers, &self.metrics);
        let mut holdings = Holdings::default();
        let Some(method) = method else {
            self.discard(body).await;
            return RecordedBody::wrap(unknown_method().into_http(), record, holdings);
        };
        // Large futures are pinned in place, here and below, or each wrapper would copy them.
        let answer = pin!(self.supervise(method, head, &mut body, &record, &mut holdings))
            .instrument(record.span.clone())
            .await;
        let refusal = match answer {
            Ok(response) => return RecordedBody::wrap(response, record, holdings),
            Err(refusal) => refusal,
        };
        drop(holdings);
        if !is_urgent(refusal.reason()) {
            self.discard(body).await;
        }
        RecordedBody::wrap(Status::from(refusal).into_http(), record, Holdings::default())
    }

    /// Answers within the call's bounds. What the call takes is put in `holdings`, for the response
    /// to keep until it is sent.
    async fn supervise(
        self: &Arc<Self>,
        method: &'static Method,
        mut head: Parts,
        body: &mut Body,
        record: &Record,
        holdings: &mut Holdings,
    ) -> Result<Response, Refusal> {
        let kind = method.kind;
        if !kind.is_endless() {
            stall::working();
        }
        holdings.slot = self.slot_for(kind)?;
        // Most clients accept gzip without having asked for it, and it costs more than solving.
        // So responses are compressed only for a caller who compresses.
        if !uses_gzip(&head.headers) {
            head.headers.remove("grpc-accept-encoding");
        }
        let is_json = Dialect::of(&head).is_json;
        // The caller's deadline covers the whole call. The server's ends when the response begins.
        let caller = grpc_timeout(&head.headers)?;
        let deadline = Deadline { started: record.started, caller, server: None };
        let deadline_to_begin = Deadline { server: Some(self.config.max_call_time), ..deadline };

        let mut response = {
            let answering = pin!(self.answer(method, head, body, holdings.slot.as_ref()));
            let shutdown = self.shutdown_for(kind);
            // Biased, so that a call that is answered at once never sets a timer.
            tokio::select! {
                biased;
                answer = catching(answering) => answer??,
                refusal = deadline_to_begin.or_shutdown(shutdown) => return Err(refusal),
            }
        };
        deadline_to_begin.check()?;

        if is_json {
            response = response.map(|body| in_json(body, &method.output));
        }
        let admitted = response.extensions_mut().remove::<Admitted>();
        let has_failed = response.headers().contains_key("grpc-status");
        let is_small_and_whole = admitted.is_none() && !kind.is_endless();
        if has_failed || is_small_and_whole {
            return Ok(response);
        }
        let is_heavy = admitted.as_ref().is_some_and(|admitted| admitted.is_heavy);
        holdings.memory = admitted.map(|admitted| admitted.memory);
        let runtime = if is_heavy { self.scheduler.pool().clone() } else { Handle::current() };
        let takes_turns = is_heavy && kind == Kind::Stream;
        let turns = if takes_turns { Some(self.scheduler.stream_turns()) } else { None };
        let slot_to_offer = if kind.is_endless() { holdings.slot.take() } else { None };
        let stop = self.stop(kind, deadline, slot_to_offer);
        Ok(response.map(|body| Body::new(SpawnedBody::spawn(&runtime, turns, body, stop))))
    }

    /// The stage of a shutdown that ends a call of this kind. A grace period is no use to an
    /// endless one.
    fn shutdown_for(&self, kind: Kind) -> &CancellationToken {
        if kind.is_endless() { &self.closing } else { &self.ending }
    }

    /// Takes a place among the open calls of this kind. A health probe needs none.
    fn slot_for(&self, kind: Kind) -> Result<Option<Lease>, Refusal> {
        let gate = match kind {
            Kind::Probe => return Ok(None),
            Kind::Unary | Kind::Stream => &self.calls,
            Kind::Watch => &self.watches,
            Kind::Conversation => &self.conversations,
        };
        gate.try_lease(1).map(Some).ok_or_else(|| gate.refuse())
    }

    /// Waits until a response that has begun must end, and says why.
    ///
    /// A client may forget an endless call, and the server cannot tell. So an old one offers its
    /// `slot`, and ends if a newcomer needs it.
    fn stop(
        &self,
        kind: Kind,
        deadline: Deadline,
        slot: Option<Lease>,
    ) -> impl Future<Output = Refusal> + use<> {
        let shutdown = self.shutdown_for(kind).clone();
        let least_age = self.config.min_idle_time;
        let metrics = Arc::clone(&self.metrics);
        async move {
            let reclaimed = async {
                tokio::time::sleep(least_age).await;
                stall::offer([slot.as_ref(), None]).await;
                metrics.refused("idle");
                Refusal::new(
                    Reason::Overloaded,
                    "the server is busy, and ended its oldest endless call; try again",
                )
            };
            tokio::select! {
                refusal = deadline.or_shutdown(&shutdown) => refusal,
                refusal = reclaimed, if kind.is_endless() => refusal,
            }
        }
    }

    /// Reads the request, and has the handler answer it. A stream of requests, as in reflection, is left for
    /// tonic to read.
    async fn answer(
        self: &Arc<Self>,
        method: &'static Method,
        head: Parts,
        body: &mut Body,
        slot: Option<&Lease>,
    ) -> Result<Response, Refusal> {
        let body = match method.kind {
            Kind::Conversation => std::mem::take(body),
            _ => match self.intake.receive(body, &head, method, slot).await? {
                Received::Small(body) => body,
                Received::Large(frame, lease) => {
                    let work = Box::pin(Arc::clone(self).answer_large(method, head, frame, lease));
                    return self.scheduler.on_pool(work).await?;
                }
            },
        };
        Ok(self.router.answer(method, Request::from_parts(head, body)).await)
    }

    /// Decodes a large request, and then returns the part of `lease` that only decoding needed.
    async fn answer_large(
        self: Arc<Self>,
        method: &'static Method,
        head: Parts,
        frame: Frame,
        lease: Lease,
    ) -> Result<Response, Refusal> {
        let (body, mut lease, footprint) = self.intake.unpack(frame, lease, method).await?;
        let mut answering = pin!(self.router.answer(method, Request::from_parts(head, body)));
        // The whole request is at hand, so the first poll decodes and checks it.
        if let Poll::Ready(response) = poll_once(answering.as_mut()).await {
            return Ok(response);
        }
        lease.keep(footprint.checked);
        Ok(answering.await)
    }
}

/// Whether a refusal must be sent at once, without first reading the rest of its request.
fn is_urgent(reason: Reason) -> bool {
    matches!(reason, Reason::DeadlineExceeded | Reason::ShuttingDown | Reason::Cancelled)
}
