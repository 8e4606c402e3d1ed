//! Deletes the chunks that no index needs.

mod beside;
mod forget;
mod known;
mod unnamed;

use std::{collections::HashSet, time::Duration};

pub use unnamed::{Need, Unnamed};

use self::{
    forget::{Forgetting, Reach},
    known::Known,
    unnamed::find_unnamed,
};
use crate::{Error, Location, Network, Store, store::ListedChunk};

/// How to [`prune`].
#[derive(Clone, Copy)]
pub struct PruneOptions<'a> {
    /// Chunks that an `add` wrote or reused within this time stay.
    pub grace: Duration,
    /// Only count.
    pub is_dry_run: bool,
    /// The indexes to give up. One whose file is gone goes by its path, its name or its ID.
    pub forget: &'a [Location],
    /// Give up every unnamed index that is older than the grace.
    pub forgets_unnamed: bool,
}

/// How a [`prune`] ended.
#[derive(Debug)]
pub enum PruneOutcome {
    /// It did its work.
    Pruned(Pruned),
    /// It changed nothing, since these would have lost chunks.
    Blocked(Vec<Unnamed>),
}

/// What a [`prune`] found. The bytes are as stored.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Pruned {
    /// The chunks that an index needs.
    pub needed_chunks: u64,
    /// Their size.
    pub needed_bytes: u64,
    /// Those that stay because they are recent, or because an `add` has claimed them.
    pub spared_chunks: u64,
    /// Their size.
    pub spared_bytes: u64,
    /// Those that were deleted, or in a dry run would be.
    pub deleted_chunks: u64,
    /// Their size.
    pub deleted_bytes: u64,
    /// Whether the bucket keeps them as old versions, so that deleting frees nothing.
    pub is_versioned: bool,
    /// Those that an index needs, and that the store lacks.
    pub missing_chunks: u64,
    /// The indexes that were given up, or in a dry run would be.
    pub forgotten_indexes: u64,
}

/// Deletes nothing unless every index can be read, the store has most of the chunks of each, and
/// no unnamed index that it knows of would lose one.
pub fn prune(
    store: &dyn Store,
    indexes: &[Location],
    network: &Network,
    options: PruneOptions,
) -> Result<PruneOutcome, Error> {
    // First, so that an `add` that ends from now on is spared whatever the grace.
    let mut pruning = store.pruning(options.grace)?;
    let known = Known::read(store, indexes, network)?;
    let mut forgetting = Forgetting::new(&known);
    for place in options.forget {
        forgetting.include_place(place, network)?;
    }

    let stock = known.named.take_stock(&mut *pruning)?;
    let mut due = stock.unneeded;
    let unneeded_chunks = due.len() as u64;
    let unneeded_bytes = stored_bytes(&due);
    // The indexes that cannot stand in the way: the named and the recent.
    let mut settled = known.named.ids.clone();
    let mut spared = HashSet::new();
    for listed in &known.recorded {
        if pruning.is_recent(listed.modified)
            && !settled.contains(&listed.label.id)
            && !forgetting.covers(&listed.label)
            && let Ok(Some(record)) = known.records.read(listed)
        {
            spared.extend(record.chunks);
            settled.insert(listed.label.id);
        }
    }
    due.retain(|chunk| !spared.contains(&chunk.id));
    let mut due = pruning.delete(due, true)?;

    if options.forgets_unnamed {
        let unnamed = find_unnamed(&known, &forgetting, &settled, &due, network)?;
        for label in unnamed.into_iter().filter_map(|index| index.label) {
            forgetting.include(label, Reach::Everywhere);
        }
    }
    while !options.forgets_unnamed && !due.is_empty() {
        let mut unnamed = find_unnamed(&known, &forgetting, &settled, &due, network)?;
        unnamed.retain(|index| index.need != Need::Chunks(0));
        if unnamed.is_empty() {
            break;
        }
        // An index may have appeared only just now, and then its `add` has claimed its chunks.
        let due_before = due.len();
        due = pruning.delete(due, true)?;
        if due.len() == due_before {
            return Ok(PruneOutcome::Blocked(unnamed));
        }
    }

    let deleted = match options.is_dry_run {
        true => due,
        false => forgetting
            .carry_out()
            .and_then(|()| pruning.delete(due, false))?,
    };
    Ok(PruneOutcome::Pruned(Pruned {
        needed_chunks: stock.needed_chunks,
        needed_bytes: stock.needed_bytes,
        spared_chunks: unneeded_chunks - deleted.len() as u64,
        spared_bytes: unneeded_bytes - stored_bytes(&deleted),
        deleted_chunks: deleted.len() as u64,
        deleted_bytes: stored_bytes(&deleted),
        is_versioned: store.is_versioned(),
        missing_chunks: stock.missing_chunks,
        forgotten_indexes: forgetting.count() as u64,
    }))
}

fn stored_bytes(chunks: &[ListedChunk]) -> u64 {
    chunks.iter().map(|chunk| chunk.stored_bytes).sum()
}
