//! The Prometheus metrics. Every label comes from a closed set, so clients cannot add series.

mod process;

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use hashlane_engine::{BackendStatus, Meter};
use hashlane_hashes::{Algorithm, Fault, REGISTRY};
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets, linear_buckets},
    },
    registry::Registry,
};
use tonic::Code;

use crate::{
    access::tenants::Tenant,
    replying::status::{CODE_NAMES, code_name},
};

/// What the server holds at the time of a scrape.
pub(crate) struct Levels {
    pub open_streams: usize,
    pub open_connections: usize,
    pub buffered_bytes: usize,
    pub buffered_limit_bytes: usize,
}

type Level = fn(&Levels) -> usize;

#[rustfmt::skip]
const LEVELS: [(&str, &str, Level); 4] = [
    ("active_streams", "Hashing calls now open", |now| now.open_streams),
    ("active_connections", "Connections now open", |now| now.open_connections),
    ("buffered_bytes", "Memory that calls now hold", |now| now.buffered_bytes),
    ("buffered_limit_bytes", "The level at which large calls are refused", |now| now.buffered_limit_bytes),
];

pub(crate) struct Metrics {
    registry: Registry,
    requests: RequestMetrics,
    backends: BackendMetrics,
    /// Each with the way to read it.
    levels: [(Gauge, Level); 4],
    backend_up: Family<BackendLabel, Gauge>,
}

impl Metrics {
    pub fn new(methods: impl Iterator<Item = &'static str>) -> Self {
        let mut registry = Registry::default();
        registry.register_collector(Box::new(process::Process::new()));
        let own = registry.sub_registry_with_prefix("hashlane");
        let build = Family::<_, Gauge>::default();
        build
            .get_or_create(&[("version", env!("CARGO_PKG_VERSION"))])
            .set(1);
        own.register("build_info", "The server's release", build);
        Self {
            requests: RequestMetrics::new(own, methods),
            backends: BackendMetrics::new(own),
            levels: LEVELS
                .map(|(name, help, level)| (add(own, name, help, Gauge::default()), level)),
            backend_up: add(
                own,
                "backend_up",
                "Whether a backend takes work",
                Family::default(),
            ),
            registry,
        }
    }

    pub fn call_ended(&self, method: &'static str, code: Code, duration: Duration) {
        self.requests.ended(method, code, duration);
    }

    pub fn meter(&self, backend: &str) -> Box<dyn Meter> {
        self.backends.meter(backend)
    }

    /// The page has only the sources and tenants given, since its reader may not see the others.
    pub fn render(
        &self,
        now: &Levels,
        backends: Vec<BackendStatus>,
        sources: &[SourceFigures<'_>],
        tenants: &[Arc<Tenant>],
    ) -> String {
        for (gauge, level) in &self.levels {
            gauge.set(level(now) as i64);
        }
        for backend in backends {
            let up = backend.unavailable_reason.is_none();
            self.backend_up
                .get_or_create(&[("backend", backend.name)])
                .set(up.into());
        }
        let mut chosen = Registry::with_prefix("hashlane");
        let mut text = String::new();
        report_sources(&mut chosen, sources);
        report_tenants(&mut chosen, tenants);
        for registry in [&self.registry, &chosen] {
            prometheus_client::encoding::prometheus_text::encode(&mut text, registry)
                .expect("a string grows");
        }
        text
    }
}

type Labels<const N: usize> = [(&'static str, &'static str); N];

/// Counts and times calls.
struct RequestMetrics {
    ended: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    /// Each method's series for a success, since looking them up costs a small call several percent.
    successes: Vec<(&'static str, Counter, OnceLock<Histogram>)>,
}

impl RequestMetrics {
    pub fn new(registry: &mut Registry, methods: impl Iterator<Item = &'static str>) -> Self {
        // From 50 µs to seven minutes.
        let histogram: fn() -> _ = || Histogram::new(exponential_buckets(50e-6, 2.0, 24));
        let mut metrics = Self {
            successes: Vec::new(),
            ended: add(registry, "requests", "Calls that ended", Family::default()),
            seconds: add(
                registry,
                "request_duration_seconds",
                "Time from a call's start to its end",
                Family::new_with_constructor(histogram),
            ),
        };
        // A series that appears with its first increase hides that increase from rate().
        for method in methods {
            let count = metrics.ended.get_or_create_owned(&labels(method, Code::Ok));
            metrics.successes.push((method, count, OnceLock::new()));
        }
        metrics
    }

