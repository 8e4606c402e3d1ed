//! The Prometheus metrics. Every label comes from a closed set, so clients cannot add series.

mod backend;
mod endpoint;
mod process;
mod requests;

use hashlane_engine::Meter;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

use self::{backend::BackendMetrics, requests::RequestMetrics};
pub(crate) use self::{
    endpoint::{PATH, reply, serve},
    requests::Record,
};
use crate::app::App;

type BackendLabel = [(&'static str, String); 1];

type Level = fn(&App) -> usize;

const LEVELS: [(&str, &str, Level); 4] = [
    (
        "active_streams",
        "Hashing calls now open",
        App::open_streams,
    ),
    (
        "active_connections",
        "Connections now open",
        App::open_connections,
    ),
    ("buffered_bytes", "Memory that calls now hold", |app| {
        app.budget.used()
    }),
    (
        "buffered_limit_bytes",
        "The level at which large calls are refused",
        |app| app.budget.refusal_bytes(),
    ),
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
        (build.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))])).set(1);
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

    pub fn begin(&self, method: &'static str) -> Record {
        self.requests.begin(method)
    }

    pub fn meter(&self, backend: &str) -> Box<dyn Meter> {
        self.backends.meter(backend)
    }

    fn render(&self, app: &App) -> String {
        for (gauge, level) in &self.levels {
            gauge.set(level(app) as i64);
        }
        for backend in app.engine.backends() {
            let up = backend.unavailable_reason.is_none();
            (self.backend_up.get_or_create(&[("backend", backend.name)])).set(up.into());
        }
        let mut text = String::new();
        prometheus_client::encoding::prometheus_text::encode(&mut text, &self.registry)
            .expect("a string grows");
        text
    }
}

fn add<M>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M
where
    M: prometheus_client::registry::Metric + Clone,
{
    registry.register(name, help, metric.clone());
    metric
}
