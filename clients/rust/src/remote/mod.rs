//! The calls, over gRPC.

mod attempts;
mod batch;
mod call;
pub(crate) mod channel;
mod chunks;
mod convert;
mod extras;
mod hash;
mod object_chunks;
mod objects;
mod requests;
mod server;
pub(crate) mod transport;
mod upload;

pub(crate) use self::{
    chunks::RemoteChunks, object_chunks::RemoteObjectChunks, objects::RemoteObjects,
    server::Remote, upload::RemoteUpload,
};