    pub fn ended(&self, method: &'static str, code: Code, duration: Duration) {
        let histogram = || self.seconds.get_or_create_owned(&[("method", method)]);
        match self.successes.iter().find(|(known, ..)| *known == method) {
            Some((_, count, known)) if code == Code::Ok => {
                count.inc();
                known.get_or_init(histogram).observe(duration.as_secs_f64());
            }
            _ => {
                self.ended.get_or_create(&labels(method, code)).inc();
                histogram().observe(duration.as_secs_f64());
            }
        }
    }
}

fn labels(method: &'static str, code: Code) -> Labels<2> {
    [("method", method), ("code", code_name(code))]
}

type BackendLabel = [(&'static str, String); 1];

/// By backend and one more label.
type BackendCounters = Family<[(&'static str, String); 2], Counter>;

const FAULT_KINDS: [&str; 4] = ["error", "hang", "broken", "mismatch"];

/// Counts what each backend does.
struct BackendMetrics {
    bytes: BackendCounters,
    digests: BackendCounters,
    queue_wait: Family<BackendLabel, Histogram>,
    occupancy: Family<BackendLabel, Histogram>,
    cycles: Family<BackendLabel, Counter>,
    faults: BackendCounters,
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
        let by_algorithm = |family: &BackendCounters| {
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
            Fault::Mismatch | Fault::WrongAnswer => mismatch.inc(),
            Fault::Cancelled => 0,
        };
    }

    fn failed_over(&self) {
        self.failovers.inc();
    }
}

/// The counters of one source.
#[derive(Default)]
pub(crate) struct SourceCounters {
    pub hashed: Counter,
    pub failed: Counter,
    pub bytes: Counter,
}

pub(crate) struct SourceFigures<'a> {
    pub name: &'a str,
    pub counters: &'a SourceCounters,
    pub is_stuck: bool,
}

/// Adds the present figures of these sources. Only the operator names sources, so their labels
/// are few.
fn report_sources(registry: &mut Registry, sources: &[SourceFigures<'_>]) {
    let mut family = |name, help| add(registry, name, help, Series::<Counter>::default());
    let objects = family("source_objects", "Objects of a source that got a result");
    let bytes = family("source_bytes", "Bytes read from a source");
    let stuck = add(
        registry,
        "source_stuck",
        "Whether a source has stopped answering",
        Series::<Gauge>::default(),
    );
    for &SourceFigures {
        name,
        counters,
        is_stuck,
    } in sources
    {
        let source = ("source", name.to_owned());
        stuck
            .get_or_create(&vec![source.clone()])
            .set(is_stuck.into());
        for (outcome, count) in [("ok", &counters.hashed), ("failed", &counters.failed)] {
            let labels = vec![source.clone(), ("outcome", outcome.into())];
            objects.get_or_create(&labels).inc_by(count.get());
        }
        bytes
            .get_or_create(&vec![source])
            .inc_by(counters.bytes.get());
    }
}

type Series<M> = Family<Vec<(&'static str, String)>, M>;
/// A name, its help, and the way to read it.
type Figure<T> = (&'static str, &'static str, fn(&Tenant) -> T);

#[rustfmt::skip]
const TENANT_COUNTERS: [Figure<f64>; 3] = [
    ("bytes", "Data that it sent, or that was read for it", |tenant| tenant.usage.bytes.load(Relaxed) as f64),
    ("refusals", "Calls refused at its own limit or share", |tenant| tenant.usage.refusals.load(Relaxed) as f64),
    ("throttled_seconds", "Time in which its byte rate held a call back", |tenant| tenant.usage.throttle.waited().as_secs_f64()),
];

#[rustfmt::skip]
const TENANT_GAUGES: [Figure<Option<u64>>; 4] = [
    ("active_streams", "Its hashing calls now open", |tenant| Some(tenant.usage.streams.taken() as u64)),
    ("buffered_bytes", "Memory that its calls now hold", |tenant| Some(tenant.usage.buffered_bytes() as u64)),
    ("max_streams", "Its limit of open calls", |tenant| tenant.max_streams),
    ("max_bytes_per_second", "Its byte rate", |tenant| tenant.usage.throttle.rate()),
];

/// Adds the present figures of these tenants, under the names that the tenant file has now.
fn report_tenants(registry: &mut Registry, tenants: &[Arc<Tenant>]) {
    let registry = registry.sub_registry_with_prefix("tenant");
    let label = |tenant: &Tenant| ("tenant", tenant.usage.name.clone());
    for (name, help, read) in TENANT_COUNTERS {
        let series = add(
            registry,
            name,
            help,
            Series::<Counter<f64, AtomicU64>>::default(),
        );
        for tenant in tenants {
            series
                .get_or_create(&vec![label(tenant)])
                .inc_by(read(tenant));
        }
    }
    for (name, help, read) in TENANT_GAUGES {
        let series = add(registry, name, help, Series::<Gauge>::default());
        for (tenant, value) in tenants
            .iter()
            .filter_map(|tenant| Some((tenant, read(tenant)?)))
        {
            series.get_or_create(&vec![label(tenant)]).set(value as i64);
        }
    }
    let calls = add(
        registry,
        "requests",
        "Its calls that ended",
        Series::<Counter>::default(),
    );
    for tenant in tenants {
        let counts = tenant.usage.calls.iter().map(|count| count.load(Relaxed));
        for (count, code) in counts
            .zip(CODE_NAMES)
            .filter(|&(count, code)| count > 0 || code == "OK")
        {
            calls
                .get_or_create(&vec![label(tenant), ("code", code.into())])
                .inc_by(count);
        }
    }
}

/// Registers a metric, and returns a handle to it.
fn add<M>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M
where
    M: prometheus_client::registry::Metric + Clone,
{
    registry.register(name, help, metric.clone());
    metric
}
