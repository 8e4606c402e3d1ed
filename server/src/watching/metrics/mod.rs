//! The Prometheus metrics. Every label comes from a closed set, so clients cannot add series.

mod backend;
mod process;
mod register;
mod requests;
mod sources;
mod tenants;

use std::{sync::Arc, time::Duration};

use hashlane_engine::{BackendStatus, Meter};
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};
use tonic::Code;

pub(crate) use self::sources::SourceCounters;
use self::{
    backend::{BackendLabel, BackendMetrics},
    register::add,
    requests::RequestMetrics,
};
use crate::access::tenants::Tenant;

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
        sources: &[(&str, &SourceCounters)],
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
        sources::report(&mut chosen, sources);
        tenants::report(&mut chosen, tenants);
        for registry in [&self.registry, &chosen] {
            prometheus_client::encoding::prometheus_text::encode(&mut text, registry)
                .expect("a string grows");
        }
        text
    }
}
