//! One gRPC message as it travels: a compression flag, a length, and the bytes.

use std::io::Read;

use bytes::{BufMut, Bytes};
use http::HeaderMap;
use http::header::CONTENT_LENGTH;
use http::request::Parts;
use http_body_util::{BodyExt, Full};
use prost_reflect::MessageDescriptor;
use tonic::body::Body;

use crate::formats::json_to_proto::{self, JsonError};
use crate::formats::proto_to_json;
use crate::server::admission::scheduler::bug;
use crate::wire::limits::REQUEST_BYTES;
use crate::wire::{Reason, Refusal};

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
    /// Other encodings are left for tonic to refuse.
    gzipped: bool,
    /// While a bare message arrives, the most that it may be.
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
        let (mut bytes, mut dialect) = (Vec::new(), Dialect::of(head));
        let (flag, length) = if dialect.is_bare {
            let flag = u8::from(uses_gzip(&head.headers));
            bytes.extend([flag, 0, 0, 0, 0]);
            let declared = head
                .headers
                .get(CONTENT_LENGTH)
                .and_then(|length| length.to_str().ok()?.parse().ok());
            if declared.is_none() {
                read_until(body, &mut bytes, PREFIX + SMALL_UPLOAD + 1).await?;
            }
            (
                flag,
                declared.unwrap_or(
                    Some(bytes.len() - PREFIX)
                        .filter(|&read| read <= SMALL_UPLOAD)
                        .unwrap_or(REQUEST_BYTES),
                ),
            )
        } else {
            read_until(body, &mut bytes, PREFIX).await?;
            let Some(&[flag, length @ ..]) = bytes.first_chunk::<PREFIX>() else {
                return Err(malformed("the request holds no message"));
            };
            (flag, u32::from_be_bytes(length) as usize)
        };
        if length > REQUEST_BYTES {
            return Err(too_large(format_args!("{length} bytes")));
        }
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
        match self.dialect.is_bare {
            true if self.bytes.len() > whole => return Err(too_large("larger")),
            true => {
                self.length = self.bytes.len() - PREFIX;
                (&mut self.bytes[1..PREFIX]).put_u32(self.length as u32);
                self.bytes.shrink_to_fit();
            }
            false if self.bytes.len() != whole => {
                return Err(malformed("the request is not exactly one whole message"));
            }
            false => {}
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
        json_to_proto::transcode(self.message(), message, &mut bytes).map_err(
            |JsonError { path, cause }| match path.as_str() {
                "" => {
                    Refusal::new(Reason::InvalidValue, format!("the request is not valid: {cause}"))
                }
                path => Refusal::field(
                    Reason::InvalidValue,
                    path,
                    format_args!("is not valid: {cause}"),
                ),
            },
        )?;
        self.length = bytes.len() - PREFIX;
        if self.length > REQUEST_BYTES {
            return Err(too_large("larger as Protobuf"));
        }
        (&mut bytes[1..PREFIX]).put_u32(self.length as u32);
        self.bytes = bytes;
        Ok(())
    }

    pub(crate) fn into_body(self) -> Body {
        Body::new(Full::new(Bytes::from(self.bytes)))
    }
}

/// A response with each message turned into JSON. tonic puts only whole messages in a chunk.
pub(crate) fn in_json(body: Body, message: &'static MessageDescriptor) -> Body {
    let transcode = move |mut rest: &[u8]| {
        let mut json = Vec::with_capacity(256 + 3 * rest.len());
        while let Some(&[_, length @ ..]) = rest.first_chunk::<PREFIX>() {
            let (whole, start) =
                (rest.split_off(..PREFIX + u32::from_be_bytes(length) as usize)?, json.len());
            json.extend([0; PREFIX]);
            proto_to_json::transcode(&whole[PREFIX..], message, &mut json)
                .inspect_err(|error| tracing::error!(%error, "a bug"))
                .ok()?;
            let length = (json.len() - start - PREFIX) as u32;
            (&mut json[start + 1..]).put_u32(length);
        }
        Some(Bytes::from(json))
    };
    Body::new(body.map_frame(move |frame| match frame.data_ref().map(|data| transcode(data)) {
        None => frame,
        Some(Some(json)) => http_body::Frame::data(json),
        Some(None) => http_body::Frame::trailers(super::body::trailers(bug().into())),
    }))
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
