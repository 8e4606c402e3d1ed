//! Sends data to the `Chunk` call, and pairs each chunk that comes back with its bytes.

use std::{collections::VecDeque, io};

use bytes::Bytes;
use hashlane_client::{Chunk, Chunker};

use crate::{BlockingClient, Entry, Error, Naming, hasher::chunk_id};

/// A slow pipe's pieces are short, and each may pin a large buffer while it is held.
const COPY_BELOW_BYTES: usize = 32 * 1024;

/// `read` gives an empty piece at the end. `each` gets the bytes in the parts that they came in,
/// since most chunks are known already and need not be copied together.
pub fn cut(
    hasher: &BlockingClient,
    naming: Naming,
    chunker: Chunker,
    mut read: impl FnMut() -> io::Result<Bytes>,
    mut each: impl FnMut(Entry, Vec<Bytes>) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut held = Unconfirmed::default();
    let mut deliver = |held: &mut Unconfirmed, chunks: Vec<Chunk>| {
        chunks.iter().try_for_each(|chunk| {
            let entry = entry_of(chunk, held.offset, chunker)?;
            each(entry, held.take(entry.size_bytes)?)
        })
    };
    // Only the waits run in the runtime, so that `each` may block on it too.
    let runtime = &hasher.runtime;
    let mut upload = hasher
        .client
        .chunks(&hasher.options(naming), chunker, false)?;
    loop {
        let piece = match read().map_err(Error::Input)? {
            piece if piece.is_empty() => break,
            piece if piece.len() < COPY_BELOW_BYTES => Bytes::copy_from_slice(&piece),
            piece => piece,
        };
        held.pieces.push_back(piece.clone());
        deliver(&mut held, runtime.block_on(upload.write(piece))?)?;
    }
    deliver(&mut held, runtime.block_on(upload.finish())?.0)?;
    if !held.pieces.is_empty() {
        return Err(Error::Reply("too few chunks"));
    }
    Ok(())
}

/// Checks a chunk that has come back, and must start at `offset`.
fn entry_of(chunk: &Chunk, offset: u64, chunker: Chunker) -> Result<Entry, Error> {
    let [.., max_bytes] = chunker.sizes();
    if chunk.offset != offset || !(1..=max_bytes as u64).contains(&chunk.size_bytes) {
        return Err(Error::Reply("a chunk of the wrong place or size"));
    }
    Ok(Entry {
        id: chunk_id(&chunk.digest)?,
        size_bytes: chunk.size_bytes as usize,
    })
}

/// The bytes that were sent, and whose chunks have not come back.
#[derive(Default)]
struct Unconfirmed {
    pieces: VecDeque<Bytes>,
    offset: u64,
}

impl Unconfirmed {
    fn take(&mut self, mut wanted: usize) -> Result<Vec<Bytes>, Error> {
        self.offset += wanted as u64;
        let mut parts = Vec::new();
        while wanted > 0 {
            let mut piece = self
                .pieces
                .pop_front()
                .ok_or(Error::Reply("too many chunks"))?;
            if piece.len() > wanted {
                self.pieces.push_front(piece.split_off(wanted));
            }
            wanted -= piece.len();
            parts.push(piece);
        }
        Ok(parts)
    }
}
