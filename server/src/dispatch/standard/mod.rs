//! gRPC's own services: health and reflection.

mod health;
mod reflection;

use std::convert::Infallible;

use futures_util::{FutureExt, future::BoxFuture};
use http::{Request, Response, Uri};
use hyper::body::Incoming;
use tonic::{body::Body, codec::CompressionEncoding::Gzip};
use tonic_health::{pb::health_server::HealthServer, server::HealthReporter};
use tonic_reflection::pb::v1::server_reflection_server::ServerReflectionServer;
use tower_service::Service;

/// Their requests are a name at most.
const MAX_REQUEST_BYTES: usize = 4096;

pub(crate) struct StandardService {
    pub path_prefix: &'static str,
    pub needs_credentials: bool,
    pub call: Box<dyn Fn(Request<Incoming>) -> BoxFuture<'static, Response<Body>> + Send + Sync>,
}

pub(crate) fn services(health: HealthReporter) -> [StandardService; 3] {
    let health = HealthServer::new(health::Service::new(health))
        .accept_compressed(Gzip)
        .max_decoding_message_size(MAX_REQUEST_BYTES);
    let reflection = ServerReflectionServer::new(reflection::service())
        .accept_compressed(Gzip)
        .max_decoding_message_size(MAX_REQUEST_BYTES);
    // The two versions of reflection differ only in their names.
    let v1 = mount("/grpc.reflection.v1.", true, reflection.clone());
    let v1alpha = StandardService {
        path_prefix: "/grpc.reflection.v1alpha.",
        needs_credentials: true,
        call: Box::new(move |mut request| {
            if request.uri().path() == reflection::V1ALPHA_PATH {
                *request.uri_mut() = Uri::from_static(reflection::V1_PATH);
            }
            (v1.call)(request)
        }),
    };
    [
        mount("/grpc.health.v1.", false, health),
        mount("/grpc.reflection.v1.", true, reflection),
        v1alpha,
    ]
}

fn mount<S>(path_prefix: &'static str, needs_credentials: bool, service: S) -> StandardService
where
    S: Service<Request<Incoming>, Response = Response<Body>, Error = Infallible>,
    S: Clone + Send + Sync + 'static,
    S::Future: Send,
{
    let call = move |request| service.clone().call(request).map(|Ok(reply)| reply).boxed();
    StandardService {
        path_prefix,
        needs_credentials,
        call: Box::new(call),
    }
}
