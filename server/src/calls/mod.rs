//! The calls of `HashService`: protobuf in, engine types, protobuf out.

mod chunk;
mod describe;
mod hash;
mod prehash;
mod response;
mod status;
mod upload;
mod upload_request;

use bytes::Bytes;
use hashlane_proto::SERVICE_NAME;
use tonic::Status;

use crate::{
    app::App,
    grpc::{Reader, Replies, frame},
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
            Self::Other => "other",
        }
    }

    pub fn from_path(path: &str) -> Self {
        let name = (path.strip_prefix('/'))
            .and_then(|rest| rest.strip_prefix(SERVICE_NAME)?.strip_prefix('/'));
        (Self::KNOWN.into_iter())
            .find(|method| Some(method.name()) == name)
            .unwrap_or(Self::Other)
    }
}

/// Runs `Chunk`, the one call with a stream of replies.
pub(crate) async fn run_chunk(app: &App, reader: Reader, replies: Replies) -> Result<(), Status> {
    let _place = app.admit()?;
    chunk::chunk(app, reader, &replies).await
}

/// Runs any other call to its framed reply.
pub(crate) async fn run(method: Method, app: &App, reader: Reader) -> Result<Bytes, Status> {
    let _place = match method {
        Method::Describe | Method::Other => None,
        _ => Some(app.admit()?),
    };
    Ok(match method {
        Method::Hash => frame(&hash::unary(app, reader).await?),
        Method::HashStream => frame(&hash::stream(app, reader).await?),
        Method::HashBatch => frame(&hash::batch(app, reader).await?),
        Method::Prehash => frame(&prehash::unary(app, reader).await?),
        Method::PrehashStream => frame(&prehash::stream(app, reader).await?),
        Method::Describe => frame(&describe::describe(app, reader).await?),
        Method::Chunk | Method::Other => {
            let known = Method::KNOWN.map(Method::name).join(", ");
            return Err(Status::unimplemented(format!(
                "no such call; {SERVICE_NAME} has {known}"
            )));
        }
    })
}
