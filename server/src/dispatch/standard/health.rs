//! tonic's health service, but a `Watch` of an unknown name stays open, as the protocol demands.

use futures_util::{StreamExt, stream};
use tonic::{Code, Request, Response, Status};
use tonic_health::{
    pb::{
        HealthCheckRequest, HealthCheckResponse, health_check_response::ServingStatus,
        health_server::Health,
    },
    server::{HealthReporter, HealthService},
};

pub(super) struct Service(HealthService);

impl Service {
    pub fn new(reporter: HealthReporter) -> Self {
        Self(HealthService::from_health_reporter(reporter))
    }
}

#[tonic::async_trait]
impl Health for Service {
    type WatchStream = stream::BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        self.0.check(request).await
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        match self.0.watch(request).await {
            // The names are fixed when the server starts, so nothing can follow.
            Err(status) if status.code() == Code::NotFound => {
                let status = ServingStatus::ServiceUnknown.into();
                let unknown = stream::iter([Ok(HealthCheckResponse { status })]);
                Ok(Response::new(unknown.chain(stream::pending()).boxed()))
            }
            known => Ok(known?.map(StreamExt::boxed)),
        }
    }
}
