//! Splits a batch into tasks: small items in bundles, and each large one alone.

use bytes::Bytes;

use crate::{piece::Piece, task::TaskKind, task_set::TaskSet};

/// It does not wait. The request collects the digests in the order of the items.
pub(crate) fn submit(request: &mut TaskSet, items: Vec<Bytes>) {
    request.size_bytes += items.iter().map(|item| item.len() as u64).sum::<u64>();
    let state = request.algorithm().first_state();
    let planner = request.scheduler().planner();
    let bundling = planner.bundling(request.scheduler().group_of(request.algorithm()));
    let mut items = items.into_iter();
    while items.len() > 0 {
        let count = bundling.count(items.as_slice().iter().map(Bytes::len));
        let kind = if count > 1 {
            TaskKind::Bundle
        } else {
            TaskKind::Message
        };
        let task = request.add_task(kind, state.clone(), 0);
        let pieces = items.by_ref().take(count);
        request.submit_rest(task, pieces.map(|data| Piece { data, last: true }));
    }
}
