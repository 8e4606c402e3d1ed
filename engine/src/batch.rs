//! Splits a batch into tasks: small items in bundles, and each large one alone.

use std::iter;

use bytes::Bytes;

use crate::{request::Request, task::Piece};

/// It does not wait. The request collects the digests in the order of the items.
pub(crate) fn submit(request: &mut Request, items: Vec<Bytes>) {
    request.size_bytes += items.iter().map(|item| item.len() as u64).sum::<u64>();
    let state = request.algorithm.initial_state();
    let scheduler = request.scheduler();
    let (slice_bytes, lanes) = (scheduler.slice_bytes(), scheduler.info().lanes);
    let is_small = |piece: &Piece| piece.data.len() <= slice_bytes;

    let mut pieces = (items.into_iter().map(|data| Piece { data, last: true })).peekable();
    while let Some(first) = pieces.next() {
        // A bundle runs in one step, so it holds about as much as a step of full lanes.
        let mut room = if is_small(&first) {
            (slice_bytes * lanes).saturating_sub(first.cost())
        } else {
            0
        };
        let rest = iter::from_fn(|| {
            let piece = pieces.next_if(|piece| room > 0 && is_small(piece))?;
            room = room.saturating_sub(piece.cost());
            Some(piece)
        });
        let task = request.add_task(state, 0);
        request.submit_rest(task, iter::once(first).chain(rest));
    }
}
