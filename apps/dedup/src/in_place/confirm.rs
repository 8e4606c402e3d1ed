//! Makes sure that an update can be finished before it is begun.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use crate::{
    BlockingClient, Entry, Error, Origins, Seed,
    fetch::{batches, fetch},
    restore::RestorePlan,
};

/// The chunks that the output lacks, or will have overwritten by the time that they are read.
/// They come in the order of the file, which is also that of a pack.
pub fn needed_from_elsewhere(plan: &RestorePlan, own: &Seed) -> Vec<Entry> {
    let mut needed = Vec::new();
    // The ends of the written stretches, by their starts. No two overlap.
    let mut written = BTreeMap::new();
    // A batch is read whole before any of it is written.
    for batch in batches(&plan.entries) {
        let is_written = |span: Range<u64>| {
            let last_before_end = written.range(..span.end).next_back();
            last_before_end.is_some_and(|(_, &end)| end > span.start)
        };
        needed.extend(batch.iter().filter(|entry| {
            own.place_of(entry)
                .is_none_or(|from| is_written(entry.span_at(from)))
        }));
        for entry in batch {
            let spans = plan.offsets[entry].iter().map(|&to| entry.span_at(to));
            written.extend(spans.map(|span| (span.start, span.end)));
        }
    }
    needed.sort_by_key(|entry| plan.offsets[entry][0]);
    needed
}

/// Fails unless an origin has each chunk. One on this machine is read and checked. One elsewhere is
/// only asked for, unless there is a cache to fetch it into.
pub fn confirm_chunks(
    hasher: &BlockingClient,
    origins: &mut Origins,
    plan: &RestorePlan,
    needed: Vec<Entry>,
) -> Result<(), Error> {
    let mut checked = HashSet::new();
    let mut to_fetch = needed;
    if !origins.has_cache() {
        origins.with_local_only(|local| {
            fetch(hasher, local, plan.naming, &to_fetch, |entry, chunk| {
                checked.extend(chunk.is_ok().then_some(*entry));
                Ok(())
            })
        })?;
        to_fetch.retain(|entry| !checked.contains(entry));
        // One is fetched all the same, since a store may show what it will not give.
        if let Some(trial) = to_fetch.pop() {
            let mut in_hand = None;
            plan.carry_out_part(hasher, origins, &[trial], |data, _| {
                in_hand = Some((trial, data.clone()));
                Ok(())
            })?;
            origins.in_hand = in_hand;
        }
        to_fetch = origins.not_shown_remotely(to_fetch);
    }
    // A store may also give what it does not show, and only this tells what is wrong with a chunk.
    plan.carry_out_part(hasher, origins, &to_fetch, |_, _| Ok(()))?;
    checked.extend(to_fetch);
    origins.counted = checked;
    Ok(())
}
