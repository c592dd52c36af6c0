//! Reads a call's one request message, within bounds on time and memory, before tonic decodes it.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::FutureExt;
use http::request::Parts;
use http_body_util::BodyExt;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tonic::body::Body;

use super::frame::{Frame, SMALL_UPLOAD};
use super::method::Method;
use super::shared::Shared;
use crate::server::admission::caller::Holder;
use crate::server::admission::gate::Lease;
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
static DISCARDS: Semaphore = Semaphore::const_new(1_024);

impl Shared {
    /// Reads a whole request. A small one is then ready for tonic. A large one comes with memory, in
    /// which to [`unpack`](Self::unpack) it on the pool.
    pub(super) async fn receive(
        &self,
        call: &Arc<Holder>,
        method: &Method,
        head: &Parts,
        body: &mut Body,
    ) -> Result<(Frame, Option<Lease>), Refusal> {
        let mut frame = self.timed(call, pin!(Frame::begin(body, head))).await?;
        let _upload = match frame.len() {
            ..=SMALL_UPLOAD => None,
            length => Some(Box::pin(self.scheduler.arriving.lease(call, length as u64, 0)).await?),
        };
        self.timed(call, pin!(frame.finish(body))).await?;

        let length = frame.len().max(frame.claimed_len());
        let footprint = if length <= SMALL_MESSAGE && frame.inflate(SMALL_MESSAGE)? {
            frame.transcode(&method.input)?;
            let footprint = method.request.check(frame.message())?;
            if footprint.decoding <= SMALL_FOOTPRINT {
                return Ok((frame, None));
            }
            footprint
        } else {
            method.request.worst_footprint(length)
        };
        let lease = Box::pin(self.scheduler.decoding.lease(call, footprint.decoding, 0)).await?;
        call.is_decoding.store(true, Relaxed);
        Ok((frame, Some(lease)))
    }

    /// Inflates and checks a large request. Gives the memory in which to decode it.
    pub(super) async fn unpack(
        &self,
        call: &Arc<Holder>,
        method: &Method,
        frame: &mut Frame,
        mut lease: Lease,
    ) -> Result<(Lease, Footprint), Refusal> {
        if !frame.inflate(frame.claimed_len())? {
            // It is longer than it claimed, so start again with memory for the largest request.
            drop(lease);
            let most = method.request.worst_footprint(REQUEST_BYTES).decoding;
            lease = self.scheduler.decoding.lease(call, most, 0).await?;
            frame.inflate(REQUEST_BYTES)?;
        }
        frame.transcode(&method.input)?;
        let footprint = method.request.check(frame.message())?;
        lease.resize(|bytes| bytes.min(footprint.decoding));
        Ok((lease, footprint))
    }

    /// Waits for `reading`, unless it takes too long.
    async fn timed<T>(
        &self,
        call: &Holder,
        mut reading: impl Future<Output = Result<T, Refusal>> + Unpin,
    ) -> Result<T, Refusal> {
        // Most requests are already here, and need no timer.
        if let Some(read) = (&mut reading).now_or_never() {
            return read;
        }
        let _waiting = call.waiting_for_client();
        let limit = self.config.peer_timeout();
        Box::pin(timeout(limit, reading)).await.map_err(|_| {
            let fault = format!("the request was still arriving after {limit:?}");
            Refusal::new(Reason::DeadlineExceeded, fault)
        })?
    }
}

/// Reads and drops the rest of a refused request. Answering sooner resets the stream, and
/// proxies such as haproxy then pass on the reset and lose the refusal.
pub(crate) async fn discard(mut body: Body) {
    let Ok(_permit) = DISCARDS.try_acquire() else { return };
    let reading = async move {
        let mut bytes = 0;
        while bytes <= DISCARD_BYTES
            && let Ok(Some(Ok(frame))) = timeout(DISCARD_PAUSE, body.frame()).await
        {
            bytes += frame.data_ref().map_or(0, |data| data.len());
        }
    };
    Box::pin(timeout(DISCARD_TIME, reading)).await.ok();
}
