//! One gRPC message as it travels: a compression flag, a length, and the bytes.

use std::io::Read;

use bytes::{BufMut, Bytes};
use http::HeaderMap;
use http::header::CONTENT_LENGTH;
use http::request::Parts;
use http_body_util::{BodyExt, Full};
use prost_reflect::MessageDescriptor;
use tonic::body::Body;
use tower::BoxError;

use crate::formats::proto_json::{self, JsonError};
use crate::server::bug;
use crate::wire::limits::REQUEST_BYTES;
use crate::wire::{Reason, Refusal};

/// The bytes of the flag and the length.
pub(crate) const PREFIX: usize = 5;
/// A request up to this size needs no lease while it arrives.
pub(crate) const SMALL_UPLOAD: usize = 4 << 10;

/// How a call by the Connect protocol differs from gRPC. It is an extension of the request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dialect {
    /// The request's message has no prefix.
    pub is_bare: bool,
    /// Messages are ProtoJSON, both ways.
    pub is_json: bool,
}

impl Dialect {
    pub(crate) fn of(head: &Parts) -> Self {
        head.extensions.get().copied().unwrap_or_default()
    }
}

/// A request's one message, with its prefix.
pub(crate) struct Frame {
    bytes: Vec<u8>,
    /// Whether it has yet to be inflated. Other compressions are left for tonic to refuse.
    gzipped: bool,
    /// The length of the message. While a bare one arrives, this is the most that it may be.
    length: usize,
    dialect: Dialect,
}

/// Whether the caller names gzip as its compression.
pub(crate) fn uses_gzip(headers: &HeaderMap) -> bool {
    headers.get("grpc-encoding").is_some_and(|encoding| encoding == "gzip")
}

impl Frame {
    /// Reads enough to know the message's length, or the most that it can be.
    pub(crate) async fn begin(body: &mut Body, head: &Parts) -> Result<Self, Refusal> {
        let mut bytes = Vec::new();
        let mut dialect = Dialect::of(head);
        let length = if dialect.is_bare {
            bytes.extend([u8::from(uses_gzip(&head.headers)), 0, 0, 0, 0]);
            bare_length(body, head, &mut bytes).await?
        } else {
            read_until(body, &mut bytes, PREFIX).await?;
            declared_length(&bytes).ok_or_else(|| malformed("the request holds no message"))?
        };
        if length > REQUEST_BYTES {
            return Err(too_large(format_args!("{length} bytes")));
        }
        let flag = bytes[0];
        let gzipped = flag == 1 && uses_gzip(&head.headers);
        // Other flags are left for tonic to refuse.
        dialect.is_json &= flag == 0 || gzipped;
        Ok(Self { bytes, gzipped, length, dialect })
    }

    /// Reads to the end of the body, which must be the end of the message.
    pub(crate) async fn finish(&mut self, body: &mut Body) -> Result<(), Refusal> {
        let whole = PREFIX + self.length;
        self.bytes.reserve_exact(whole.saturating_sub(self.bytes.len()));
        read_until(body, &mut self.bytes, whole + 1).await?;
        if self.dialect.is_bare {
            if self.bytes.len() > whole {
                return Err(too_large("larger"));
            }
            self.length = fill_in_length(&mut self.bytes);
            self.bytes.shrink_to_fit();
        } else if self.bytes.len() != whole {
            return Err(malformed("the request is not exactly one whole message"));
        }
        // Connect says that an empty message is never decompressed, whatever the headers say.
        if self.gzipped && self.length == 0 {
            self.gzipped = false;
            self.bytes[0] = 0;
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
            fill_in_length(&mut bytes);
            *self = Self { bytes, gzipped: false, length, ..*self };
        }
        Ok(length <= limit)
    }

    /// Turns an inflated message in JSON into Protobuf.
    pub(crate) fn transcode(&mut self, message: &MessageDescriptor) -> Result<(), Refusal> {
        if !std::mem::take(&mut self.dialect.is_json) {
            return Ok(());
        }
        let mut bytes = vec![0; PREFIX];
        proto_json::read(self.message(), message, &mut bytes).map_err(invalid_json)?;
        self.length = fill_in_length(&mut bytes);
        if self.length > REQUEST_BYTES {
            return Err(too_large("larger as Protobuf"));
        }
        self.bytes = bytes;
        Ok(())
    }

    pub(crate) fn into_body(self) -> Body {
        Body::new(Full::new(Bytes::from(self.bytes)))
    }
}

/// A response with each message turned into JSON.
pub(crate) fn in_json(body: Body, message: &'static MessageDescriptor) -> Body {
    Body::new(body.map_frame(move |frame| {
        let Some(chunk) = frame.data_ref() else { return frame };
        match chunk_in_json(chunk, message) {
            Ok(json) => http_body::Frame::data(json),
            Err(error) => {
                tracing::error!(%error, "a bug");
                http_body::Frame::trailers(super::body::trailers(bug()))
            }
        }
    }))
}

/// Each message of a chunk, in JSON and with its prefix. tonic puts only whole messages in a chunk.
fn chunk_in_json(mut chunk: &[u8], message: &MessageDescriptor) -> Result<Bytes, BoxError> {
    let mut json = Vec::with_capacity(256 + 3 * chunk.len());
    while let Some(length) = declared_length(chunk) {
        let whole = chunk.split_off(..PREFIX + length).ok_or("a message is cut short")?;
        let start = json.len();
        json.extend([0; PREFIX]);
        proto_json::write(&whole[PREFIX..], message, &mut json)?;
        fill_in_length(&mut json[start..]);
    }
    // The buffer may have doubled, and is held for as long as the reader takes.
    Ok(json.into_boxed_slice().into())
}

/// The length in the prefix that `bytes` start with, if all of the prefix is there.
fn declared_length(bytes: &[u8]) -> Option<usize> {
    let &[_flag, length @ ..] = bytes.first_chunk::<PREFIX>()?;
    Some(u32::from_be_bytes(length) as usize)
}

/// Writes into the prefix of `frame` the length of all that follows it, and gives that length.
fn fill_in_length(frame: &mut [u8]) -> usize {
    let length = frame.len() - PREFIX;
    (&mut frame[1..PREFIX]).put_u32(length as u32);
    length
}

/// The length of a message that has no prefix, or the most that it can be. With no `Content-Length`,
/// this reads into `bytes` until it is clear whether the message is small.
async fn bare_length(body: &mut Body, head: &Parts, bytes: &mut Vec<u8>) -> Result<usize, Refusal> {
    let header = head.headers.get(CONTENT_LENGTH);
    if let Some(declared) = header.and_then(|length| length.to_str().ok()?.parse().ok()) {
        return Ok(declared);
    }
    read_until(body, bytes, PREFIX + SMALL_UPLOAD + 1).await?;
    let read = bytes.len() - PREFIX;
    Ok(if read <= SMALL_UPLOAD { read } else { REQUEST_BYTES })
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

fn invalid_json(JsonError { path, cause }: JsonError) -> Refusal {
    if path.is_empty() {
        return Refusal::new(Reason::InvalidValue, format!("the request is not valid: {cause}"));
    }
    Refusal::field(Reason::InvalidValue, &path, format_args!("is not valid: {cause}"))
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
