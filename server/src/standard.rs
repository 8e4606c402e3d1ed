//! gRPC's own services: health and reflection.

use std::convert::Infallible;

use futures_util::{FutureExt, future::BoxFuture};
use hashlane_proto::DESCRIPTORS;
use http::{Request, Response};
use hyper::body::Incoming;
use tonic::body::Body;
use tonic_health::{
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};
use tower_service::Service;

/// Their requests are a name at most.
const MAX_REQUEST_BYTES: usize = 4096;

pub(crate) struct Standard {
    pub path_prefix: &'static str,
    pub needs_credentials: bool,
    pub call: Box<dyn Fn(Request<Incoming>) -> BoxFuture<'static, Response<Body>> + Send + Sync>,
}

pub(crate) fn services(health: HealthReporter) -> [Standard; 3] {
    let health = HealthServer::new(HealthService::from_health_reporter(health));
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let valid = "the descriptors were compiled with the server";
    let v1 = reflection().build_v1().expect(valid);
    let v1alpha = reflection().build_v1alpha().expect(valid);
    [
        mount(
            "/grpc.health.v1.",
            false,
            health.max_decoding_message_size(MAX_REQUEST_BYTES),
        ),
        mount(
            "/grpc.reflection.v1.",
            true,
            v1.max_decoding_message_size(MAX_REQUEST_BYTES),
        ),
        mount(
            "/grpc.reflection.v1alpha.",
            true,
            v1alpha.max_decoding_message_size(MAX_REQUEST_BYTES),
        ),
    ]
}

fn mount<S>(path_prefix: &'static str, needs_credentials: bool, service: S) -> Standard
where
    S: Service<Request<Incoming>, Response = Response<Body>, Error = Infallible>,
    S: Clone + Send + Sync + 'static,
    S::Future: Send,
{
    let call = move |request| service.clone().call(request).map(|Ok(reply)| reply).boxed();
    Standard {
        path_prefix,
        needs_credentials,
        call: Box::new(call),
    }
}
