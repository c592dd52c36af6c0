//! One gRPC message as it travels: a compression flag, a length, and the bytes.

use std::io::Read;

use bytes::{BufMut, Bytes};
use http::HeaderMap;
use http_body_util::{BodyExt, Full};
use tonic::body::Body;

use crate::wire::limits::REQUEST_BYTES;
use crate::wire::{Reason, Refusal};

const PREFIX: usize = 5;

/// A request's one message, with its prefix.
pub(crate) struct Frame {
    bytes: Vec<u8>,
    /// Other encodings are left for tonic to refuse.
    gzipped: bool,
    length: usize,
}

/// Whether the caller names gzip as its compression.
pub(crate) fn uses_gzip(headers: &HeaderMap) -> bool {
    headers.get("grpc-encoding").is_some_and(|encoding| encoding == "gzip")
}

impl Frame {
    /// Reads the prefix, and whatever came with it.
    pub(crate) async fn begin(body: &mut Body, uses_gzip: bool) -> Result<Self, Refusal> {
        let mut bytes = Vec::new();
        read_until(body, &mut bytes, PREFIX).await?;
        let Some(&[flag, length @ ..]) = bytes.first_chunk::<PREFIX>() else {
            return Err(malformed("the request holds no message"));
        };
        let length = u32::from_be_bytes(length) as usize;
        if length > REQUEST_BYTES {
            return Err(too_large(format_args!("{length} bytes")));
        }
        Ok(Self { bytes, gzipped: flag == 1 && uses_gzip, length })
    }

    /// Reads to the end of the body, which must be the end of the message.
    pub(crate) async fn finish(&mut self, body: &mut Body) -> Result<(), Refusal> {
        let whole = PREFIX + self.length;
        self.bytes.reserve_exact(whole.saturating_sub(self.bytes.len()));
        read_until(body, &mut self.bytes, whole + 1).await?;
        if self.bytes.len() != whole {
            return Err(malformed("the request is not exactly one whole message"));
        }
        Ok(())
    }

    /// The length of the message as it stands.
    pub(crate) fn len(&self) -> usize {
        self.length
    }

    /// The length that the message claims to have once inflated, up to the limit. gzip ends with
    /// that length, but it may be false, or count only the last of several parts.
    pub(crate) fn claimed_len(&self) -> usize {
        match self.message().last_chunk() {
            Some(&last) if self.gzipped => (u32::from_le_bytes(last) as usize).min(REQUEST_BYTES),
            _ => self.length,
        }
    }

    pub(crate) fn message(&self) -> &[u8] {
        &self.bytes[PREFIX..]
    }

    /// Inflates a gzipped message, and says whether it fits `limit`. If not, nothing changes.
    pub(crate) fn inflate(&mut self, limit: usize) -> Result<bool, Refusal> {
        if !self.gzipped {
            return Ok(true);
        }
        let mut bytes = Vec::with_capacity(PREFIX + self.claimed_len().min(limit) + 1);
        bytes.resize(PREFIX, 0);
        let length = flate2::bufread::MultiGzDecoder::new(self.message())
            .take(limit as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| malformed(format!("the request is not valid gzip: {error}")))?;
        if length > REQUEST_BYTES {
            return Err(too_large("larger once decompressed"));
        }
        if length <= limit {
            (&mut bytes[1..PREFIX]).put_u32(length as u32);
            *self = Self { bytes, gzipped: false, length };
        }
        Ok(length <= limit)
    }

    pub(crate) fn into_body(self) -> Body {
        Body::new(Full::new(Bytes::from(self.bytes)))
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
