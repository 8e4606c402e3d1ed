//! What a restore would take from each origin. It downloads no chunk.

use hashlane_storage::Presence;

use crate::{
    BlockingClient, Entry, Error, Index, OriginKind, Origins, Share,
    fetch::{BATCH_CHUNKS, fetch},
    index::total_bytes,
};

/// The different chunks of an index, by where they would come from.
pub struct Needs {
    /// For each origin.
    pub shares: Vec<Share>,
    /// Those that no origin has.
    pub other_chunks: u64,
    /// Their size.
    pub other_bytes: u64,
}

/// What seeds and the cache hold is read and checked. Stores are only asked for sizes, and
/// a pack for its table.
pub fn needs(hasher: &BlockingClient, mut origins: Origins, index: &Index) -> Result<Needs, Error> {
    let local = origins
        .all
        .partition_point(|origin| origin.kind() < OriginKind::Pack);
    let mut stores = origins.all.split_off(local);
    stores.retain(|origin| origin.kind() == OriginKind::Store);
    let mut wanted = Vec::<Entry>::new();
    fetch(
        hasher,
        &origins,
        index.naming,
        &index.distinct(),
        |entry, chunk| {
            wanted.extend(chunk.is_err().then_some(entry));
            Ok(())
        },
    )?;
    let mut shares = origins.shares();
    if let Some(pack) = &origins.pack {
        let wanted = std::mem::take(&mut wanted);
        shares.push(Share {
            chunks: wanted.len() as u64,
            size_bytes: total_bytes(&wanted),
            stored_bytes: pack.download_bytes(&wanted, &origins.suppliers()),
            ..Share::new(OriginKind::Pack, pack.name().into())
        });
    }
    let has_several = stores.len() > 1;
    'stores: for store in stores {
        let mut share = store.share.lock().clone();
        let mut absent = Vec::new();
        let mut archived_count = 0;
        for entries in wanted.chunks(BATCH_CHUNKS) {
            let sizes = match store.chunks.look(entries) {
                Err(error) if has_several => {
                    origins.warn(&format!("{error}; going on with the other stores"));
                    continue 'stores;
                }
                sizes => sizes?,
            };
            for (entry, stored) in entries.iter().zip(sizes) {
                archived_count += usize::from(stored == Presence::Archived);
                match stored {
                    Presence::Sized(stored_bytes) => share.stored_bytes += stored_bytes,
                    Presence::Unsized => share.hides_sizes = true,
                    Presence::Missing | Presence::Archived => {
                        absent.push(*entry);
                        continue;
                    }
                }
                share.chunks += 1;
                share.size_bytes += entry.size_bytes as u64;
            }
        }
        if archived_count > 0 {
            origins.warn(&format!(
                "{}: {archived_count} of the chunks are archived, and count as missing",
                share.name
            ));
        }
        shares.push(share);
        wanted = absent;
    }
    Ok(Needs {
        shares,
        other_chunks: wanted.len() as u64,
        other_bytes: total_bytes(&wanted),
    })
}
