//! Counts what each backend does.

use std::time::Duration;

use hashlane_engine::Meter;
use hashlane_hashes::{Algorithm, Fault, REGISTRY};
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets, linear_buckets},
    },
    registry::Registry,
};

use super::register::add;

pub(super) type BackendLabel = [(&'static str, String); 1];

/// By backend and one more label.
type Counters = Family<[(&'static str, String); 2], Counter>;

const FAULT_KINDS: [&str; 4] = ["error", "hang", "broken", "mismatch"];

pub(super) struct BackendMetrics {
    bytes: Counters,
    digests: Counters,
    queue_wait: Family<BackendLabel, Histogram>,
    occupancy: Family<BackendLabel, Histogram>,
    cycles: Family<BackendLabel, Counter>,
    faults: Counters,
    failovers: Family<BackendLabel, Counter>,
}

impl BackendMetrics {
    pub fn new(registry: &mut Registry) -> Self {
        let seconds: fn() -> _ = || Histogram::new(exponential_buckets(10e-6, 4.0, 11));
        let eighths: fn() -> _ = || Histogram::new(linear_buckets(0.125, 0.125, 8));
        Self {
            bytes: add(registry, "bytes", "Message bytes hashed", Family::default()),
            digests: add(registry, "digests", "Digests finished", Family::default()),
            queue_wait: add(
                registry,
                "queue_wait_seconds",
                "Time that ready data waited for a lane",
                Family::new_with_constructor(seconds),
            ),
            occupancy: add(
                registry,
                "lane_occupancy_ratio",
                "Share of a worker's lanes filled, for each turn",
                Family::new_with_constructor(eighths),
            ),
            cycles: add(
                registry,
                "simulated_cycles",
                "Clock cycles in which a simulated backend was busy",
                Family::default(),
            ),
            faults: add(
                registry,
                "backend_faults",
                "Failed jobs, wrong results, hangs and breaches of contract",
                Family::default(),
            ),
            failovers: add(
                registry,
                "failovers",
                "Streams and parts of batches that left a backend for another",
                Family::default(),
            ),
        }
    }

    /// Looks every series up now, so that the hashing path does not have to.
    pub fn meter(&self, backend: &str) -> Box<dyn Meter> {
        let label = [("backend", backend.to_string())];
        let by_algorithm = |family: &Counters| {
            let labels = REGISTRY
                .iter()
                .map(|row| [label[0].clone(), ("algorithm", row.label())]);
            PerAlgorithm(
                labels
                    .map(|labels| family.get_or_create_owned(&labels))
                    .collect(),
            )
        };
        Box::new(BackendMeter {
            bytes: by_algorithm(&self.bytes),
            digests: by_algorithm(&self.digests),
            queue_wait: self.queue_wait.get_or_create_owned(&label),
            occupancy: self.occupancy.get_or_create_owned(&label),
            cycles: self.cycles.get_or_create_owned(&label),
            faults: FAULT_KINDS.map(|kind| {
                self.faults
                    .get_or_create_owned(&[label[0].clone(), ("kind", kind.into())])
            }),
            failovers: self.failovers.get_or_create_owned(&label),
        })
    }
}

/// A counter for each row of the registry.
struct PerAlgorithm(Vec<Counter>);

impl PerAlgorithm {
    fn add(&self, algorithm: Algorithm, count: u64) {
        self.0[algorithm.row_index()].inc_by(count);
    }
}

struct BackendMeter {
    bytes: PerAlgorithm,
    digests: PerAlgorithm,
    queue_wait: Histogram,
    occupancy: Histogram,
    cycles: Counter,
    /// In the order of `FAULT_KINDS`.
    faults: [Counter; 4],
    failovers: Counter,
}

impl Meter for BackendMeter {
    fn bytes_hashed(&self, algorithm: Algorithm, bytes: u64) {
        self.bytes.add(algorithm, bytes);
    }

    fn digests_finished(&self, algorithm: Algorithm, count: u64) {
        self.digests.add(algorithm, count);
    }

    fn waited(&self, time: Duration) {
        self.queue_wait.observe(time.as_secs_f64());
    }

    fn lanes_filled(&self, share: f64) {
        self.occupancy.observe(share);
    }

    fn cycles_simulated(&self, cycles: u64) {
        if cycles > 0 {
            self.cycles.inc_by(cycles);
        }
    }

    fn faulted(&self, fault: Fault) {
        let [error, hang, broken, mismatch] = &self.faults;
        match fault {
            Fault::Device(_) => error.inc(),
            Fault::Hung => hang.inc(),
            Fault::Broken => broken.inc(),
            Fault::Mismatch => mismatch.inc(),
            Fault::Cancelled => 0,
        };
    }

    fn failed_over(&self) {
        self.failovers.inc();
    }
}
