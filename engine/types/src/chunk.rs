//! What cutting a stream takes and gives.

use bytes::Bytes;
use hashlane_hashes::{Algorithm, Digest};

use crate::{Chunker, Hasher, Receipt};

/// How to cut a stream, and what to compute of it.
#[derive(Clone, Debug)]
pub struct Cutting {
    /// That of each chunk's digest.
    pub algorithm: Algorithm,
    /// A backend's name. Empty means `auto`.
    pub backend: String,
    /// Where chunks end.
    pub chunker: Chunker,
    /// Whether the stream is also hashed as one message.
    pub whole_digest: bool,
}

/// A hasher that also cuts streams.
pub trait Cutter: Hasher {
    /// Where one stream's bytes go.
    type Chunks: ChunkSink<Error = Self::Error>;

    /// Begins a stream.
    fn chunk_sink(&self, cutting: &Cutting) -> Result<Self::Chunks, Self::Error>;
}

/// Takes the bytes of one stream. Dropping it cancels the work.
pub trait ChunkSink: Send + 'static {
    /// Why it gave no chunks.
    type Error;

    /// Appends data, and gives the next chunks that are ready.
    fn push(&mut self, data: Bytes)
    -> impl Future<Output = Result<Vec<Chunk>, Self::Error>> + Send;

    /// Ends the stream, and gives the remaining chunks.
    fn close(self) -> impl Future<Output = Result<(Vec<Chunk>, ChunkSummary), Self::Error>> + Send;
}

/// One piece of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// Where it starts.
    pub offset: u64,
    /// Its length, which is never 0.
    pub size_bytes: u64,
    /// The hash of its bytes alone.
    pub digest: Digest,
}

/// What is known once a stream has ended.
#[derive(Clone, Debug)]
pub struct ChunkSummary {
    /// How many chunks it had.
    pub chunk_count: u64,
    /// The hash of the whole stream, if that was asked for.
    pub digest: Option<Digest>,
    /// How they came about.
    pub receipt: Receipt,
}
