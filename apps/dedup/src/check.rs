//! From chunks as an origin holds them to data that is known to be right.

use bytes::Bytes;

use crate::{
    BlockingClient, ChunkFlaw, Entry, Error, Naming, compression::Codec, id::ChunkForm, store::Held,
};

pub type Fetched = Result<Bytes, ChunkFlaw>;

/// Decompresses a chunk, and compares its size with its entry's.
pub fn unpack(entry: &Entry, held: &Result<Held, ChunkFlaw>, codec: &mut Codec) -> Fetched {
    let Held { form, data } = held.as_ref().map_err(ChunkFlaw::clone)?;
    let stated = entry.size_bytes;
    match (form, data.len()) {
        (ChunkForm::Compressed, _) => codec.decompress(data, stated).map(Bytes::from),
        (ChunkForm::Plain, found) if found < stated => Err(ChunkFlaw::TooShort { found, stated }),
        (ChunkForm::Plain, found) if found > stated => Err(ChunkFlaw::TooLong(stated)),
        (ChunkForm::Plain, _) => Ok(data.clone()),
    }
}

/// Unpacks each chunk, and compares its digest too.
pub fn check(
    hasher: &BlockingClient,
    naming: Naming,
    entries: &[Entry],
    held: &[Result<Held, ChunkFlaw>],
    codec: &mut Codec,
) -> Result<Vec<Fetched>, Error> {
    let unpacked = entries.iter().zip(held);
    let mut chunks: Vec<_> = unpacked
        .map(|(entry, held)| unpack(entry, held, codec))
        .collect();
    let readable: Vec<_> = chunks.iter().flatten().cloned().collect();
    if !readable.is_empty() {
        let hashed = chunks
            .iter_mut()
            .zip(entries)
            .filter(|(chunk, _)| chunk.is_ok());
        for ((chunk, entry), id) in hashed.zip(hasher.ids(naming, readable)?) {
            if id != entry.id {
                *chunk = Err(ChunkFlaw::WrongDigest);
            }
        }
    }
    Ok(chunks)
}
