//! The [Connect protocol](https://connectrpc.com/docs/protocol), as a translation to and from a
//! gRPC call.
//!
//! So a call in JSON meets the same bounds, deadlines and metrics. Only headers and framing are
//! changed here. The messages are transcoded inside the call, where their memory is accounted for.

mod query;
mod response;

use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, StatusCode};
use tonic::Status;
use tonic::body::Body;

pub(super) use self::response::with_type;
use crate::server::grpc::call::Connection;
use crate::server::grpc::frame::Dialect;
use crate::server::grpc::intake::discard;
use crate::server::grpc::method::{Kind, Method};
use crate::server::{Request, Response};

/// A content type of the protocol.
#[derive(Clone, Copy)]
struct Format {
    content_type: &'static str,
    is_stream: bool,
    is_json: bool,
}

const JSON: Format = Format { content_type: "application/json", is_stream: false, is_json: true };
const PROTO: Format = Format { content_type: "application/proto", is_json: false, ..JSON };
const FORMATS: [Format; 4] = [
    JSON,
    PROTO,
    Format { content_type: "application/connect+json", is_stream: true, is_json: true },
    Format { content_type: "application/connect+proto", is_stream: true, is_json: false },
];

impl Format {
    fn of(headers: &HeaderMap) -> Option<Self> {
        let without_parameters = headers.get(CONTENT_TYPE)?.to_str().ok()?.split(';').next()?;
        let given = without_parameters.trim();
        FORMATS.into_iter().find(|format| format.content_type.eq_ignore_ascii_case(given))
    }

    /// Whether a method of this kind can be called so. An unknown method is refused later.
    fn suits(self, kind: Option<Kind>) -> bool {
        match kind {
            None => true,
            Some(Kind::Conversation) => self.is_stream && !self.is_json,
            Some(kind) => self.is_stream == kind.streams(),
        }
    }
}

/// The kind of the method that `request` names, if there is one.
pub(super) fn kind_of(request: &Request) -> Option<Kind> {
    Method::at(request.uri().path()).map(|method| method.kind)
}

/// Turns away a request that is no call, in the form of Connect's errors.
pub(super) async fn refuse(request: Request, status: StatusCode, message: &str) -> Response {
    discard(request.into_body()).await;
    let code = match status {
        StatusCode::FORBIDDEN => "permission_denied",
        StatusCode::BAD_REQUEST => "invalid_argument",
        _ => "unimplemented",
    };
    let error = serde_json::json!({"code": code, "message": message});
    with_type(status, "application/json", Body::new(error.to_string()))
}

/// Answers a POST that is not gRPC.
pub(super) async fn post(connection: Arc<Connection>, request: Request) -> Response {
    let kind = kind_of(&request);
    if let Some(format) = Format::of(request.headers()).filter(|format| format.suits(kind)) {
        return call(connection, request, format).await;
    }
    let advice = match kind {
        Some(Kind::Conversation) => {
            "the content type must be application/grpc or application/connect+proto"
        }
        Some(Kind::Stream | Kind::Watch) => {
            "this method streams, so the content type must be application/connect+json or +proto; buf curl sends those"
        }
        _ => "the content type must be application/json, application/proto or application/grpc",
    };
    refuse(request, StatusCode::UNSUPPORTED_MEDIA_TYPE, advice).await
}

/// Answers a GET of a unary method, whose message is in the query, as if it were a POST.
pub(super) async fn get(connection: Arc<Connection>, mut request: Request) -> Response {
    match query::move_to_body(&mut request) {
        Ok(format) => call(connection, request, format).await,
        Err((status, why)) => refuse(request, status, why).await,
    }
}

async fn call(connection: Arc<Connection>, mut request: Request, format: Format) -> Response {
    let method_exists = kind_of(&request).is_some();
    let answer = match translate_headers(request.headers_mut(), format) {
        Ok(()) => {
            let dialect = Dialect { is_bare: !format.is_stream, is_json: format.is_json };
            request.extensions_mut().insert(dialect);
            Box::pin(connection.call(request)).await
        }
        Err(status) => {
            discard(request.into_body()).await;
            status.into_http()
        }
    };
    if format.is_stream {
        return response::stream(answer, format.content_type);
    }
    let mut response = response::unary(answer, format.content_type).await;
    if !method_exists {
        *response.status_mut() = StatusCode::NOT_FOUND;
    }
    response
}

/// Replaces Connect's headers with gRPC's.
fn translate_headers(headers: &mut HeaderMap, format: Format) -> Result<(), Status> {
    for name in ["grpc-encoding", "grpc-timeout", "grpc-accept-encoding"] {
        headers.remove(name);
    }
    if let Some(millis) = headers.remove("connect-timeout-ms") {
        let millis = millis.to_str().ok().and_then(|millis| millis.parse::<u64>().ok());
        let timeout =
            millis.and_then(|millis| format!("{}m", millis.min(u32::MAX.into())).try_into().ok());
        let fault = || Status::invalid_argument("connect-timeout-ms must be a whole number");
        headers.insert("grpc-timeout", timeout.ok_or_else(fault)?);
    }
    let name = if format.is_stream { "connect-content-encoding" } else { "content-encoding" };
    if let Some(compression) = headers.remove(name) {
        // HTTP's names of codings are the same in any case, and x-gzip is an old name of gzip.
        match &compression.as_bytes().to_ascii_lowercase()[..] {
            b"gzip" | b"x-gzip" => {
                headers.insert("grpc-encoding", HeaderValue::from_static("gzip"))
            }
            b"identity" => None,
            _ => return Err(Status::unimplemented("the only compression is gzip")),
        };
    }
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    Ok(())
}
