//! Finds what an output has already.

use std::{fs::File, ops::Range, os::unix::fs::FileExt};

use bytes::Bytes;

use crate::{
    BlockingClient, Entry, Error, Index,
    fetch::{BATCH_BYTES, BATCH_CHUNKS},
};

/// Tells `on_entry` of each entry, in order, whether the file has it in its place.
pub fn compare(
    hasher: &BlockingClient,
    index: &Index,
    file: &File,
    old_bytes: u64,
    mut on_entry: impl FnMut(Entry, u64, bool),
) -> Result<(), Error> {
    let end_of = |&(entry, offset): &(Entry, u64)| offset + entry.size_bytes as u64;
    let placed: Vec<_> = index.placed().collect();
    let (mut rest, beyond) =
        placed.split_at(placed.partition_point(|chunk| end_of(chunk) <= old_bytes));
    while let [(_, start), ..] = *rest {
        let fitting = rest.partition_point(|chunk| end_of(chunk) - start <= BATCH_BYTES as u64);
        let batch = rest
            .split_off(..fitting.clamp(1, BATCH_CHUNKS))
            .expect("they were counted");
        let mut data = vec![0; (end_of(&batch[batch.len() - 1]) - start) as usize];
        file.read_exact_at(&mut data, start)
            .map_err(Error::Output)?;
        let mut data = Bytes::from(data);
        let chunks = batch
            .iter()
            .map(|(entry, _)| data.split_to(entry.size_bytes))
            .collect();
        for (&(entry, offset), id) in batch.iter().zip(hasher.ids(index.naming, chunks)?) {
            on_entry(entry, offset, id == entry.id);
        }
    }
    for &(entry, offset) in beyond.iter() {
        on_entry(entry, offset, false);
    }
    Ok(())
}

/// The stretches of the old contents that are not in their place.
pub fn ranges_to_search(wrong: &[(Entry, u64)], size_bytes: u64, old_end: u64) -> Vec<Range<u64>> {
    let spans = wrong.iter().map(|&(entry, offset)| entry.span_at(offset));
    let spans = spans.chain(std::iter::once(size_bytes..old_end));
    joined(spans.map(|span| span.start..span.end.min(old_end)))
}

/// Makes one range of those that follow each other, and drops the empty ones.
pub fn joined(spans: impl Iterator<Item = Range<u64>>) -> Vec<Range<u64>> {
    let mut ranges = Vec::<Range<u64>>::new();
    for span in spans.filter(|span| !span.is_empty()) {
        match ranges.last_mut() {
            Some(last) if last.end == span.start => last.end = span.end,
            _ => ranges.push(span),
        }
    }
    ranges
}
