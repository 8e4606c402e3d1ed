//! From a stream to chunks in a store, and then an index.

use std::{collections::HashSet, io, thread};

use bytes::Bytes;
use hashlane_client::Chunker;

use crate::{
    Added, BlockingClient, Error, Index, IndexId, Location, Naming, Network, Readers, Store,
    cut::cut,
    index_file::IndexFile,
    record::{ListedRecord, Records},
    store::Claims,
    writers::StoreWriters,
};

/// How to [`add`].
#[derive(Clone, Copy, Default)]
pub struct AddOptions {
    /// Where to cut.
    pub chunker: Chunker,
    /// The digest that names the chunks.
    pub naming: Naming,
    /// Replace a different index of the same name.
    pub force: bool,
    /// Which of the store's chunks are compared with the input, and rewritten if they differ.
    pub comparison: Comparison,
    /// Who may read the input, and so a new store or index.
    pub readers: Readers,
}

/// When a chunk that the store has is compared with the input.
#[derive(Clone, Copy, Default)]
pub enum Comparison {
    /// It is enough that the chunk was written to its end.
    Never,
    /// A bucket has checked each chunk when it was uploaded, and would charge for the download.
    #[default]
    InFolder,
    /// In a bucket too.
    Always,
}

/// Stores what `read` gives, up to its first empty piece. The index appears last, once every chunk
/// is durable and the store has a record of it. `on_private_store` hears who may read a new store,
/// unless that is left to the umask.
pub fn add(
    hasher: &BlockingClient,
    store: &dyn Store,
    index_place: &Location,
    network: &Network,
    options: AddOptions,
    read: impl FnMut() -> io::Result<Bytes>,
    on_private_store: impl FnOnce(Readers),
) -> Result<Added, Error> {
    let index_file = IndexFile::prepare(index_place, network, options.force, options.readers)?;
    if store.create(options.readers)? && options.readers != Readers::Everyone {
        on_private_store(store.readers());
    }
    let compares = match options.comparison {
        Comparison::Never => false,
        Comparison::InFolder => store.is_local(),
        Comparison::Always => true,
    };
    let mut claims = store.claims();
    let mut index = Index {
        naming: options.naming,
        sizes: options.chunker.sizes(),
        entries: Vec::new(),
    };
    let mut added = thread::scope(|scope| {
        let mut writers = StoreWriters::start(scope, store, &mut *claims, index.sizes[2], compares);
        let mut seen = HashSet::new();
        cut(
            hasher,
            options.naming,
            options.chunker,
            read,
            |entry, parts| {
                index_file.check(index.entries.len(), Some(&entry))?;
                index.entries.push(entry);
                match seen.insert(entry.id) {
                    true => writers.write(entry, parts),
                    false => writers.pass_over(entry),
                }
            },
        )?;
        index_file.check(index.entries.len(), None)?;
        writers.finish()
    })?;
    store.sync()?;
    let outdated = record_and_publish(store, &mut *claims, &index, index_file, index_place)?;
    claims.release();
    if let Err(error) = Records(store).remove(&outdated) {
        (network.settings.warn)(&format!(
            "the store keeps its record of the index that was there before: {error}"
        ));
    }
    added.chunks = index.entries.len() as u64;
    added.size_bytes = index.size_bytes();
    Ok(added)
}

/// The record comes first, so that no index is ever without one. Returns the records that the new
/// one takes the place of.
fn record_and_publish(
    store: &dyn Store,
    claims: &mut dyn Claims,
    index: &Index,
    index_file: IndexFile,
    place: &Location,
) -> Result<Vec<ListedRecord>, Error> {
    let records = Records(store);
    let id = IndexId::of(index);
    let mut outdated = records.of(id)?;
    outdated.retain(|record| record.label.is_of(place));
    let doomed = index_file.doomed().map(|old| IndexId::of(&old));
    if let Some(doomed) = doomed.filter(|&doomed| doomed != id) {
        let of_doomed = records.of(doomed)?;
        let (here, elsewhere): (Vec<_>, _) = of_doomed
            .into_iter()
            .partition(|record| record.label.is_of(place));
        // A twin that was added under another name still counts. With none here, it was moved here.
        outdated.extend(if here.is_empty() { elsewhere } else { here });
    }

    claims.confirm()?;
    let own = records.write(index, id, place)?;
    let published = index_file.publish(index);
    // After any other failure, the index may be there all the same.
    if let Err(Error::IndexExists(_)) = published {
        let _ = store.remove_notes(&[own]);
    }
    published.map(|()| outdated)
}
