//! One call to the backend, on behalf of several tasks.

use hashlane_hashes::{Fault, Job};

use super::shared::Shared;
use crate::task::{Stop, Task};

/// Advances each task by at most `stride` bytes, if the backend can take a part of a message.
pub(super) fn run<'a>(shared: &Shared, tasks: impl Iterator<Item = &'a Task>, stride: usize) {
    if let Some(cause) = shared.quarantine.cause() {
        return tasks.for_each(|task| task.refuse(cause));
    }
    let stride = match shared.backend.info().whole_messages {
        Some(_) => usize::MAX,
        None => stride,
    };
    let claims: Vec<_> = tasks.map(|task| (task, task.claim(stride))).collect();
    let mut jobs = Vec::with_capacity(claims.iter().map(|(_, claim)| claim.len()).sum());
    for (task, claim) in &claims {
        jobs.extend(claim.jobs(&task.owner));
    }
    if jobs.is_empty() {
        return;
    }

    if let Some(running) = &shared.running {
        let requests = claims
            .iter()
            .map(|(task, _)| task.owner.cancellation.clone());
        running.lock().extend(requests);
    }
    let usage = match &shared.checker {
        Some(checker) => checker.run(&*shared.backend, &mut jobs),
        None => shared.backend.run(&mut jobs),
    };

    if let Some(running) = &shared.running {
        running.lock().clear();
    }

    // Judged and metered first, so that whoever has a reply finds its bytes and faults counted.
    let has_faults = faults(&jobs).next().is_some();
    match has_faults {
        true => judge(shared, &jobs),
        false => shared.quarantine.step_passed(),
    }
    shared.meter.cycles_simulated(usage.busy_cycles);
    let mut rest = &jobs[..];
    for (task, claim) in &claims {
        let own = rest.split_off(..claim.len()).expect("a job for each piece");
        let uncorrected = || faults(own).find(|&fault| fault != Fault::Mismatch);
        let fault = has_faults.then(|| faults(own).next()).flatten();
        match (fault, &shared.checker) {
            (None, _) => {
                shared
                    .meter
                    .bytes_hashed(task.owner.algorithm, bytes(own, None));
                task.commit(claim, own, None);
            }
            (Some(_), Some(checker)) if task.owner.may_move && uncorrected().is_none() => {
                shared
                    .meter
                    .bytes_hashed(task.owner.algorithm, bytes(own, None));
                checker
                    .meter
                    .bytes_hashed(task.owner.algorithm, bytes(own, Some(Fault::Mismatch)));
                task.commit(claim, own, Some(Stop::Corrected));
            }
            (Some(fault), _) => task.give_back(claim, fault),
        }
    }
}

/// Hashes all that a small task has, on this thread.
pub(super) fn run_to_end(shared: &Shared, task: &Task) {
    while task.keep_or_release().is_some() {
        run(shared, [task].into_iter(), usize::MAX);
    }
}

fn judge(shared: &Shared, jobs: &[Job<'_>]) {
    let is_grave = |fault: &Fault| !matches!(fault, Fault::Device(_));
    let faults = |jobs| faults(jobs).filter(|&fault| fault != Fault::Cancelled);
    let Some(gravest) = faults(jobs).max_by_key(is_grave) else {
        if jobs.iter().any(|job| job.fault.is_none()) {
            shared.quarantine.step_passed();
        }
        return;
    };
    shared.quarantine.step_failed(gravest);
    // A hang or a breach fails every job in hand, but is one event.
    let fails_all = |fault: &Fault| matches!(fault, Fault::Hung | Fault::Broken);
    let events = faults(jobs)
        .filter(|fault| !fails_all(fault))
        .chain(faults(jobs).find(fails_all));
    events.for_each(|fault| shared.meter.faulted(fault));
}

fn faults(jobs: &[Job<'_>]) -> impl Iterator<Item = Fault> {
    jobs.iter().filter_map(|job| job.fault)
}

/// The data of the jobs that ended with `fault`.
fn bytes(jobs: &[Job<'_>], fault: Option<Fault>) -> u64 {
    let chosen = jobs.iter().filter(|job| job.fault == fault);
    chosen.map(|job| job.data.len() as u64).sum()
}
