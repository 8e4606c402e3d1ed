//! Gets chunks from their origins, decompressed and checked, on several threads and in order.

use std::collections::HashSet;

use crate::{
    BlockingClient, Entry, Error, Naming, Origins, check::Fetched, in_order::in_order,
    store::threads_for,
};

/// The last chunks of each batch leave lanes empty, so batches are as large as a server's default allows.
pub const BATCH_BYTES: usize = 4 << 20;
pub const BATCH_CHUNKS: usize = 1024;

pub fn fetch(
    hasher: &BlockingClient,
    origins: &Origins,
    naming: Naming,
    entries: &[Entry],
    mut each: impl FnMut(&Entry, Fetched) -> Result<(), Error>,
) -> Result<(), Error> {
    origins.expect(entries);
    in_order(
        threads_for_batches(origins.concurrency(), entries),
        &batches(entries),
        |batch, codec| origins.fetch(hasher, naming, batch, codec),
        |batch, chunks| {
            batch
                .iter()
                .try_for_each(|entry| each(entry, chunks[entry].clone()))
        },
    )
}

pub fn threads_for_batches(concurrency: usize, entries: &[Entry]) -> usize {
    let sizes = entries.iter().map(|entry| entry.size_bytes);
    threads_for(concurrency, sizes.fold(BATCH_BYTES, usize::max))
}

/// A repeated chunk is fetched once a batch, so it does not count twice: a run of zeros is cheap.
pub fn batches(mut entries: &[Entry]) -> Vec<&[Entry]> {
    let mut batches = Vec::new();
    while !entries.is_empty() {
        let mut seen = HashSet::new();
        let mut bytes = 0;
        let fitting = entries.iter().take(BATCH_CHUNKS).take_while(|&entry| {
            bytes += if seen.insert(entry) {
                entry.size_bytes
            } else {
                0
            };
            bytes <= BATCH_BYTES
        });
        let (batch, rest) = entries.split_at(fitting.count().max(1));
        batches.push(batch);
        entries = rest;
    }
    batches
}
