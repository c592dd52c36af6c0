//! The life of one call: admission, deadline, shutdown and panics, around tonic's services.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use http::request::Parts;
use tokio::runtime::Handle;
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
        let answer = match method {
            // Large futures are pinned in place, here and below, or each wrapper would copy them.
            Some(method) => pin!(self.supervise(method, head, &mut body, &record, &mut holdings))
                .instrument(record.span.clone())
                .await
                .map_err(Some),
            None => Err(None),
        };
        let refusal = match answer {
            Ok(response) => return RecordedBody::wrap(response, record, holdings),
            Err(refusal) => refusal,
        };
        drop(holdings);
        if !refusal.as_ref().is_some_and(|refusal| is_urgent(refusal.reason())) {
            self.discard(body).await;
        }
        let status = refusal.map_or_else(unknown_method, Status::from);
        RecordedBody::wrap(status.into_http(), record, Holdings::default())
    }

    async fn supervise(
        self: &Arc<Self>,
        method: &'static Method,
        mut head: Parts,
        body: &mut Body,
        record: &Record,
        holdings: &mut Holdings,
    ) -> Result<Response, Refusal> {
        let endless = method.kind.is_endless();
        if !endless {
            stall::working();
        }
        holdings.slot = self.slot_for(method.kind)?;
        // Most clients accept gzip without having asked for it, and it costs more than solving.
        // So responses are compressed only for a caller who compresses.
        if !uses_gzip(&head.headers) {
            head.headers.remove("grpc-accept-encoding");
        }
        let is_json = Dialect::of(&head).is_json;
        let shutdown = if endless { &self.closing } else { &self.ending };
        let deadline = Deadline {
            started: record.started,
            caller: grpc_timeout(&head.headers)?,
            server: None,
        };
        let first_deadline = Deadline { server: Some(self.config.max_call_time), ..deadline };

        let mut response = {
            let answering = pin!(self.answer(method, head, body, holdings.slot.as_ref()));
            // Biased, so that a call that is answered at once never sets a timer.
            tokio::select! {
                biased;
                answer = catching(answering) => answer??,
                refusal = first_deadline.or_shutdown(shutdown) => return Err(refusal),
            }
        };
        first_deadline.check()?;

        if is_json {
            response = response.map(|body| in_json(body, &method.output));
        }
        let admitted = response.extensions_mut().remove::<Admitted>();
        if response.headers().contains_key("grpc-status") || admitted.is_none() && !endless {
            return Ok(response);
        }
        let on_pool = admitted.as_ref().is_some_and(|admitted| admitted.is_heavy);
        holdings.memory = admitted.map(|admitted| admitted.memory);
        let runtime = if on_pool { self.scheduler.pool().clone() } else { Handle::current() };
        let turns = (on_pool && method.kind == Kind::Stream).then(|| self.scheduler.stream_turns());
        let stop = self.stop(deadline, endless, holdings.slot.take_if(|_| endless));
        Ok(response.map(|body| Body::new(SpawnedBody::spawn(&runtime, turns, body, stop))))
    }

    /// Takes a place among the open calls of this kind. A probe needs none.
    fn slot_for(&self, kind: Kind) -> Result<Option<Lease>, Refusal> {
        let gate = match kind {
            Kind::Probe => return Ok(None),
            Kind::Unary | Kind::Stream => &self.calls,
            Kind::Watch => &self.watches,
            Kind::Conversation => &self.conversations,
        };
        gate.try_lease(1).map(Some).ok_or_else(|| gate.refuse())
    }

    /// Waits until a response that has begun must end, and says why. Nothing tells a leaked endless
    /// call from a wanted one, so each offers its `slot` once it is old enough.
    fn stop(
        &self,
        deadline: Deadline,
        endless: bool,
        slot: Option<Lease>,
    ) -> impl Future<Output = Refusal> + use<> {
        let shutdown = if endless { &self.closing } else { &self.ending }.clone();
        let (least_age, metrics) = (self.config.min_idle_time, Arc::clone(&self.metrics));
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
                refusal = reclaimed, if endless => refusal,
            }
        }
    }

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
        if let Poll::Ready(response) =
            poll_fn(|context| Poll::Ready(answering.as_mut().poll(context))).await
        {
            return Ok(response);
        }
        lease.keep(footprint.checked);
        Ok(answering.await)
    }
}

/// Whether a refusal cannot wait for the rest of its request.
fn is_urgent(reason: Reason) -> bool {
    matches!(reason, Reason::DeadlineExceeded | Reason::ShuttingDown | Reason::Cancelled)
}
