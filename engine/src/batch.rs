//! Splits a batch into tasks: small items in bundles, and each large one alone.

use std::iter;

use bytes::Bytes;
use hashlane_core::Algorithm;

use crate::{
    Error, HashedBatch,
    scheduler::Scheduler,
    task::{OwnedTask, Piece},
};

pub(crate) async fn hash(
    scheduler: &Scheduler,
    algorithm: Algorithm,
    items: Vec<Bytes>,
) -> Result<HashedBatch, Error> {
    let size_bytes = items.iter().map(|item| item.len() as u64).sum();
    let state = algorithm.initial_state();
    let slice_bytes = scheduler.slice_bytes();
    let is_small = |piece: &Piece| piece.data.len() <= slice_bytes;

    let mut pieces = (items.into_iter().map(|data| Piece { data, last: true })).peekable();
    let mut tasks = Vec::new();
    while let Some(first) = pieces.next() {
        // A bundle runs in one step, so it holds about as much as a step of full lanes.
        let mut room = if is_small(&first) {
            (slice_bytes * scheduler.info().lanes).saturating_sub(first.cost())
        } else {
            0
        };
        let rest = iter::from_fn(|| {
            let piece = pieces.next_if(|piece| room > 0 && is_small(piece))?;
            room = room.saturating_sub(piece.cost());
            Some(piece)
        });
        let task = OwnedTask::new(algorithm, state);
        scheduler.submit(&task, iter::once(first).chain(rest), None);
        tasks.push(task);
    }
    scheduler.collect(&tasks, algorithm, size_bytes).await
}
