//! Hashes through a hashlane server, or in this process, behind one interface.
//!
//! To hash in process, keep the default feature `engine`, and add the crates `hashlane-engine` and
//! `hashlane-cpu`:
//!
//! ```
//! use std::sync::Arc;
//!
//! use hashlane_client::{Algorithm, Client, Options};
//! use hashlane_cpu::CpuBackend;
//! use hashlane_engine::{Config, Engine};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let engine = Engine::start(Config::new(vec![Arc::new(CpuBackend::new("auto")?)]))?;
//! let client = Client::in_process(engine);
//!
//! let options = Options::new(Algorithm::SHA512_256);
//! let whole = client.hash(&options, "abc").await?;
//! assert!(whole.digest.to_string().starts_with("53048e2681941ef9"));
//!
//! let mut upload = client.upload(&options)?;
//! upload.write("a").await?;
//! upload.write("bc").await?;
//! assert_eq!(upload.finish().await?.digest, whole.digest);
//! # Ok(())
//! # }
//! ```
//!
//! The same calls go to a server if the client comes from
//! [`Client::connect("127.0.0.1:50051")`](Client::connect).

mod chunks;
mod client;
mod connection;
mod error;
mod object_chunks;
mod objects;
mod options;
mod remote;
mod retry;
mod upload;

pub use chunks::ChunkUpload;
pub use client::{Client, Description};
pub use connection::Connection;
pub use error::{Error, ErrorKind};
pub use hashlane_hashes::{Algorithm, Digest, Strength};
pub use hashlane_signing::{Prehash, Prehasher, Scheme, SignerOptions};
#[cfg(feature = "sources")]
pub use hashlane_storage::{BucketSettings, Credentials, Source};
/// From [`Chunker`], [`Checkpoint`] and [`Prehasher`], which need no client. `?` makes it an [`Error`].
pub use hashlane_types::Error as EngineError;
pub use hashlane_types::{
    Affixes, BackendStatus, Checkpoint, Chunk, ChunkSummary, Chunker, ExpectedDigest, ExtraDigests,
    FamilyStatus, Hashed, HashedBatch, HashedObject, ObjectDigests, ObjectError, ObjectFailure,
    ObjectPage, ObjectSummary, Objects, PackedBatch, Receipt,
};
pub use object_chunks::ObjectChunks;
pub use objects::ObjectPages;
pub use options::Options;
pub use upload::Upload;

/// Bare calls, without retries or checkpoints, for the load generator. It may change at any time.
#[doc(hidden)]
pub mod transport {
    pub use crate::{
        error::from_status as error,
        remote::{
            channel::{Stub, connect, stub},
            transport::Transport,
        },
    };
}
