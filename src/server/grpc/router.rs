//! Hands a request to the tonic service that answers it.

use tokio::sync::watch;
use tonic::codec::CompressionEncoding::Gzip;
use tonic_reflection::pb::v1::server_reflection_server::ServerReflectionServer;
use tower::Service;

use super::handlers::egg_drop_server::{self, EggDropServer};
use super::handlers::snakes_ladders_server::{self, SnakesLaddersServer};
use super::health::{self, Health, HealthServer};
use super::method::Method;
use super::reflection::Reflection;
use crate::server::admission::scheduler::Runner;
use crate::server::{Request, Response};

const REFLECTION_PATH: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
/// A reflection request holds one name. These requests bypass the bound on request memory.
const REFLECTION_REQUEST_BYTES: usize = 4 << 10;

pub(super) fn route(
    method: &Method,
    mut request: Request,
    runner: Runner,
    serving: &watch::Sender<bool>,
) -> impl Future<Output = Response> + use<> {
    // tonic's services are always ready.
    macro_rules! call {
        ($server:expr) => {
            $server.accept_compressed(Gzip).send_compressed(Gzip).call(request)
        };
    }
    let answer = match method.service.as_str() {
        egg_drop_server::SERVICE_NAME => call!(EggDropServer::new(runner)),
        snakes_ladders_server::SERVICE_NAME => call!(SnakesLaddersServer::new(runner)),
        health::SERVICE_NAME => call!(HealthServer::new(Health(serving.subscribe()))),
        // The two versions of reflection differ only in their names.
        _ => {
            *request.uri_mut() = http::Uri::from_static(REFLECTION_PATH);
            let server = ServerReflectionServer::new(Reflection);
            call!(server.max_decoding_message_size(REFLECTION_REQUEST_BYTES))
        }
    };
    futures_util::FutureExt::map(answer, |Ok(response)| response)
}
