//! Reads a call's one request message, within bounds on size and memory, before tonic decodes it.

use std::io::Read;
use std::time::Duration;

use bytes::{BufMut, Bytes};
use http::HeaderMap;
use http::request::Parts;
use http_body_util::{BodyExt, Full};
use tonic::body::Body;

use super::method::Kind;
use crate::server::Request;
use crate::server::admission::gate::{Gate, Lease};
use crate::wire::limits::REQUEST_BYTES;
use crate::wire::{Reason, Refusal, check_encoded_batch};

/// A compression flag and a length come before each message.
const PREFIX: usize = 5;
/// A request up to this size is decoded on the connection's thread, and needs no lease.
const SMALL_BYTES: usize = 4 << 10;

/// A whole request, not yet decoded.
pub(crate) struct Received {
    head: Parts,
    /// The message with its prefix.
    frame: Vec<u8>,
    /// Counted by a large request, which is to be decoded on the pool.
    lease: Option<Lease>,
}

/// Reads a request. A large one first waits for memory, and must then arrive within `time_limit`.
pub(crate) async fn receive(
    request: Request,
    memory: &Gate,
    time_limit: Duration,
) -> Result<Received, Refusal> {
    let (head, mut body) = request.into_parts();
    let mut received = Received { head, frame: Vec::new(), lease: None };
    read_until(&mut body, &mut received.frame, PREFIX).await?;
    let Some(&[_, length @ ..]) = received.frame.first_chunk::<PREFIX>() else {
        return Err(malformed("the request holds no message"));
    };
    let length = u32::from_be_bytes(length) as usize;
    if length > REQUEST_BYTES {
        return Err(too_large(format_args!("{length} bytes")));
    }

    if length <= SMALL_BYTES {
        read_rest(&mut body, &mut received.frame, length).await?;
        if !received.inflate(SMALL_BYTES)? {
            received.lease = Some(memory.lease(footprint(REQUEST_BYTES)).await?);
        }
    } else {
        // What gzip holds is unknown until it is inflated.
        received.lease = Some(
            memory
                .lease(footprint(if received.is_gzipped() { REQUEST_BYTES } else { length }))
                .await?,
        );
        received.frame.reserve_exact((PREFIX + length).saturating_sub(received.frame.len()));
        let reading =
            tokio::time::timeout(time_limit, read_rest(&mut body, &mut received.frame, length));
        reading.await.map_err(|_| {
            Refusal::new(
                Reason::DeadlineExceeded,
                format!("the request was still arriving after {time_limit:?}"),
            )
        })??;
    }
    Ok(received)
}

/// Whether the caller names gzip as its compression.
pub(crate) fn uses_gzip(headers: &HeaderMap) -> bool {
    headers.get("grpc-encoding").is_some_and(|encoding| encoding == "gzip")
}

/// The memory that a message takes as bytes, decoded and checked. Many tiny items take the most.
fn footprint(length: usize) -> u64 {
    (4 * length + (128 * length).min(4 << 20)) as u64
}

impl Received {
    pub(crate) fn is_large(&self) -> bool {
        self.lease.is_some()
    }

    /// The request as tonic is to see it (whole, inflated and of a safe size), and the lease to
    /// hold until it is answered.
    pub(crate) fn unpack(mut self, kind: Kind) -> Result<(Request, Option<Lease>), Refusal> {
        if !self.inflate(REQUEST_BYTES)? {
            return Err(too_large("larger once decompressed"));
        }
        if kind == Kind::Batch {
            check_encoded_batch(&self.frame[PREFIX..])?;
        }
        if let Some(lease) = &mut self.lease {
            lease.keep(footprint(self.frame.len()));
        }
        Ok((
            Request::from_parts(self.head, Body::new(Full::new(Bytes::from(self.frame)))),
            self.lease,
        ))
    }

    /// Other encodings are left for tonic to refuse.
    fn is_gzipped(&self) -> bool {
        self.frame[0] == 1 && uses_gzip(&self.head.headers)
    }

    /// Inflates a gzipped message, and says whether it fits `limit`. If not, nothing changes.
    fn inflate(&mut self, limit: usize) -> Result<bool, Refusal> {
        if !self.is_gzipped() {
            return Ok(true);
        }
        let mut frame = vec![0; PREFIX];
        let mut reader =
            flate2::bufread::MultiGzDecoder::new(&self.frame[PREFIX..]).take(limit as u64 + 1);
        let length = reader
            .read_to_end(&mut frame)
            .map_err(|error| malformed(format!("the request is not valid gzip: {error}")))?;
        if length <= limit {
            (&mut frame[1..PREFIX]).put_u32(length as u32);
            self.frame = frame;
        }
        Ok(length <= limit)
    }
}

/// Reads to the end of a body that should hold one message of `length`.
async fn read_rest(body: &mut Body, frame: &mut Vec<u8>, length: usize) -> Result<(), Refusal> {
    read_until(body, frame, PREFIX + length + 1).await?;
    if frame.len() == PREFIX + length {
        Ok(())
    } else {
        Err(malformed("the request is not exactly one whole message"))
    }
}

/// Reads until `buffer` holds at least `length` bytes, or the body ends.
async fn read_until(body: &mut Body, buffer: &mut Vec<u8>, length: usize) -> Result<(), Refusal> {
    while buffer.len() < length {
        let Some(frame) = body.frame().await else { break };
        let frame = frame
            .map_err(|_| Refusal::new(Reason::Cancelled, "the caller broke off its request"))?;
        buffer.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
    }
    Ok(())
}

fn malformed(message: impl Into<String>) -> Refusal {
    Refusal::new(Reason::MalformedRequest, message)
}

fn too_large(size: impl std::fmt::Display) -> Refusal {
    Refusal::new(
        Reason::RequestTooLarge,
        format!("the limit on a request is {REQUEST_BYTES} bytes, but this one is {size}"),
    )
}
