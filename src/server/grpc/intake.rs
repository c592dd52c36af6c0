//! Reads a call's one request message, within bounds on time and memory, before tonic decodes it.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use http::request::Parts;
use http_body_util::BodyExt;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tonic::body::Body;

use super::frame::{Frame, SMALL_UPLOAD};
use super::method::Method;
use crate::server::Config;
use crate::server::admission::gate::{Gate, Lease};
use crate::server::admission::stall;
use crate::server::telemetry::metrics::Metrics;
use crate::wire::limits::REQUEST_BYTES;
use crate::wire::{Footprint, Reason, Refusal};

/// A request up to this size, once inflated, is inflated and checked on the connection's thread.
const SMALL_MESSAGE: usize = 16 << 10;
/// If it also takes no more memory than this, it is decoded there, and needs no lease.
const SMALL_FOOTPRINT: u64 = 256 << 10;

/// The rest of a refused request is read until it pauses for this long,
const DISCARD_PAUSE: Duration = Duration::from_millis(250);
/// or has taken this long in all,
const DISCARD_TIME: Duration = Duration::from_secs(5);
/// or has this many bytes.
const DISCARD_BYTES: usize = 4 * REQUEST_BYTES;
/// The most refused requests that are read at once.
const DISCARDS: usize = 1_024;

/// The memory for requests. Arriving and decoding have a share each: with a single pool, arrived
/// requests could hold all of it, and each wait for more to be decoded in.
pub(crate) struct Intake {
    arriving: Gate,
    decoding: Gate,
    discards: Semaphore,
    time_limit: Duration,
    /// Whether a slow upload gives way to calls that need what it holds.
    gives_way: bool,
    metrics: Arc<Metrics>,
}

/// A whole request, not yet decoded.
pub(crate) enum Received {
    /// Ready for tonic, on this thread.
    Small(Body),
    /// To be [unpacked](Intake::unpack) on the pool.
    Large(Frame, Lease),
}

impl Intake {
    pub(crate) fn new(config: &Config, metrics: &Arc<Metrics>) -> Self {
        let quarter = (u64::from(config.request_memory_mib.get()) << 20) / 4;
        Self {
            arriving: Gate::new("request_memory", quarter, config, metrics),
            decoding: Gate::new("request_memory", 3 * quarter, config, metrics),
            discards: Semaphore::new(DISCARDS),
            time_limit: config.peer_timeout(),
            gives_way: config.stall_limit().is_none(),
            metrics: Arc::clone(metrics),
        }
    }

    /// Reads the request of a call that holds `slot`. A large one first waits for memory.
    pub(crate) async fn receive(
        &self,
        body: &mut Body,
        head: &Parts,
        method: &Method,
        slot: Option<&Lease>,
    ) -> Result<Received, Refusal> {
        let mut frame = self.timed(pin!(Frame::begin(body, head)), [slot, None]).await?;
        let upload = match frame.len() {
            ..=SMALL_UPLOAD => None,
            length => Some(Box::pin(self.arriving.lease(length as u64)).await?),
        };
        self.timed(pin!(frame.finish(body)), [slot, upload.as_ref()]).await?;

        let is_short = frame.len().max(frame.claimed_len()) <= SMALL_MESSAGE;
        let footprint = if is_short && frame.inflate(SMALL_MESSAGE)? {
            frame.transcode(&method.input)?;
            let footprint = method.request.check(frame.message())?;
            if footprint.decoding <= SMALL_FOOTPRINT {
                return Ok(Received::Small(frame.into_body()));
            }
            footprint
        } else {
            method.request.worst_footprint(frame.len().max(frame.claimed_len()))
        };
        Ok(Received::Large(frame, Box::pin(self.decoding.lease(footprint.decoding)).await?))
    }

    /// Inflates and checks a large request. The lease is to be held until the call is answered.
    pub(crate) async fn unpack(
        &self,
        mut frame: Frame,
        mut lease: Lease,
        method: &Method,
    ) -> Result<(Body, Lease, Footprint), Refusal> {
        if !frame.inflate(frame.claimed_len())? {
            // It is longer than it claimed, so start again with memory for the largest request.
            drop(lease);
            lease =
                self.decoding.lease(method.request.worst_footprint(REQUEST_BYTES).decoding).await?;
            frame.inflate(REQUEST_BYTES)?;
        }
        frame.transcode(&method.input)?;
        let footprint = method.request.check(frame.message())?;
        lease.keep(footprint.decoding);
        Ok((frame.into_body(), lease, footprint))
    }

    /// Reads and drops the rest of a refused request. Answering sooner resets the stream, and
    /// proxies such as haproxy then pass on the reset and lose the refusal.
    pub(crate) async fn discard(&self, mut body: Body) {
        let Ok(_permit) = self.discards.try_acquire() else { return };
        let reading = async {
            let mut bytes = 0;
            while bytes <= DISCARD_BYTES
                && let Ok(Some(Ok(frame))) = timeout(DISCARD_PAUSE, body.frame()).await
            {
                bytes += frame.data_ref().map_or(0, |data| data.len());
            }
        };
        timeout(DISCARD_TIME, reading).await.ok();
    }

    /// Waits for `reading`, unless it takes too long or others need the `leases`.
    async fn timed<T>(
        &self,
        mut reading: impl Future<Output = Result<T, Refusal>> + Unpin,
        leases: [Option<&Lease>; 2],
    ) -> Result<T, Refusal> {
        // Most requests are already here, and need no timer.
        if let Some(read) = (&mut reading).now_or_never() {
            return read;
        }
        let reclaimed = async {
            sleep(stall::GRACE).await;
            stall::offer(leases).await;
            self.metrics.refused("stall");
            Refusal::new(
                Reason::Overloaded,
                "the server is busy, and the request was slow to arrive; try again",
            )
        };
        let limit = self.time_limit;
        Box::pin(async move {
            tokio::select! {
                biased;
                refusal = reclaimed, if self.gives_way => Err(refusal),
                read = reading => read,
                () = sleep(limit) => Err(Refusal::new(
                    Reason::DeadlineExceeded,
                    format!("the request was still arriving after {limit:?}"),
                )),
            }
        })
        .await
    }
}
