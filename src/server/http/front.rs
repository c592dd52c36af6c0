//! The front door of the main port: who may call, and which protocol answers.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use http::header::{ALLOW, CONTENT_TYPE, HOST, ORIGIN};
use http::{HeaderName, HeaderValue, Method, StatusCode};
use tonic::body::Body;
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::{connect, page};
use crate::server::grpc::shared::Shared;
use crate::server::{Request, Response, Service};

/// How long a browser may remember a preflight answer.
const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(3_600);

/// Answers every request on the main port.
pub(crate) struct Front {
    shared: Arc<Shared>,
    /// The other origins that may call.
    origins: Vec<HeaderValue>,
    /// For those: the same protocols and gRPC-Web, with the headers that let a browser read the answer.
    cross_origin: Service,
}

impl Front {
    pub(crate) fn new(shared: &Arc<Shared>) -> Self {
        let (for_grpc, for_others) = (Arc::clone(shared), Arc::clone(shared));
        let grpc = Service::new(service_fn(move |request: Request| {
            route(Arc::clone(&for_grpc), request).map(Ok)
        }));
        let grpc_web = tonic_web::GrpcWebLayer::new().layer(grpc);
        let protocols = Service::new(service_fn(move |request: Request| {
            let (shared, grpc_web) = (Arc::clone(&for_others), grpc_web.clone());
            async move {
                let is_web = content_type(&request).starts_with(b"application/grpc-web");
                if is_web && request.method() == Method::POST {
                    grpc_web.oneshot(request).await
                } else {
                    Ok(route(shared, request).await)
                }
            }
        }));
        let exposed = [
            "grpc-status",
            "grpc-message",
            "grpc-status-details-bin",
            "grpc-retry-pushback-ms",
            "retry-after",
        ];
        let cors = CorsLayer::new()
            .allow_origin(AllowOrigin::mirror_request())
            .allow_methods([Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(exposed.map(HeaderName::from_static))
            .max_age(PREFLIGHT_LIFETIME);
        let origins = shared.config.grpc_web_origins.iter().map(without_default_port).collect();
        Self {
            shared: Arc::clone(shared),
            origins,
            cross_origin: Service::new(cors.layer(protocols)),
        }
    }

    /// Each way has a boxed future of its own, so that a gRPC call carries nothing of the others.
    pub(crate) fn answer(
        &self,
        request: Request,
    ) -> futures_util::future::BoxFuture<'static, Response> {
        let shared = Arc::clone(&self.shared);
        let origin = request.headers().get(ORIGIN);
        if is_grpc(&request) && (origin.is_none() || self.origins.is_empty()) {
            return shared.call(request).boxed();
        }
        // CORS alone only hides the answer from another origin. This also spares the work.
        if origin.is_some_and(|origin| !self.origins.contains(origin) && !is_own(origin, &request))
        {
            let why = "this origin may not call; list it in --grpc-web-origins";
            return async move { shared.refuse(request, StatusCode::FORBIDDEN, why).await }.boxed();
        }
        if self.origins.is_empty() {
            return route(shared, request).boxed();
        }
        self.cross_origin.clone().oneshot(request).map(|Ok(response)| response).boxed()
    }
}

async fn route(shared: Arc<Shared>, request: Request) -> Response {
    let serves_more = !shared.config.grpc_only;
    match *request.method() {
        _ if is_grpc(&request) => Box::pin(shared.call(request)).await,
        Method::POST if serves_more => connect::call(shared, request).await,
        Method::POST => {
            shared
                .refuse(
                    request,
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "this server speaks only gRPC, in Protobuf",
                )
                .await
        }
        Method::GET | Method::HEAD
            if serves_more && request.uri().path().matches('/').count() < 2 =>
        {
            match page::file(request.uri().path()) {
                Some(file) => file,
                None => {
                    shared
                        .refuse(
                            request,
                            StatusCode::NOT_FOUND,
                            "there is no such file; the page is at /",
                        )
                        .await
                }
            }
        }
        _ => {
            let mut response = shared
                .refuse(request, StatusCode::METHOD_NOT_ALLOWED, "a call must be a POST")
                .await;
            response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
            response
        }
    }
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
        connect::with_type(
            status,
            "application/json",
            Body::new(serde_json::json!({"code": code, "message": message}).to_string()),
        )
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

/// Whether `origin` is the host that the request was sent to. A proxy may have changed the scheme.
fn is_own(origin: &HeaderValue, request: &Request) -> bool {
    let host = request
        .uri()
        .authority()
        .map(|host| host.as_str())
        .or_else(|| request.headers().get(HOST)?.to_str().ok());
    let theirs = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
    theirs.zip(host).is_some_and(|((_, theirs), host)| theirs.eq_ignore_ascii_case(host))
}

/// Browsers leave a scheme's default port out of the origin that they send.
fn without_default_port(origin: &HeaderValue) -> HeaderValue {
    let bytes = origin.as_bytes();
    let port: &[u8] = if bytes.starts_with(b"https:") { b":443" } else { b":80" };
    let short = bytes.strip_suffix(port).and_then(|short| HeaderValue::from_bytes(short).ok());
    short.unwrap_or_else(|| origin.clone())
}
