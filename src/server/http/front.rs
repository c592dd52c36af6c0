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

use super::origin::Origins;
use super::{connect, page};
use crate::server::grpc::shared::Shared;
use crate::server::{Request, Response, Service};

/// How long a browser may remember a preflight answer.
const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(3_600);

/// Answers every request on the main port.
pub(crate) struct Front {
    shared: Arc<Shared>,
    origins: Origins,
    /// Serves in place of [`route`] if any origins are listed.
    cross_origin: Service,
}

impl Front {
    pub(crate) fn new(shared: &Arc<Shared>) -> Self {
        Self {
            shared: Arc::clone(shared),
            origins: Origins::new(&shared.config.grpc_web_origins),
            cross_origin: cross_origin(shared),
        }
    }

    pub(crate) fn answer(&self, request: Request) -> BoxFuture<'static, Response> {
        if request.method() == Method::HEAD {
            return self.dispatch(request).map(without_body).boxed();
        }
        self.dispatch(request)
    }

    /// Each way has a boxed future of its own, so that a gRPC call carries nothing of the others.
    fn dispatch(&self, request: Request) -> BoxFuture<'static, Response> {
        let shared = Arc::clone(&self.shared);
        let has_origin = request.headers().contains_key(ORIGIN);
        if is_grpc(&request) && (!has_origin || self.origins.is_empty()) {
            return shared.call(request).boxed();
        }
        // CORS alone only hides the answer from another origin. This also spares the work.
        // Anyone may fetch the page's files, which are public and cost nothing.
        if !is_for_a_file(&request) && !self.origins.allow(&request) {
            let why = "this origin may not call; list it in --grpc-web-origins, \
                       or have the proxy in front pass the Host header on";
            return async move { shared.refuse(request, StatusCode::FORBIDDEN, why).await }.boxed();
        }
        if self.origins.is_empty() {
            return route(shared, request).boxed();
        }
        self.cross_origin.clone().oneshot(request).map(|Ok(response)| response).boxed()
    }
}

/// [`route`] and gRPC-Web, with the headers that let another origin's page read the answer.
fn cross_origin(shared: &Arc<Shared>) -> Service {
    let shared = Arc::clone(shared);
    let plain = Service::new(service_fn(move |request: Request| {
        route(Arc::clone(&shared), request).map(Ok)
    }));
    let grpc_web = Service::new(tonic_web::GrpcWebLayer::new().layer(plain.clone()));
    let either = Service::new(service_fn(move |request: Request| {
        let is_web = request.method() == Method::POST
            && content_type(&request).starts_with(b"application/grpc-web");
        let service = if is_web { &grpc_web } else { &plain };
        service.clone().oneshot(request)
    }));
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
    Service::new(cors.layer(either))
}

/// Answers with a call by gRPC or Connect, a file of the page, or the reason why it is none of them.
async fn route(shared: Arc<Shared>, request: Request) -> Response {
    if is_grpc(&request) {
        return Box::pin(shared.call(request)).await;
    }
    let speaks_connect = !shared.config.grpc_only;
    if speaks_connect && is_for_a_file(&request) {
        return file(shared, request).await;
    }
    if request.method() == Method::POST {
        if speaks_connect {
            return connect::post(shared, request).await;
        }
        let why = "this server speaks only gRPC, in Protobuf";
        return shared.refuse(request, StatusCode::UNSUPPORTED_MEDIA_TYPE, why).await;
    }
    let streams = connect::kind_of(&request).is_some_and(|kind| kind.streams());
    let takes_get = speaks_connect && !streams;
    if takes_get && is_get(&request) && request.uri().query().is_some() {
        return connect::get(shared, request).await;
    }
    let (allowed, why) = if takes_get {
        ("GET, HEAD, POST", "a call must be a POST, or a GET with ?encoding=json&message=...")
    } else {
        ("POST", "this call must be a POST")
    };
    let mut response = shared.refuse(request, StatusCode::METHOD_NOT_ALLOWED, why).await;
    response.headers_mut().insert(ALLOW, HeaderValue::from_static(allowed));
    response
}

async fn file(shared: Arc<Shared>, request: Request) -> Response {
    if let Some(file) = page::file(request.uri().path()) {
        return file;
    }
    shared.refuse(request, StatusCode::NOT_FOUND, "there is no such file; the page is at /").await
}

/// The answer to HEAD. hyper drops the body itself only in HTTP/1.
fn without_body(response: Response) -> Response {
    let (mut head, body) = response.into_parts();
    if let Some(length) = body.size_hint().exact() {
        head.headers.insert(CONTENT_LENGTH, length.into());
    }
    Response::from_parts(head, Body::empty())
}

impl Shared {
    /// Turns away a request that is no call, in the form of Connect's errors.
    pub(super) async fn refuse(
        &self,
        request: Request,
        status: StatusCode,
        message: &str,
    ) -> Response {
        self.discard(request.into_body()).await;
        let code = match status {
            StatusCode::FORBIDDEN => "permission_denied",
            StatusCode::BAD_REQUEST => "invalid_argument",
            _ => "unimplemented",
        };
        let error = serde_json::json!({"code": code, "message": message});
        connect::with_type(status, "application/json", Body::new(error.to_string()))
    }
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
