//! What has been read from each source. Only the operator names sources, so their labels are few.

use prometheus_client::{
    metrics::{counter::Counter, family::Family},
    registry::Registry,
};

use super::register::add;

type Counters = Family<Vec<(&'static str, String)>, Counter>;

/// The counters of one source.
#[derive(Default)]
pub(crate) struct SourceCounters {
    pub hashed: Counter,
    pub failed: Counter,
    pub bytes: Counter,
}

/// Adds the present figures of these sources.
pub(super) fn report(registry: &mut Registry, sources: &[(&str, &SourceCounters)]) {
    let mut family = |name, help| add(registry, name, help, Counters::default());
    let objects = family("source_objects", "Objects of a source that got a result");
    let bytes = family("source_bytes", "Bytes read from a source");
    for &(name, counters) in sources {
        let source = ("source", name.to_owned());
        for (outcome, count) in [("ok", &counters.hashed), ("failed", &counters.failed)] {
            let labels = vec![source.clone(), ("outcome", outcome.into())];
            objects.get_or_create(&labels).inc_by(count.get());
        }
        bytes
            .get_or_create(&vec![source])
            .inc_by(counters.bytes.get());
    }
}
