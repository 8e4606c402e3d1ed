//! Hashes through a hashlane server, or in this process, behind one interface.
//!
//! ```no_run
//! use hashlane_client::{Algorithm, Client, Options};
//!
//! # async fn example() -> Result<(), hashlane_client::Error> {
//! let client = Client::connect("127.0.0.1:50051").await?;
//! let options = Options::new(Algorithm::SHA512_256);
//! println!("{}", client.hash(&options, "abc").await?.digest);
//!
//! let mut upload = client.upload(&options)?;
//! upload.write("a").await?;
//! upload.write("bc").await?;
//! println!("{}", upload.finish().await?.digest);
//! # Ok(())
//! # }
//! ```
//!
//! To hash in process, keep the default feature `engine`, and add the crates `hashlane-engine` and
//! `hashlane-cpu`:
//!
//! ```
//! use std::sync::Arc;
//!
//! let cpu = hashlane_cpu::CpuBackend::new("auto")?;
//! let engine = hashlane_engine::Engine::start(hashlane_engine::Config::new(vec![Arc::new(cpu)]))?;
//! let client = hashlane_client::Client::in_process(engine);
//! # Ok::<_, Box<dyn std::error::Error>>(())
//! ```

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
