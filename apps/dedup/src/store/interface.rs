//! What a store can do.
//!
//! An `add` and a prune keep out of each other's way through claims. The `add` claims each chunk
//! before it relies on it, and a prune deletes no chunk that is claimed.

use std::time::{Duration, SystemTime};

use bytes::Bytes;
use hashlane_storage::Presence;

use crate::{ChunkFlaw, ChunkId, Entry, Error, Readers, compression::Codec, id::ChunkForm};

/// The folder of a store that holds its notes: claims, and records of indexes.
pub const NOTES: &str = ".hashlane";

/// What the threads of one operation may have in hand together, unless one chunk is larger.
const WORKING_BYTES: usize = 64 << 20;

/// A chunk as its store holds it.
pub struct Held {
    pub(crate) form: ChunkForm,
    pub(crate) data: Bytes,
}

impl Held {
    pub(crate) fn into_frame(self, codec: &mut Codec) -> Bytes {
        match self.form {
            ChunkForm::Compressed => self.data,
            ChunkForm::Plain => codec.compress(&self.data).into(),
        }
    }
}

/// A file or an object that is named like a chunk.
pub struct ListedChunk {
    pub(crate) id: ChunkId,
    pub(crate) form: ChunkForm,
    pub(crate) stored_bytes: u64,
    pub(crate) modified: SystemTime,
}

/// An outer error is the store's. An inner one concerns one chunk.
pub trait ReadStore: Send + Sync {
    /// A result for each entry.
    fn get(&self, entries: &[Entry]) -> Result<Vec<Result<Held, ChunkFlaw>>, Error>;

    /// What each takes in the store, if it is there.
    fn look(&self, entries: &[Entry]) -> Result<Vec<Presence>, Error>;

    /// Whether it shows each, without sending it. It may have one that it does not show.
    fn shows(&self, entries: &[Entry]) -> Result<Vec<bool>, Error> {
        let is_readable = |found| matches!(found, Presence::Sized(1..) | Presence::Unsized);
        Ok(self.look(entries)?.into_iter().map(is_readable).collect())
    }

    /// How many calls at once keep it busy.
    fn concurrency(&self) -> usize;

    /// Whether reading a chunk costs no download.
    fn is_local(&self) -> bool {
        false
    }

    /// Who may read it.
    fn readers(&self) -> Readers {
        Readers::Everyone
    }
}

/// A store that can be changed.
pub trait Store: ReadStore {
    /// Creates it for these readers, unless it is there. Returns whether it is new.
    fn create(&self, readers: Readers) -> Result<bool, Error>;

    /// The cheapest check that the chunk was written to its end. It does not check the contents.
    fn has(&self, entry: &Entry) -> Result<Result<(), ChunkFlaw>, Error>;

    /// The chunk's compressed form.
    fn frame(&self, entry: &Entry) -> Result<Result<Bytes, ChunkFlaw>, Error>;

    /// The frame appears whole or not at all. Without `replace`, one that is there may stay.
    fn put(&self, id: &ChunkId, frame: Vec<u8>, replace: bool) -> Result<(), Error>;

    /// Makes every chunk durable, whoever wrote it.
    fn sync(&self) -> Result<(), Error>;

    /// The name and the time of each note whose name starts so.
    fn list_notes(&self, start: &str) -> Result<Vec<(String, SystemTime)>, Error>;

    /// `None` if there is no such note.
    fn read_note(&self, name: &str) -> Result<Option<Bytes>, Error>;

    /// It appears whole, and is durable on return. A name always gets the same contents.
    fn write_note(&self, name: &str, contents: Vec<u8>) -> Result<(), Error>;

    /// An absent one is no failure.
    fn remove_notes(&self, names: &[String]) -> Result<(), Error>;

    /// Whether it is known to keep what is deleted, as old versions.
    fn is_versioned(&self) -> bool {
        false
    }

    /// For one `add`. It touches nothing yet.
    fn claims(&self) -> Box<dyn Claims + '_>;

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
    /// Whether the store's time for something lies within the grace.
    fn is_recent(&self, time: SystemTime) -> bool;

    /// Gives `each` every chunk.
    fn list(&mut self, each: &mut dyn FnMut(ListedChunk)) -> Result<(), Error>;

    /// Deletes those that are not to be spared, and returns them. A dry run changes nothing.
    fn delete(
        &mut self,
        chunks: Vec<ListedChunk>,
        is_dry_run: bool,
    ) -> Result<Vec<ListedChunk>, Error>;
}

pub fn threads_for(concurrency: usize, bytes_each: usize) -> usize {
    concurrency.min(WORKING_BYTES / bytes_each).max(1)
}

/// Claims and records hold their chunks' names one after the other.
pub fn encode_ids(ids: &[ChunkId]) -> Vec<u8> {
    ids.iter().flat_map(|id| id.0).collect()
}

pub fn decode_ids(bytes: &[u8]) -> impl Iterator<Item = ChunkId> {
    bytes.as_chunks().0.iter().copied().map(ChunkId)
}
