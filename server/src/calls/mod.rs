//! The calls of `HashService`: protobuf in, engine types, protobuf out.

mod chunk;
mod describe;
mod hash;
mod http_hash;
mod prehash;
mod response;
mod status;
mod upload;
mod upload_request;

use bytes::Bytes;
use hashlane_proto::SERVICE_NAME;
use http::request::Parts;
use tonic::Status;

pub(crate) use self::{chunk::chunk as run_chunk, status::overloaded};
use crate::{
    app::App,
    grpc::{Reader, frame},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Method {
    Hash,
    HashStream,
    HashBatch,
    Prehash,
    PrehashStream,
    Chunk,
    Describe,
    HttpHash,
    Other,
}

impl Method {
    pub const KNOWN: [Self; 7] = [
        Self::Hash,
        Self::HashStream,
        Self::HashBatch,
        Self::Prehash,
        Self::PrehashStream,
        Self::Chunk,
        Self::Describe,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hash => "Hash",
            Self::HashStream => "HashStream",
            Self::HashBatch => "HashBatch",
            Self::Prehash => "Prehash",
            Self::PrehashStream => "PrehashStream",
            Self::Chunk => "Chunk",
            Self::Describe => "Describe",
            Self::HttpHash => "HttpHash",
            Self::Other => "other",
        }
    }

    pub fn from_path(path: &str) -> Self {
        if path == "/v1/hash" {
            return Self::HttpHash;
        }
        let name = (path.strip_prefix('/'))
            .and_then(|rest| rest.strip_prefix(SERVICE_NAME)?.strip_prefix('/'));
        (Self::KNOWN.into_iter())
            .find(|method| Some(method.name()) == name)
            .unwrap_or(Self::Other)
    }
}

/// Runs a request that is not gRPC to its JSON reply.
pub(crate) async fn run_http(
    method: Method,
    app: &App,
    head: &Parts,
    reader: Reader,
) -> Result<Bytes, Status> {
    let usage = "POST the message to /v1/hash, or call the gRPC service";
    if method != Method::HttpHash {
        return Err(Status::not_found(usage));
    }
    if !matches!(head.method, http::Method::POST | http::Method::PUT) {
        return Err(Status::unimplemented(usage));
    }
    http_hash::hash(app, head, reader).await
}

/// Runs any call but `Chunk` to its framed reply.
pub(crate) async fn run(method: Method, app: &App, reader: Reader) -> Result<Bytes, Status> {
    Ok(match method {
        Method::Hash => frame(&hash::unary(app, reader).await?),
        Method::HashStream => frame(&hash::stream(app, reader).await?),
        Method::HashBatch => hash::batch(app, reader).await?,
        Method::Prehash => frame(&prehash::unary(app, reader).await?),
        Method::PrehashStream => frame(&prehash::stream(app, reader).await?),
        Method::Describe => frame(&describe::describe(app, reader).await?),
        Method::Chunk | Method::HttpHash | Method::Other => {
            let known = Method::KNOWN.map(Method::name).join(", ");
            return Err(Status::unimplemented(format!(
                "no such call; {SERVICE_NAME} has {known}"
            )));
        }
    })
}
