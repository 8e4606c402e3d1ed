use crate::{MissingBackend, scheduler::Scheduler};

/// A backend as users see it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BackendStatus {
    /// What requests call it.
    pub name: String,
    /// Why it cannot take requests now, if it cannot.
    pub unavailable_reason: Option<String>,
    /// Whether it is a model of hardware.
    pub simulated: bool,
    /// For a model: the hardware's speed by place and route, never the simulator's.
    pub projected_bytes_per_second: Option<f64>,
    /// For a model: the clock rate behind that figure.
    pub projected_clock_hz: Option<f64>,
    /// For a model: the clock rate for SHA-256 and SHA-224.
    pub projected_sha256_clock_hz: Option<f64>,
    /// The kernel or circuit that does the work.
    pub kernel: String,
    /// How many SHA-512 messages each worker advances together.
    pub lanes: usize,
    /// How many threads feed it.
    pub workers: usize,
    /// Its algorithms. `T` stands for any legal t.
    pub algorithms: Vec<String>,
}

impl BackendStatus {
    pub(crate) fn running(scheduler: &Scheduler) -> Self {
        let info = scheduler.info();
        let names = (info.families.iter()).flat_map(|family| family.algorithm_names());
        Self {
            name: info.name.clone(),
            unavailable_reason: (scheduler.quarantined_for())
                .map(|cause| format!("quarantined: {cause}")),
            simulated: info.simulated,
            projected_bytes_per_second: info.projected_bytes_per_second,
            projected_clock_hz: info.projected_clock_hz,
            projected_sha256_clock_hz: info.projected_sha256_clock_hz,
            kernel: info.kernel.clone(),
            lanes: info.lanes,
            workers: scheduler.workers(),
            algorithms: names.map(|name| name.to_string()).collect(),
        }
    }

    pub(crate) fn missing(backend: &MissingBackend) -> Self {
        Self {
            name: backend.name.clone(),
            unavailable_reason: Some(backend.reason.clone()),
            simulated: backend.simulated,
            ..Self::default()
        }
    }
}
