//! Splits a batch into tasks: small items in bundles, and each large one alone.

use bytes::Bytes;

use crate::{request::Request, task::Piece};

/// It does not wait. The request collects the digests in the order of the items.
pub(crate) fn submit(request: &mut Request, items: Vec<Bytes>) {
    request.size_bytes += items.iter().map(|item| item.len() as u64).sum::<u64>();
    let state = request.algorithm.initial_state();
    let scheduler = request.scheduler();
    let (slice_bytes, lanes) = (scheduler.slice_bytes(), scheduler.info().lanes);
    let cost = |data: &Bytes| Piece::cost_of_last(data.len());
    let is_small = |data: &Bytes| data.len() <= slice_bytes;

    let mut items = items.into_iter();
    while let [first, rest @ ..] = items.as_slice() {
        // A bundle runs in one step, so it holds about as much as a step of full lanes.
        let mut room = if is_small(first) {
            (slice_bytes * lanes).saturating_sub(cost(first))
        } else {
            0
        };
        let fitting = rest.iter().take_while(|item| {
            let fits = room > 0 && is_small(item);
            room = room.saturating_sub(cost(item));
            fits
        });
        let count = 1 + fitting.count();
        let task = request.add_task(state, 0);
        request.submit_rest(
            task,
            items
                .by_ref()
                .take(count)
                .map(|data| Piece { data, last: true }),
        );
    }
}
