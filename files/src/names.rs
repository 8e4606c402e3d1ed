//! The names of a job: those given or listed, less those of other shards.

use hashlane_storage::{Entry, Error, Listing, Source};
use hashlane_types::Objects;
use sha2::{Digest, Sha256};

pub(crate) struct Names {
    given: Option<Vec<Vec<u8>>>,
    listing: Option<Listing>,
    shard_index: u64,
    shard_count: u64,
    pub found_any: bool,
}

impl Names {
    pub fn new(source: &Source, objects: Objects) -> Self {
        Self {
            listing: objects
                .paths
                .is_none()
                .then(|| source.list(objects.prefix, objects.start_after)),
            given: objects.paths,
            shard_index: objects.shard_index.into(),
            shard_count: objects.shard_count.into(),
            found_any: false,
        }
    }

    /// The next entries, of which there may be none before the end.
    pub async fn next(&mut self) -> Result<Option<Vec<Entry>>, Error> {
        let entries = match &mut self.listing {
            Some(listing) => listing.next().await?,
            None => self
                .given
                .take()
                .map(|paths| paths.into_iter().map(Entry::named).collect()),
        };
        Ok(entries.map(|mut entries: Vec<Entry>| {
            self.found_any |= !entries.is_empty();
            // Every shard reports an unlistable folder, since any may have had names in it.
            entries.retain(|entry| entry.is_unlistable() || self.is_in_shard(&entry.name));
            entries
        }))
    }

    pub fn held_bytes(&self) -> usize {
        self.listing.as_ref().map_or(0, Listing::held_bytes)
    }

    /// The schema promises this formula, so that replicas of any two releases agree.
    fn is_in_shard(&self, name: &[u8]) -> bool {
        let number =
            || u64::from_be_bytes(*Sha256::digest(name).first_chunk().expect("it has 32 bytes"));
        self.shard_count <= 1 || number() % self.shard_count == self.shard_index
    }
}
