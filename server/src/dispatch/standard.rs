//! gRPC's own services: health and reflection.

use std::convert::Infallible;

use futures_util::{FutureExt, StreamExt, TryStreamExt, future::BoxFuture, stream};
use hashlane_proto::DESCRIPTORS;
use http::Uri;
use hyper::body::Incoming;
use tonic::{
    Code, Request, Response, Status, Streaming, body::Body, codec::CompressionEncoding::Gzip,
};
use tonic_health::{
    pb::{
        HealthCheckRequest, HealthCheckResponse,
        health_check_response::ServingStatus,
        health_server::{Health, HealthServer},
    },
    server::{HealthReporter, HealthService},
};
use tonic_reflection::pb::{
    v1::{
        ErrorResponse, ServerReflectionRequest, ServerReflectionResponse,
        server_reflection_client::ServerReflectionClient,
        server_reflection_response::MessageResponse,
        server_reflection_server::{ServerReflection, ServerReflectionServer},
    },
    v1alpha,
};
use tower_service::Service;

/// Their requests are a name at most.
const MAX_REQUEST_BYTES: usize = 4096;

pub(crate) struct StandardService {
    pub path_prefix: &'static str,
    pub needs_credentials: bool,
    pub call: Box<
        dyn Fn(http::Request<Incoming>) -> BoxFuture<'static, http::Response<Body>> + Send + Sync,
    >,
}

pub(crate) fn services(health: HealthReporter) -> [StandardService; 3] {
    let health = HealthServer::new(PatientHealth::new(health))
        .accept_compressed(Gzip)
        .max_decoding_message_size(MAX_REQUEST_BYTES);
    let reflection = ServerReflectionServer::new(reflection_service())
        .accept_compressed(Gzip)
        .max_decoding_message_size(MAX_REQUEST_BYTES);
    // The two versions of reflection differ only in their names.
    let v1 = mount("/grpc.reflection.v1.", true, reflection.clone());
    let v1alpha = StandardService {
        path_prefix: "/grpc.reflection.v1alpha.",
        needs_credentials: true,
        call: Box::new(move |mut request| {
            if request.uri().path() == V1ALPHA_PATH {
                *request.uri_mut() = Uri::from_static(V1_PATH);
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
    S: Service<http::Request<Incoming>, Response = http::Response<Body>, Error = Infallible>,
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

/// tonic's health service, but a `Watch` of an unknown name stays open, as the protocol demands.
struct PatientHealth(HealthService);

impl PatientHealth {
    pub fn new(reporter: HealthReporter) -> Self {
        Self(HealthService::from_health_reporter(reporter))
    }
}

#[tonic::async_trait]
impl Health for PatientHealth {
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

const V1_PATH: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
const V1ALPHA_PATH: &str = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

fn reflection_service() -> impl ServerReflection {
    let inner = tonic_reflection::server::Builder::configure()
        .register_encoded_file_descriptor_set(DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(v1alpha::FILE_DESCRIPTOR_SET)
        .build_v1();
    PatientReflection(inner.expect("the descriptors were compiled with the server"))
}

/// tonic's reflection service ends a stream at its first unknown symbol, where the protocol demands
/// an `error_response`. So each question is put to it in a stream of its own.
struct PatientReflection<S>(ServerReflectionServer<S>);

#[tonic::async_trait]
impl<S: ServerReflection> ServerReflection for PatientReflection<S> {
    type ServerReflectionInfoStream =
        stream::BoxStream<'static, Result<ServerReflectionResponse, Status>>;

    async fn server_reflection_info(
        &self,
        request: Request<Streaming<ServerReflectionRequest>>,
    ) -> Result<Response<Self::ServerReflectionInfoStream>, Status> {
        let inner = self.0.clone();
        let answers = request
            .into_inner()
            .and_then(move |question| answer(inner.clone(), question));
        Ok(Response::new(answers.boxed()))
    }
}

async fn answer(
    inner: ServerReflectionServer<impl ServerReflection>,
    question: ServerReflectionRequest,
) -> Result<ServerReflectionResponse, Status> {
    let mut client = ServerReflectionClient::new(inner);
    let answers = client.server_reflection_info(stream::iter([question.clone()]));
    let failure = match answers.await?.into_inner().message().await {
        Ok(answer) => return answer.ok_or_else(|| Status::internal("reflection gave no answer")),
        Err(status) => ErrorResponse {
            error_code: status.code().into(),
            error_message: status.message().into(),
        },
    };
    Ok(ServerReflectionResponse {
        valid_host: question.host.clone(),
        original_request: Some(question),
        message_response: Some(MessageResponse::ErrorResponse(failure)),
    })
}
