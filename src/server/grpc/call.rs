//! The life of one call, around tonic's services.
//!
//! [`Connection::call`] records it, `supervise` gives it a place and a deadline, and `answer` reads
//! its request and calls the handler. A response that holds memory or has no end is then produced by
//! a task of its own, which can be stopped whatever its reader does.

use std::pin::pin;
use std::sync::Arc;

use http::request::Parts;
use http_body_util::BodyExt;
use tokio::time::Instant;
use tonic::Status;
use tonic::body::Body;
use tracing::Instrument;

use super::body::{pump, spawned};
use super::frame::{Dialect, in_json, uses_gzip};
use super::intake::discard;
use super::method::{Kind, Method};
use super::router::route;
use super::shared::Shared;
use crate::server::admission::caller::Holder;
use crate::server::admission::deadline::Deadline;
use crate::server::admission::gate::Lease;
use crate::server::admission::scheduler::{Admitted, Runner};
use crate::server::admission::stall;
use crate::server::telemetry::record::Record;
use crate::server::{Request, Response, catching, shutting_down};
use crate::wire::{Reason, Refusal};

/// The server, as the calls of one connection see it.
pub(crate) struct Connection {
    pub shared: Arc<Shared>,
    pub holder: Arc<Holder>,
}

/// A call, with its place and its memory, which it holds until its response is sent.
type Holdings = (Arc<Holder>, Option<Lease>, Option<Arc<Lease>>);

impl Connection {
    /// Answers one call.
    pub(crate) async fn call(self: Arc<Self>, request: Request) -> Response {
        let (head, mut body) = request.into_parts();
        let method = Method::at(head.uri.path());
        let name = method.map(|method| method.name.as_str());
        let mut record = Record::begin(name, &head.headers, &self.shared.metrics);
        let Some(method) = method else {
            discard(body).await;
            let advice = "no such method; reflection lists those that exist";
            return record.refuse(Status::unimplemented(advice));
        };
        // Large futures are pinned in place, here and below, or each wrapper would copy them.
        let answer = pin!(self.supervise(method, head, &mut body, record.started))
            .instrument(record.span.clone())
            .await;
        let (response, holdings) = match answer {
            Ok(answer) => answer,
            Err(refusal) => {
                // These cannot wait for the rest of the request.
                let urgent = [Reason::DeadlineExceeded, Reason::ShuttingDown, Reason::Cancelled];
                if !urgent.contains(&refusal.reason()) {
                    discard(body).await;
                }
                return record.refuse(refusal.into());
            }
        };
        // An error before any message is all in the headers.
        if record.note_status(response.headers()) {
            return response;
        }
        let follow = move |frame: http_body::Frame<_>| {
            // All of the holdings are captured, and so live as long as the body.
            let (call, ..) = &holdings;
            stall::waiting_for_reader(frame.is_data().then_some(call));
            frame.trailers_ref().map(|trailers| record.note_status(trailers));
            frame
        };
        response.map(|body| Body::new(body.map_frame(follow)))
    }

    /// Answers within the call's bounds.
    async fn supervise(
        self: &Arc<Self>,
        method: &'static Method,
        mut head: Parts,
        body: &mut Body,
        started: Instant,
    ) -> Result<(Response, Holdings), Refusal> {
        let Shared { scheduler, config, .. } = &*self.shared;
        let kind = method.kind;
        let call = self.holder.call(kind.is_endless());
        let places = match kind {
            Kind::Probe => None,
            Kind::Unary | Kind::Stream => Some(&scheduler.calls),
            Kind::Watch => Some(&scheduler.watches),
            Kind::Conversation => Some(&scheduler.conversations),
        };
        let place = places.map(|gate| gate.place(&call)).transpose()?;
        // Most clients accept gzip without having asked for it, and it costs more than solving.
        // So responses are compressed only for a caller who compresses.
        if !uses_gzip(&head.headers) {
            head.headers.remove("grpc-accept-encoding");
        }
        let is_json = Dialect::of(&head).is_json;
        // The caller's deadline covers the whole call. The server's ends when the response begins.
        let deadline = Deadline::of(&head.headers, started)?;
        let deadline_to_begin = deadline.within(config.max_call_time);

        let mut response = {
            let answering = pin!(self.answer(&call, method, head, body));
            // Biased, so that a call that is answered at once never sets a timer.
            tokio::select! {
                biased;
                answer = catching(answering) => answer??,
                refusal = self.stopped(&call, kind, deadline_to_begin) => return Err(refusal),
            }
        };
        deadline_to_begin.check()?;

        if is_json {
            response = response.map(|body| in_json(body, &method.output));
        }
        let admitted = response.extensions_mut().remove::<Admitted>();
        let has_failed = || response.headers().contains_key("grpc-status");
        if admitted.is_some() || (kind.is_endless() && !has_failed()) {
            let is_heavy = admitted.as_ref().is_some_and(|admitted| admitted.is_heavy);
            let (this, call) = (Arc::clone(self), Arc::clone(&call));
            let body = std::mem::take(response.body_mut());
            *response.body_mut() = spawned(|sender| async move {
                let (pool, call) = (&this.shared.scheduler.pool, &call);
                let pump = Box::pin(pump(body, sender));
                let pumping = async move {
                    if is_heavy { pool.run(call, pump).await } else { catching(pump).await }
                };
                tokio::select! {
                    biased;
                    refusal = this.stopped(call, kind, deadline) => Err(refusal),
                    trailers = pumping => trailers,
                }
            });
        }
        Ok((response, (call, place, admitted.map(|admitted| admitted.memory))))
    }

    /// Waits until a call must end, and says why.
    async fn stopped(&self, call: &Holder, kind: Kind, deadline: Deadline) -> Refusal {
        // A grace period is no use to an endless call.
        let shutdown = if kind.is_endless() { &self.shared.closing } else { &self.shared.ending };
        tokio::select! {
            refusal = deadline.passed() => refusal,
            () = shutdown.cancelled() => shutting_down(),
            _ = call.evicted.wait() => Refusal::new(
                Reason::Overloaded,
                "the server is busy, and this call had to give way to another; try again",
            ),
        }
    }

    /// Reads the request, and has the handler answer it. A stream of requests, as in reflection, is
    /// left for tonic to read.
    async fn answer(
        &self,
        call: &Arc<Holder>,
        method: &'static Method,
        head: Parts,
        body: &mut Body,
    ) -> Result<Response, Refusal> {
        let Shared { scheduler, serving, .. } = &*self.shared;
        let (scheduler, is_json) = (Arc::clone(scheduler), Dialect::of(&head).is_json);
        let mut runner = Runner { scheduler, call: Arc::clone(call), is_json, request: None };
        if method.kind == Kind::Conversation {
            let request = Request::from_parts(head, std::mem::take(body));
            return Ok(route(method, request, runner, serving).await);
        }
        let (mut frame, lease) = self.shared.receive(call, method, &head, body).await?;
        let Some(lease) = lease else {
            let request = Request::from_parts(head, frame.into_body());
            return Ok(route(method, request, runner, serving).await);
        };
        let shared = Arc::clone(&self.shared);
        let decoding = Box::pin(async move {
            runner.request = Some(shared.unpack(&runner.call, method, &mut frame, lease).await?);
            let request = Request::from_parts(head, frame.into_body());
            Ok(route(method, request, runner, &shared.serving).await)
        });
        Box::pin(self.shared.scheduler.pool.run(call, decoding)).await?
    }
}
