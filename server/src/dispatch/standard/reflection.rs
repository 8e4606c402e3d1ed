//! tonic's reflection service ends a stream at its first unknown symbol, where the protocol demands
//! an `error_response`. So each question is put to it in a stream of its own.

use futures_util::{StreamExt, TryStreamExt, stream};
use hashlane_proto::DESCRIPTORS;
use tonic::{Request, Response, Status, Streaming};
use tonic_reflection::pb::{
    v1::{
        ErrorResponse, ServerReflectionRequest, ServerReflectionResponse,
        server_reflection_client::ServerReflectionClient,
        server_reflection_response::MessageResponse,
        server_reflection_server::{ServerReflection, ServerReflectionServer},
    },
    v1alpha,
};

pub(super) const V1_PATH: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
pub(super) const V1ALPHA_PATH: &str =
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

pub(super) fn service() -> impl ServerReflection {
    let inner = tonic_reflection::server::Builder::configure()
        .register_encoded_file_descriptor_set(DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(v1alpha::FILE_DESCRIPTOR_SET)
        .build_v1();
    Service(inner.expect("the descriptors were compiled with the server"))
}

struct Service<S>(ServerReflectionServer<S>);

#[tonic::async_trait]
impl<S: ServerReflection> ServerReflection for Service<S> {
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
