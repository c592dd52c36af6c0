//! gRPC-Web, for listed origins only.

use std::sync::Arc;
use std::time::Duration;

use http::header::ORIGIN;
use http::{HeaderName, HeaderValue, Method, StatusCode};
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::call::empty_response;
use crate::server::{Request, Service};

/// How long a browser may remember a preflight answer.
const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(3_600);

pub(crate) fn wrap(grpc: Service, origins: &[HeaderValue]) -> Service {
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(
            ["grpc-status", "grpc-message", "grpc-status-details-bin", "grpc-retry-pushback-ms"]
                .map(HeaderName::from_static),
        )
        .max_age(PREFLIGHT_LIFETIME);
    let web = cors.layer(tonic_web::GrpcWebLayer::new().layer(grpc));
    let origins: Arc<[HeaderValue]> = origins.iter().map(without_default_port).collect();
    Service::new(tower::service_fn(move |request: Request| {
        // CORS alone only hides the answer from another origin. This also spares the work.
        let allowed = request.headers().get(ORIGIN).is_none_or(|origin| origins.contains(origin));
        let web = web.clone();
        async move {
            if allowed {
                web.oneshot(request).await
            } else {
                Ok(empty_response(StatusCode::FORBIDDEN))
            }
        }
    }))
}

/// Browsers leave a scheme's default port out of the origin that they send.
fn without_default_port(origin: &HeaderValue) -> HeaderValue {
    let bytes = origin.as_bytes();
    let port: &[u8] = if bytes.starts_with(b"https:") { b":443" } else { b":80" };
    let short = bytes.strip_suffix(port).and_then(|short| HeaderValue::from_bytes(short).ok());
    short.unwrap_or_else(|| origin.clone())
}
