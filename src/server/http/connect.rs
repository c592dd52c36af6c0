//! The Connect protocol, as a translation to and from a gRPC call.
//!
//! So a call in JSON meets the same bounds, deadlines and metrics. Only headers and framing are
//! changed here. The messages are transcoded inside the call, where their memory is accounted for.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, future, stream};
use http::header::{CONTENT_ENCODING, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, StatusCode};
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};
use tonic::body::Body;
use tonic::{Code, Status};

use crate::server::grpc::descriptors::POOL;
use crate::server::grpc::frame::{Dialect, PREFIX};
use crate::server::grpc::method::{Kind, Method};
use crate::server::grpc::shared::Shared;
use crate::server::telemetry::metrics::code_name;
use crate::server::{Request, Response};

/// The flag of the envelope that ends a stream.
const END_OF_STREAM: u8 = 2;
/// Each content type, and whether it is for a stream and is JSON.
const CONTENT_TYPES: [(&str, bool, bool); 4] = [
    ("application/json", false, true),
    ("application/proto", false, false),
    ("application/connect+json", true, true),
    ("application/connect+proto", true, false),
];

/// Answers a POST that is not gRPC.
pub(super) async fn call(shared: Arc<Shared>, mut request: Request) -> Response {
    let given = request
        .headers()
        .get(CONTENT_TYPE)
        .and_then(|kind| kind.to_str().ok()?.split(';').next())
        .unwrap_or_default();
    let known = CONTENT_TYPES.into_iter().find(|known| known.0.eq_ignore_ascii_case(given.trim()));
    let kind = Method::at(request.uri().path()).map(|method| method.kind);
    let streams = kind.map(|kind| !matches!(kind, Kind::Unary | Kind::Probe));
    let fits = |&(_, is_stream, is_json): &(_, bool, bool)| {
        streams.is_none_or(|streams| streams == is_stream)
            && !(is_json && kind == Some(Kind::Conversation))
    };
    let Some((content_type, is_stream, is_json)) = known.filter(fits) else {
        let advice = match kind {
            Some(Kind::Conversation) => {
                "the content type must be application/grpc or application/connect+proto"
            }
            _ if streams == Some(true) => {
                "this method streams, so the content type must be application/connect+json or +proto; buf curl sends those"
            }
            _ => "the content type must be application/json, application/proto or application/grpc",
        };
        return shared.refuse(request, StatusCode::UNSUPPORTED_MEDIA_TYPE, advice).await;
    };

    let headers = request.headers_mut();
    let encoding = if is_stream {
        headers.remove("connect-content-encoding")
    } else {
        headers.remove(CONTENT_ENCODING)
    };
    let timeout = headers
        .remove("connect-timeout-ms")
        .map(|millis| millis.to_str().ok().and_then(|millis| millis.parse::<u64>().ok()));
    if timeout == Some(None) {
        return shared
            .refuse(request, StatusCode::BAD_REQUEST, "connect-timeout-ms must be a whole number")
            .await;
    }
    if encoding.as_ref().is_some_and(|encoding| encoding != "gzip" && encoding != "identity") {
        return shared
            .refuse(request, StatusCode::NOT_IMPLEMENTED, "the only compression is gzip")
            .await;
    }
    let timeout = timeout
        .flatten()
        .and_then(|millis| format!("{}m", millis.min(u32::MAX.into())).try_into().ok());
    for (name, value) in
        [("grpc-encoding", encoding), ("grpc-timeout", timeout), ("grpc-accept-encoding", None)]
    {
        headers.remove(name);
        headers.extend(value.map(|value| (http::HeaderName::from_static(name), value)));
    }
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    request.extensions_mut().insert(Dialect { is_bare: !is_stream, is_json });

    let (head, body) = Box::pin(shared.call(request)).await.into_parts();
    let body = if head.headers.contains_key("grpc-status") {
        Body::new(StreamBody::new(stream::iter([Ok::<_, Status>(Frame::<Bytes>::trailers(
            head.headers,
        ))])))
    } else {
        body
    };
    let answer = if is_stream { Ok(enveloped(body)) } else { unary(body, kind).await };
    match answer {
        Ok(body) => with_type(StatusCode::OK, content_type, body),
        Err(response) => response,
    }
}

/// The one message without its prefix, or else the refusal.
async fn unary(mut body: Body, method: Option<Kind>) -> Result<Body, Response> {
    let first = body
        .frame()
        .await
        .unwrap_or_else(|| Err(Status::internal("the call ended with no status")));
    let message = match first.map(Frame::into_data) {
        Ok(Ok(data)) => data.slice(PREFIX..),
        Ok(Err(last)) => return Err(failure(&status_of(&last), method.is_some())),
        Err(status) => return Err(failure(&status, true)),
    };
    if body.frame().now_or_never().is_some() {
        return Ok(Body::new(Full::new(message)));
    }
    // A large answer gives up its trailers, and its memory, only once the message is written.
    let rest = BodyStream::new(body)
        .filter(|frame| future::ready(!frame.as_ref().is_ok_and(Frame::is_trailers)));
    Ok(Body::new(StreamBody::new(stream::iter([Ok(Frame::data(message))]).chain(rest))))
}

/// Messages are framed as in gRPC. The status goes in a last one, in place of trailers.
fn enveloped(body: Body) -> Body {
    Body::new(body.map_frame(|frame| {
        if frame.is_data() {
            return frame;
        }
        let status = status_of(&frame);
        let end =
            if status.code() == Code::Ok { json!({}) } else { json!({"error": error(&status)}) }
                .to_string();
        Frame::data(
            [&[END_OF_STREAM][..], &(end.len() as u32).to_be_bytes(), end.as_bytes()]
                .concat()
                .into(),
        )
    }))
}

fn status_of(trailers: &Frame<Bytes>) -> Status {
    trailers
        .trailers_ref()
        .and_then(Status::from_header_map)
        .unwrap_or_else(|| Status::internal("the call ended with no status"))
}

fn error(status: &Status) -> Value {
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    let details = details.iter().map(|detail| {
        let name = detail.type_url.rsplit('/').next().unwrap_or_default();
        let readable = POOL
            .get_message_by_name(name)
            .and_then(|message| DynamicMessage::decode(message, &detail.value[..]).ok());
        json!({"type": name, "value": STANDARD_NO_PAD.encode(&detail.value), "debug": readable})
    });
    let code = if status.code() == Code::Cancelled {
        "canceled".into()
    } else {
        code_name(status.code()).to_lowercase()
    };
    json!({"code": code, "message": status.message(), "details": details.collect::<Value>()})
}

fn failure(status: &Status, method_exists: bool) -> Response {
    let http_status = match status.code() {
        _ if !method_exists => 404,
        Code::InvalidArgument | Code::OutOfRange => 400,
        Code::NotFound => 404,
        Code::ResourceExhausted => 429,
        Code::Cancelled => 499,
        Code::Unimplemented => 501,
        Code::Unavailable => 503,
        Code::DeadlineExceeded => 504,
        _ => 500,
    };
    let mut response = with_type(
        StatusCode::from_u16(http_status).unwrap_or_default(),
        "application/json",
        Body::new(error(status).to_string()),
    );
    if status.code() == Code::Unavailable {
        response.headers_mut().insert(RETRY_AFTER, crate::wire::RETRY_DELAY.as_secs().into());
    }
    response
}

pub(super) fn with_type(status: StatusCode, content_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
