//! Hands a request to the tonic service that answers it.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use tokio::sync::watch;
use tonic::Status;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::codegen::BoxFuture;
use tonic::server::NamedService;
use tonic_reflection::pb::v1::server_reflection_server::ServerReflectionServer;
use tonic_reflection::pb::v1alpha::server_reflection_server as reflection_alpha;

use super::handlers::Handlers;
use super::handlers::egg_drop_server::EggDropServer;
use super::handlers::snakes_ladders_server::SnakesLaddersServer;
use super::health::{Health, HealthServer};
use super::method::Method;
use super::reflection::Reflection;
use crate::server::admission::scheduler::Scheduler;
use crate::server::{Config, Request, Response, Service};

const REFLECTION_PATH: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
/// A reflection request holds one name. These requests bypass the bound on request memory.
const REFLECTION_REQUEST_BYTES: usize = 4 << 10;

/// Calls one of tonic's services, which are always ready.
type Route = Box<dyn Fn(Request) -> BoxFuture<Response, Infallible> + Send + Sync>;

fn route<S>(service: S) -> (&'static str, Route)
where
    S: tower::Service<Request, Future = BoxFuture<Response, Infallible>>,
    S: NamedService + Clone + Send + Sync + 'static,
{
    (S::NAME, Box::new(move |request| service.clone().call(request)))
}

pub(crate) struct Router {
    /// By the service's full name.
    routes: [(&'static str, Route); 5],
    /// What the health service says.
    pub serving: watch::Sender<bool>,
}

impl Router {
    pub(crate) fn new(scheduler: &Arc<Scheduler>) -> Self {
        macro_rules! gzipped {
            ($server:expr) => {
                route($server.accept_compressed(Gzip).send_compressed(Gzip))
            };
        }
        let handlers = || Handlers(Arc::clone(scheduler));
        let (serving, health) = watch::channel(true);
        let reflection = || {
            gzipped!(
                ServerReflectionServer::new(Reflection)
                    .max_decoding_message_size(REFLECTION_REQUEST_BYTES)
            )
        };
        // The two versions of reflection differ only in their names.
        let (_, stable) = reflection();
        let alpha = move |mut request: Request| {
            *request.uri_mut() = http::Uri::from_static(REFLECTION_PATH);
            stable(request)
        };
        let routes = [
            gzipped!(EggDropServer::new(handlers())),
            gzipped!(SnakesLaddersServer::new(handlers())),
            gzipped!(HealthServer::new(Health(health))),
            reflection(),
            (reflection_alpha::SERVICE_NAME, Box::new(alpha)),
        ];
        Self { routes, serving }
    }

    pub(super) async fn answer(&self, method: &Method, request: Request) -> Response {
        let Some((_, route)) = self.routes.iter().find(|(name, _)| *name == method.service) else {
            return unknown_method().into_http();
        };
        let Ok(response) = route(request).await;
        response
    }
}

pub(crate) fn unknown_method() -> Status {
    Status::unimplemented("no such method; reflection lists those that exist")
}

/// The same handlers with no network, for a caller in this process. Nothing times out.
pub(crate) fn in_process() -> io::Result<Service> {
    let config = Config { threads: std::num::NonZeroUsize::MIN, ..Config::default() };
    let router = Arc::new(Router::new(&Arc::new(Scheduler::new(&config, &Arc::default())?)));
    Ok(Service::new(tower::service_fn(move |request: Request| {
        let router = Arc::clone(&router);
        async move {
            Ok(match Method::at(request.uri().path()) {
                Some(method) => router.answer(method, request).await,
                None => unknown_method().into_http(),
            })
        }
    })))
}
