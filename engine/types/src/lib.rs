//! What callers and the engine exchange: requests, results, checkpoints, chunkers and errors.
//!
//! They are apart from the engine so that a caller of a server need not build it.

mod affixes;
mod buzhash;
mod checkpoint;
mod chunk;
mod chunker;
mod error;
mod expected;
mod gear;
mod objects;
mod outcome;
mod request;
mod scanner;
mod status;

pub use affixes::Affixes;
pub use checkpoint::Checkpoint;
pub use chunk::{Chunk, ChunkSink, ChunkSummary, Cutter, Cutting};
pub use chunker::Chunker;
pub use error::{Error, ErrorKind};
pub use expected::ExpectedDigest;
pub use objects::{
    HashedObject, ObjectDigests, ObjectError, ObjectFailure, ObjectPage, ObjectSummary, Objects,
};
pub use outcome::{ExtraDigests, Hashed, HashedBatch, PackedBatch, Receipt};
pub use request::{AUTO, Hasher, Message, Request, Segments, Sink, is_auto};
pub use scanner::{Scan, Scanner};
pub use status::{BackendStatus, FamilyStatus};
