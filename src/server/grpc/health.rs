//! The standard health service. tonic-health lacks `List`, and ends a watch of an unknown name.

use tokio::sync::watch;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status};

use self::pb::health_check_response::ServingStatus;
pub(crate) use self::pb::health_server::{HealthServer, SERVICE_NAME};
use self::pb::{HealthCheckRequest, HealthCheckResponse, HealthListRequest, HealthListResponse};
use super::handlers::{egg_drop_server, snakes_ladders_server};

mod pb {
    tonic::include_proto!("server/grpc.health.v1");
}

/// The whole server, and its services. They are all serving, or none is.
const NAMES: [&str; 3] = ["", egg_drop_server::SERVICE_NAME, snakes_ladders_server::SERVICE_NAME];

/// Answers from a flag that says whether the server is serving.
pub(crate) struct Health(pub watch::Receiver<bool>);

fn is_known(request: &Request<HealthCheckRequest>) -> bool {
    NAMES.contains(&request.get_ref().service.as_str())
}

fn answer(serving: bool) -> HealthCheckResponse {
    let status = if serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    HealthCheckResponse { status: status.into() }
}

#[tonic::async_trait]
impl pb::health_server::Health for Health {
    type WatchStream = BoxStream<HealthCheckResponse>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        if !is_known(&request) {
            return Err(Status::not_found("no such service; List gives those that exist"));
        }
        Ok(Response::new(answer(*self.0.borrow())))
    }

    async fn list(
        &self,
        _: Request<HealthListRequest>,
    ) -> Result<Response<HealthListResponse>, Status> {
        let status = answer(*self.0.borrow());
        let statuses = NAMES.map(|name| (name.into(), status)).into();
        Ok(Response::new(HealthListResponse { statuses }))
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let known = is_known(&request);
        let mut serving = self.0.clone();
        // So that the first message gives the present status.
        serving.mark_changed();
        Ok(Response::new(Box::pin(async_stream::stream! {
            if !known {
                yield Ok(HealthCheckResponse { status: ServingStatus::ServiceUnknown.into() });
            }
            while known && serving.changed().await.is_ok() {
                let now = *serving.borrow_and_update();
                yield Ok(answer(now));
            }
            std::future::pending::<()>().await;
        })))
    }
}
