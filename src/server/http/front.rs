//! The front door of the main port: who may call, and which protocol answers.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::header::{ALLOW, CONTENT_LENGTH, CONTENT_TYPE, ORIGIN};
use http::{HeaderName, HeaderValue, Method, StatusCode};
use http_body::Body as _;
use tonic::body::Body;
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::connect::{self, refuse};
use super::{origin, page};
use crate::server::grpc::call::Connection;
use crate::server::{Request, Response, Service};

/// How long a browser may remember a preflight answer.
const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(3_600);

/// Answers any request on the main port.
pub(crate) fn answer(
    connection: Arc<Connection>,
    request: Request,
) -> BoxFuture<'static, Response> {
    let lists_origins = !connection.shared.config.grpc_web_origins.is_empty();
    // Each way has a boxed future of its own, so that a gRPC call carries nothing of the others.
    if is_grpc(&request) && !(lists_origins && request.headers().contains_key(ORIGIN)) {
        return connection.call(request).boxed();
    }
    Box::pin(async move {
        let is_head = request.method() == Method::HEAD;
        // CORS alone only hides the answer from another origin. A refusal also spares the work.
        // Anyone may fetch the page's files, which are public and cost nothing.
        let is_allowed = is_for_a_file(&request)
            || origin::may_call(&request, &connection.shared.config.grpc_web_origins);
        let response = if !is_allowed {
            let why = "this origin may not call; list it in --grpc-web-origins, \
                       or have the proxy in front pass the Host header on";
            refuse(request, StatusCode::FORBIDDEN, why).await
        } else if lists_origins {
            cross_origin(connection, request).await
        } else {
            route(connection, request).await
        };
        if is_head { without_body(response) } else { response }
    })
}

/// [`route`] or gRPC-Web, with the headers that let another origin's page read the answer.
fn cross_origin(connection: Arc<Connection>, request: Request) -> BoxFuture<'static, Response> {
    let mut service =
        Service::new(service_fn(move |request| route(Arc::clone(&connection), request).map(Ok)));
    if request.method() == Method::POST
        && content_type(&request).starts_with(b"application/grpc-web")
    {
        service = Service::new(tonic_web::GrpcWebLayer::new().layer(service));
    }
    let exposed = [
        "grpc-status",
        "grpc-message",
        "grpc-status-details-bin",
        "grpc-retry-pushback-ms",
        "retry-after",
    ];
    let cors = CorsLayer::new()
        // Only allowed origins get this far with a call.
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(exposed.map(HeaderName::from_static))
        .max_age(PREFLIGHT_LIFETIME);
    cors.layer(service).oneshot(request).map(|Ok(response)| response).boxed()
}

/// Answers with a call by gRPC or Connect, a file of the page, or the reason why it is none of them.
async fn route(connection: Arc<Connection>, request: Request) -> Response {
    if is_grpc(&request) {
        return Box::pin(connection.call(request)).await;
    }
    let speaks_connect = !connection.shared.config.grpc_only;
    if speaks_connect && is_for_a_file(&request) {
        let why = "there is no such file; the page is at /";
        return match page::file(request.uri().path()) {
            Some(file) => file,
            None => refuse(request, StatusCode::NOT_FOUND, why).await,
        };
    }
    if request.method() == Method::POST {
        if speaks_connect {
            return connect::post(connection, request).await;
        }
        let why = "this server speaks only gRPC, in Protobuf";
        return refuse(request, StatusCode::UNSUPPORTED_MEDIA_TYPE, why).await;
    }
    let streams = connect::kind_of(&request).is_some_and(|kind| kind.streams());
    let takes_get = speaks_connect && !streams;
    if takes_get && is_get(&request) && request.uri().query().is_some() {
        return connect::get(connection, request).await;
    }
    let (allowed, why) = if takes_get {
        ("GET, HEAD, POST", "a call must be a POST, or a GET with ?encoding=json&message=...")
    } else {
        ("POST", "this call must be a POST")
    };
    let mut response = refuse(request, StatusCode::METHOD_NOT_ALLOWED, why).await;
    response.headers_mut().insert(ALLOW, HeaderValue::from_static(allowed));
    response
}

/// The answer to HEAD. hyper drops the body itself only in HTTP/1.
fn without_body(response: Response) -> Response {
    let (mut head, body) = response.into_parts();
    if let Some(length) = body.size_hint().exact() {
        head.headers.insert(CONTENT_LENGTH, length.into());
    }
    Response::from_parts(head, Body::empty())
}

fn content_type(request: &Request) -> &[u8] {
    request.headers().get(CONTENT_TYPE).map_or(&[], HeaderValue::as_bytes)
}

/// Whether it is a gRPC call in Protobuf.
fn is_grpc(request: &Request) -> bool {
    let suffix = content_type(request).strip_prefix(b"application/grpc");
    let parameters = suffix.map(|suffix| suffix.strip_prefix(b"+proto").unwrap_or(suffix));
    request.method() == Method::POST && matches!(parameters, Some([] | [b';', ..]))
}

fn is_get(request: &Request) -> bool {
    matches!(*request.method(), Method::GET | Method::HEAD)
}

/// A file's path has one part, and a method's has two.
fn is_for_a_file(request: &Request) -> bool {
    is_get(request) && request.uri().path().matches('/').count() < 2
}
