//! Hands a request to the tonic service that answers it.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use tonic::Status;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::codegen::BoxFuture;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use super::handlers::Handlers;
use super::handlers::egg_drop_server::{self, EggDropServer};
use super::handlers::snakes_ladders_server::{self, SnakesLaddersServer};
use super::method::{Api, Method};
use super::reflection;
use crate::server::admission::scheduler::Scheduler;
use crate::server::{Config, Request, Response, Service};

/// A reflection request holds one name. These requests bypass the bound on request memory.
const REFLECTION_REQUEST_BYTES: usize = 4 << 10;

/// Calls one of tonic's services, which are always ready.
type Route = Box<dyn Fn(Request) -> BoxFuture<Response, Infallible> + Send + Sync>;

fn route<S>(service: S) -> Route
where
    S: tower::Service<Request, Future = BoxFuture<Response, Infallible>>
        + Clone
        + Send
        + Sync
        + 'static,
{
    Box::new(move |request| service.clone().call(request))
}

pub(crate) struct Router {
    egg_drop: Route,
    snakes_ladders: Route,
    health: Route,
    reflection: Route,
    reflection_alpha: Route,
    reporter: HealthReporter,
}

impl Router {
    pub(crate) fn new(scheduler: &Arc<Scheduler>) -> io::Result<Self> {
        macro_rules! gzipped {
            ($server:expr) => {
                route($server.accept_compressed(Gzip).send_compressed(Gzip))
            };
        }
        let handlers = || Handlers(Arc::clone(scheduler));
        let reporter = HealthReporter::new();
        let stable = reflection::builder()?.build_v1().map_err(io::Error::other)?;
        let alpha = reflection::builder()?.build_v1alpha().map_err(io::Error::other)?;
        Ok(Self {
            egg_drop: gzipped!(EggDropServer::new(handlers())),
            snakes_ladders: gzipped!(SnakesLaddersServer::new(handlers())),
            health: gzipped!(HealthServer::new(HealthService::from_health_reporter(
                reporter.clone()
            ))),
            reflection: gzipped!(stable.max_decoding_message_size(REFLECTION_REQUEST_BYTES)),
            reflection_alpha: gzipped!(alpha.max_decoding_message_size(REFLECTION_REQUEST_BYTES)),
            reporter,
        })
    }

    pub(crate) async fn answer(&self, api: Api, request: Request) -> Response {
        let route = match api {
            Api::EggDrop => &self.egg_drop,
            Api::SnakesLadders => &self.snakes_ladders,
            Api::Health => &self.health,
            Api::Reflection => &self.reflection,
            Api::ReflectionAlpha => &self.reflection_alpha,
        };
        let Ok(response) = route(request).await;
        response
    }

    /// Sets what the health service says of the server and of both its services.
    pub(crate) async fn report(&self, status: ServingStatus) {
        for service in ["", egg_drop_server::SERVICE_NAME, snakes_ladders_server::SERVICE_NAME] {
            self.reporter.set_service_status(service, status).await;
        }
    }
}

pub(crate) fn unknown_method() -> Status {
    Status::unimplemented("no such method; reflection lists those that exist")
}

/// The same handlers with no network, for a caller in this process. Nothing times out.
pub(crate) fn in_process() -> io::Result<Service> {
    let config = Config { threads: std::num::NonZeroUsize::MIN, ..Config::default() };
    let router = Arc::new(Router::new(&Arc::new(Scheduler::new(&config, &Arc::default())?))?);
    Ok(Service::new(tower::service_fn(move |request: Request| {
        let router = Arc::clone(&router);
        async move {
            Ok(match Method::at(request.uri().path()) {
                Some(method) => router.answer(method.api, request).await,
                None => unknown_method().into_http(),
            })
        }
    })))
}
