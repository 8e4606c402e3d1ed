//! The `hashlane.v1` wire contract. `hashlane/v1/hash_service.proto` is its manual.
//!
//! The server and Python's native module both take requests in this form, so what their fields mean
//! is here too.

pub mod description;
pub mod packed;
pub mod replies;
pub mod requests;

/// Generated from the schema.
#[allow(missing_docs)]
pub mod v1 {
    tonic::include_proto!("hashlane.v1");
}

/// The service's full name, as health checks and reflection know it.
pub const SERVICE_NAME: &str = "hashlane.v1.HashService";

/// What each digest counts towards `max_batch_digest_bytes`, beyond its own length.
pub const DIGEST_HEADER_BYTES: usize = 3;

/// The OpenAPI document of the HTTP routes.
pub const OPENAPI: &str = include_str!("../openapi.json");

/// The schema as an encoded `FileDescriptorSet`, comments included.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// The header with which a gRPC client asks for an empty reply after each so many silent milliseconds.
pub const HEARTBEAT_HEADER: &str = "hashlane-heartbeat-ms";
