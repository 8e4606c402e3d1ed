//! Gets chunks from their origins, decompressed and checked, on several threads and in order.

use std::{collections::HashSet, sync::mpsc, thread};

use crate::{
    BlockingClient, Entry, Error, Naming, Origins, compression::Codec, origins::Fetched,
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
    let batches = &batches(entries);
    let largest = entries.iter().map(|entry| entry.size_bytes);
    let threads = threads_for(origins.concurrency(), largest.fold(BATCH_BYTES, usize::max))
        .min(batches.len());
    thread::scope(|scope| {
        // The threads take batches in turn, and each holds its result until it is wanted.
        let spawn = |first| {
            let (sender, results) = mpsc::sync_channel(0);
            scope.spawn(move || {
                let mut codec = Codec::default();
                for batch in batches[first..].iter().step_by(threads) {
                    let result = origins.fetch(hasher, naming, batch, &mut codec);
                    if sender.send(result).is_err() {
                        break;
                    }
                }
            });
            results
        };
        let results: Vec<_> = (0..threads).map(spawn).collect();
        for (batch, results) in batches.iter().zip(results.iter().cycle()) {
            let chunks = results.recv().expect("a thread panicked")?;
            batch
                .iter()
                .try_for_each(|entry| each(entry, chunks[entry].clone()))?;
        }
        Ok(())
    })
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
