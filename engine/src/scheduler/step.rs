//! One call to the backend, on behalf of several tasks.

use super::Shared;
use crate::task::Task;

/// Advances each task by at most `stride` bytes, a multiple of every block size.
pub(super) fn run<'a>(shared: &Shared, tasks: impl Iterator<Item = &'a Task>, stride: usize) {
    let claims: Vec<_> = tasks.map(|task| (task, task.claim(stride))).collect();
    let mut jobs = Vec::with_capacity(claims.iter().map(|(_, claim)| claim.len()).sum());
    for (task, claim) in &claims {
        jobs.extend(claim.jobs(task.algorithm.family()));
    }
    if jobs.is_empty() {
        return;
    }

    let usage = shared.backend.run(&mut jobs);

    // Metered first, so that whoever has a reply finds its bytes counted.
    shared.meter.cycles_simulated(usage.busy_cycles);
    let mut rest = &jobs[..];
    for (task, claim) in &claims {
        let own = rest.split_off(..claim.len()).expect("a job for each piece");
        if own.iter().all(|job| job.fault.is_none()) {
            let bytes = own.iter().map(|job| job.data.len() as u64).sum();
            shared.meter.bytes_hashed(task.algorithm, bytes);
        }
        task.commit(claim, own);
    }
}

/// Hashes all that a task has, on this thread.
pub(super) fn run_to_end(shared: &Shared, task: &Task) {
    while task.keep_or_release().is_some() {
        run(shared, [task].into_iter(), shared.shape.slice_bytes);
    }
}
