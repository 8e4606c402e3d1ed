//! Finds the handler for a request's path, and wraps it in what every call needs.

use std::sync::Arc;

use hashlane_proto::DESCRIPTORS;
use http::{HeaderMap, Request, Response, StatusCode};
use hyper::body::Incoming;
use tonic::{Status, body::Body};
use tonic_health::{
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};
use tower_service::Service;

use crate::{
    app::App,
    calls::{self, Method},
    grpc::{self, Reader},
    json,
    metrics::Record,
};

type Standard = dyn Fn(Request<Incoming>) -> BoxedReply + Send + Sync;
type BoxedReply = futures_util::future::BoxFuture<'static, Response<Body>>;

#[derive(Clone)]
pub(crate) struct Router(Arc<Routes>);

struct Routes {
    app: Arc<App>,
    /// gRPC's own services, by the start of their paths.
    standard: [(&'static str, Box<Standard>); 3],
}

impl Router {
    pub fn new(app: Arc<App>, health: HealthReporter) -> Self {
        let health = HealthServer::new(HealthService::from_health_reporter(health));
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let valid = "the descriptors were compiled with the server";
        let standard = [
            ("/grpc.health.v1.", boxed(health)),
            (
                "/grpc.reflection.v1.",
                boxed(reflection().build_v1().expect(valid)),
            ),
            (
                "/grpc.reflection.v1alpha.",
                boxed(reflection().build_v1alpha().expect(valid)),
            ),
        ];
        Self(Arc::new(Routes { app, standard }))
    }

    pub async fn route(self, request: Request<Incoming>) -> Response<Body> {
        let path = request.uri().path();
        match (self.0.standard.iter()).find(|(start, _)| path.starts_with(start)) {
            Some((_, service)) => service(request).await,
            None => self.call(Method::from_path(path), request).await,
        }
    }

    async fn call(&self, method: Method, request: Request<Incoming>) -> Response<Body> {
        let app = self.0.app.clone();
        let record = app.metrics.begin(method);
        let (head, body) = request.into_parts();
        let reader = Reader::new(body, app.limits);
        if method == Method::HttpHash || !grpc::is_call(&head.headers) {
            let call = calls::run_http(method, &app, &head, reader);
            return match supervise(record, &head.headers, call).await {
                Ok(reply) => json::reply(StatusCode::OK, reply),
                Err(status) => json::refusal(&status),
            };
        }
        if method == Method::Chunk {
            return grpc::streaming_reply(app.limits.idle_timeout, |replies| async move {
                supervise(
                    record,
                    &head.headers,
                    calls::run_chunk(&app, reader, replies),
                )
                .await
            });
        }
        let reply = supervise(record, &head.headers, calls::run(method, &app, reader)).await;
        reply.map_or_else(Status::into_http, grpc::single_reply)
    }
}

/// The record is outermost, so that it sees every ending, even a dropped future. The deadline
/// encloses the handler, so that passing it drops the handler and with it the work.
async fn supervise<T>(
    record: Record,
    headers: &HeaderMap,
    call: impl Future<Output = Result<T, Status>>,
) -> Result<T, Status> {
    let ended = grpc::within_deadline(headers, call).await;
    record.end(ended.as_ref().err().map_or(tonic::Code::Ok, Status::code));
    ended
}

fn boxed<S>(service: S) -> Box<Standard>
where
    S: Service<Request<Incoming>, Response = Response<Body>, Error = std::convert::Infallible>,
    S: Clone + Send + Sync + 'static,
    S::Future: Send,
{
    Box::new(move |request| {
        let reply = service.clone().call(request);
        Box::pin(async {
            let Ok(reply) = reply.await;
            reply
        })
    })
}
