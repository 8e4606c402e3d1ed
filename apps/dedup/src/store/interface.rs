//! What a store can do.
//!
//! An `add` and a prune keep out of each other's way through claims. The `add` claims each chunk
//! before it relies on it, and a prune deletes no chunk that is claimed.

use std::time::{Duration, SystemTime};

use bytes::Bytes;

use crate::{ChunkId, Entry, Error, Flaw, id::Form};

/// What the threads of one operation may have in hand together, unless one chunk is larger.
const WORKING_BYTES: usize = 64 << 20;

/// A chunk as its store holds it.
pub struct Held {
    pub(crate) form: Form,
    pub(crate) data: Bytes,
}

/// A file or an object that is named like a chunk.
pub struct Listed {
    pub(crate) id: ChunkId,
    pub(crate) form: Form,
    pub(crate) stored_bytes: u64,
    pub(crate) modified: SystemTime,
}

/// An outer error is the store's. An inner one concerns one chunk.
pub trait ReadStore: Send + Sync {
    /// A result for each entry.
    fn get(&self, entries: &[Entry]) -> Result<Vec<Result<Held, Flaw>>, Error>;

    /// What each takes in the store, unless it is missing.
    fn stored_bytes(&self, entries: &[Entry]) -> Result<Vec<Option<u64>>, Error>;

    /// How many calls at once keep it busy.
    fn concurrency(&self) -> usize;
}

/// A store that can be changed.
pub trait Store: ReadStore {
    /// The cheapest check that the chunk was written to its end. It does not check the contents.
    fn has(&self, entry: &Entry) -> Result<Result<(), Flaw>, Error>;

    /// The frame appears whole or not at all. Without `replace`, one that is there may stay.
    fn put(&self, id: &ChunkId, frame: Vec<u8>, replace: bool) -> Result<(), Error>;

    /// Makes every chunk durable, whoever wrote it.
    fn sync(&self) -> Result<(), Error>;

    /// For one `add`. It touches nothing yet. `warn` hears if it may not claim.
    fn claims(&self, warn: fn(&str)) -> Box<dyn Claims + '_>;

    /// For one prune, which spares what was claimed or written from `grace` ago on.
    fn pruning(&self, grace: Duration) -> Result<Box<dyn Pruning + '_>, Error>;
}

/// The claims of one `add`.
pub trait Claims {
    /// Once it returns, those of the chunks that the store has or gets will stay.
    fn claim(&mut self, ids: &[ChunkId]) -> Result<(), Error>;

    /// Comes just before the index appears, and fails if the claims have lapsed.
    fn confirm(&mut self) -> Result<(), Error>;

    /// Comes after the index appears. The chunks then stay for a prune's grace, and if this fails, so
    /// do the claims.
    fn release(&mut self);
}

/// One prune.
pub trait Pruning {
    /// Gives `each` every chunk.
    fn list(&mut self, each: &mut dyn FnMut(Listed)) -> Result<(), Error>;

    /// Deletes those that are not to be spared, and returns them. A dry run changes nothing.
    fn delete(&mut self, chunks: Vec<Listed>, is_dry_run: bool) -> Result<Vec<Listed>, Error>;
}

pub fn threads_for(concurrency: usize, bytes_each: usize) -> usize {
    concurrency.min(WORKING_BYTES / bytes_each).max(1)
}

/// A claim is stored as its chunks' names, one after the other.
pub fn encode_claim(ids: &[ChunkId]) -> Vec<u8> {
    ids.iter().flat_map(|id| id.0).collect()
}

pub fn decode_claim(claim: &[u8]) -> impl Iterator<Item = ChunkId> {
    claim.as_chunks().0.iter().copied().map(ChunkId)
}
