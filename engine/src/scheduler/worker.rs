//! A worker thread: take a turn's tasks, run them, put back the rest.

use std::{sync::Arc, thread, time::Instant};

use super::{
    planner::{QueueClass, Steps, Turn},
    queue::QueuedTask,
    shared::Shared,
    step,
};

pub(super) fn work(shared: &Arc<Shared>, index: usize) {
    let mut queue = shared.queue.lock();
    let mut work_done = Vec::new();
    while !queue.is_closed {
        let now = Instant::now();
        let (class, group, mut entries) = match queue.next_turn(&shared.planner, now) {
            Turn::Express { group, bytes } => {
                (QueueClass::Express, group, queue.take_express(group, bytes))
            }
            Turn::Bulk { group, lanes } => (
                QueueClass::Bulk,
                group,
                queue.take_bulk(index, group, lanes),
            ),
            Turn::Linger(time) => {
                queue.lingering_until = Some(now + time);
                queue = shared.sleep(queue, Some(time));
                queue.lingering_until.take_if(|end| *end == now + time);
                continue;
            }
            Turn::Sleep => {
                queue = shared.sleep(queue, None);
                continue;
            }
        };
        let is_stitched = class == QueueClass::Bulk && queue.take_stitched(index, &mut entries);
        let is_hurried = || {
            shared
                .small_calls
                .as_ref()
                .is_some_and(|calls| calls.are_expected(now))
        };
        shared.wake_worker_if_needed(&mut queue, now);
        drop(queue);

        refresh(&mut entries);
        let in_lanes = entries.iter().filter(|entry| entry.group == group);
        let filled = in_lanes.map(|entry| entry.demand.width).sum();
        record_start(shared, group, filled, &mut entries, now);
        let length = match is_stitched {
            true => shared.planner.stitched_turn_length(is_hurried()),
            false => shared.planner.turn_length(group, filled, is_hurried()),
        };
        take_turn(shared, class, length, &mut entries, &mut work_done);

        queue = shared.queue.lock();
        work_done
            .drain(..)
            .for_each(|(tenant, bytes)| queue.charge(tenant, bytes));
        queue.put_back(&shared.planner, index, entries);
        if is_hurried() {
            drop(queue);
            thread::yield_now();
            queue = shared.queue.lock();
        }
    }
}

/// `work_done` gets the tenant and the bytes of each task's steps.
fn take_turn(
    shared: &Shared,
    class: QueueClass,
    length: usize,
    entries: &mut Vec<QueuedTask>,
    work_done: &mut Vec<(usize, usize)>,
) {
    let mut so_far = Steps {
        tasks: entries.len(),
        count: 0,
        bytes_left: length,
    };
    while let Some(stride) =
        shared
            .planner
            .next_stride(class, so_far, entries.iter().map(|entry| entry.demand))
    {
        step::run(shared, entries.iter().map(|entry| &*entry.task), stride);
        work_done.extend(entries.iter().map(|QueuedTask { task, demand, .. }| {
            let bytes = demand
                .next_piece
                .map_or(demand.pending, |len| len.min(stride));
            (task.owner.caller.tenant_number(), bytes)
        }));
        refresh(entries);
        so_far.count += 1;
        so_far.bytes_left = so_far.bytes_left.saturating_sub(stride);
    }
    let now = Instant::now();
    entries.iter_mut().for_each(|entry| entry.queued_at = now);
}

/// Lets go of tasks that are done, failed or cancelled.
fn refresh(entries: &mut Vec<QueuedTask>) {
    entries.retain_mut(|entry| {
        let demand = entry.task.keep_or_release();
        demand.inspect(|&demand| entry.demand = demand).is_some()
    });
}

fn record_start(
    shared: &Shared,
    group: usize,
    filled: usize,
    entries: &mut [QueuedTask],
    now: Instant,
) {
    if let Some(share) = shared
        .planner
        .occupancy(group, filled)
        .filter(|_| filled > 0)
    {
        shared.meter.lanes_filled(share);
    }
    for entry in &*entries {
        entry
            .task
            .owner
            .caller
            .note(|activity| activity.waited(entry.queued_at, now));
    }
    for entry in entries.iter_mut().filter(|entry| !entry.had_turn) {
        entry.had_turn = true;
        shared.meter.waited(now - entry.ready_since);
    }
    if filled >= shared.planner.lanes(group).count {
        entries.iter_mut().for_each(|entry| entry.ready_since = now);
    }
}
