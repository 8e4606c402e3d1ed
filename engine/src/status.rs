//! Backends as users see them.

use hashlane_hashes::{Algorithm, FamilySupport};
use hashlane_types::{BackendStatus, FamilyStatus};

use crate::{config::MissingBackend, scheduler::Scheduler};

pub(crate) fn running(scheduler: &Scheduler) -> BackendStatus {
    let info = scheduler.info();
    let mut status = BackendStatus::default();
    let names = info
        .families
        .iter()
        .flat_map(|support| support.family.algorithm_names());
    let clock_hz = |algorithm: Algorithm| info.support(algorithm.family())?.projected_clock_hz;
    status.name = info.name.clone();
    status.unavailable_reason = scheduler
        .quarantined_for()
        .map(|cause| format!("quarantined: {cause}"));
    status.simulated = info.simulated;
    status.projected_bytes_per_second = info.projected_bytes_per_second;
    status.projected_clock_hz = clock_hz(Algorithm::SHA512);
    status.projected_sha256_clock_hz = clock_hz(Algorithm::SHA256);
    status.kernel = info.kernel.clone();
    status.lanes = info.families[0].lanes;
    status.families = info.families.iter().map(family).collect();
    status.workers = scheduler.planner().workers;
    status.whole_messages_only = info.whole_messages.is_some();
    status.algorithms = match &info.whole_messages {
        Some(algorithms) => algorithms.iter().map(ToString::to_string).collect(),
        None => names.map(|name| name.to_string()).collect(),
    };
    status
}

fn family(support: &FamilySupport) -> FamilyStatus {
    let mut status = FamilyStatus::default();
    status.name = support.family.name().into();
    status.kernel = support.kernel.clone();
    status.lanes = support.lanes;
    status.projected_clock_hz = support.projected_clock_hz;
    status.area_luts = support.area_luts;
    status.flip_flops = support.flip_flops;
    status.chip = support.chip.clone();
    status
}

pub(crate) fn missing(backend: &MissingBackend) -> BackendStatus {
    let mut status = BackendStatus::default();
    status.name = backend.name.clone();
    status.unavailable_reason = Some(backend.reason.clone());
    status.simulated = backend.simulated;
    status
}
