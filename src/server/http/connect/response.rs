//! A gRPC response, as Connect sends it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, future, stream};
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, StatusCode};
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use prost::Message;
use prost_reflect::prost_types::Any;
use serde_json::{Value, json};
use tonic::body::Body;
use tonic::{Code, Status};

use crate::formats::proto_json;
use crate::server::Response;
use crate::server::grpc::descriptors::POOL;
use crate::server::grpc::frame::PREFIX;
use crate::server::telemetry::metrics::code_name;
use crate::wire::RETRY_DELAY;

/// The flag of the envelope that ends a stream.
const END_OF_STREAM: u8 = 2;

/// The one message without its prefix, or else the error with an HTTP status to match.
pub(super) async fn unary(answer: Response, content_type: &'static str) -> Response {
    match bare_message(status_last(answer)).await {
        Ok(body) => with_type(StatusCode::OK, content_type, body),
        Err(status) => failure(&status),
    }
}

/// Messages are framed as in gRPC. The HTTP status is always 200, and the call's own goes in a last
/// message, in place of trailers.
pub(super) fn stream(answer: Response, content_type: &'static str) -> Response {
    let body = status_last(answer).map_frame(|frame| {
        if frame.is_data() { frame } else { Frame::data(end_of_stream(&status_of(&frame))) }
    });
    let mut response = with_type(StatusCode::OK, content_type, Body::new(body));
    // Without this, nginx holds messages back until its buffer is full.
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

pub(crate) fn with_type(status: StatusCode, content_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// A body that ends in trailers, even if the call failed at once and has its status in its headers.
fn status_last(answer: Response) -> Body {
    let (head, body) = answer.into_parts();
    if !head.headers.contains_key("grpc-status") {
        return body;
    }
    let trailers = Frame::<Bytes>::trailers(head.headers);
    Body::new(StreamBody::new(stream::iter([Ok::<_, Status>(trailers)])))
}

async fn bare_message(mut body: Body) -> Result<Body, Status> {
    let first = body.frame().await.ok_or_else(no_status)??;
    let message = first.into_data().map_err(|trailers| status_of(&trailers))?.slice(PREFIX..);
    // The trailers of a small answer are ready at once.
    if body.frame().now_or_never().is_some() {
        return Ok(Body::new(Full::new(message)));
    }
    // A large answer gives up its trailers, and its memory, only once the message is written.
    let rest = BodyStream::new(body)
        .filter(|frame| future::ready(!frame.as_ref().is_ok_and(Frame::is_trailers)));
    Ok(Body::new(StreamBody::new(stream::iter([Ok(Frame::data(message))]).chain(rest))))
}

fn end_of_stream(status: &Status) -> Bytes {
    let end = if status.code() == Code::Ok { json!({}) } else { json!({"error": error(status)}) };
    let end = end.to_string();
    [&[END_OF_STREAM][..], &(end.len() as u32).to_be_bytes(), end.as_bytes()].concat().into()
}

fn status_of(trailers: &Frame<Bytes>) -> Status {
    trailers.trailers_ref().and_then(Status::from_header_map).unwrap_or_else(no_status)
}

fn no_status() -> Status {
    Status::internal("the call ended with no status")
}

fn error(status: &Status) -> Value {
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    let code = match status.code() {
        Code::Cancelled => "canceled".into(),
        code => code_name(code).to_lowercase(),
    };
    let details: Value = details.iter().map(detail).collect();
    json!({"code": code, "message": status.message(), "details": details})
}

/// One of an error's details: encoded for programs, and under `debug` for people.
fn detail(detail: &Any) -> Value {
    let name = detail.type_url.rsplit('/').next().unwrap_or_default();
    let readable = || {
        let mut json = Vec::new();
        proto_json::write(&detail.value, &POOL.get_message_by_name(name)?, &mut json).ok()?;
        serde_json::from_slice::<Value>(&json).ok()
    };
    json!({"type": name, "value": STANDARD_NO_PAD.encode(&detail.value), "debug": readable()})
}

fn failure(status: &Status) -> Response {
    let http_status = match status.code() {
        Code::InvalidArgument | Code::OutOfRange => 400,
        Code::NotFound => 404,
        Code::ResourceExhausted => 429,
        Code::Cancelled => 499,
        Code::Unimplemented => 501,
        Code::Unavailable => 503,
        Code::DeadlineExceeded => 504,
        _ => 500,
    };
    let http_status = StatusCode::from_u16(http_status).unwrap_or_default();
    let body = Body::new(error(status).to_string());
    let mut response = with_type(http_status, "application/json", body);
    if status.code() == Code::Unavailable {
        response.headers_mut().insert(RETRY_AFTER, RETRY_DELAY.as_secs().into());
    }
    response
}
