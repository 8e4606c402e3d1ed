//! What each tenant uses. The labels are the names that the tenant file has now.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};

use super::register::add;
use crate::{access::tenants::Tenant, replying::status::CODE_NAMES};

type Series<M> = Family<Vec<(&'static str, String)>, M>;
/// A name, its help, and the way to read it.
type Figure<T> = (&'static str, &'static str, fn(&Tenant) -> T);

#[rustfmt::skip]
const COUNTERS: [Figure<f64>; 3] = [
    ("bytes", "Data that it sent, or that was read for it", |tenant| tenant.usage.bytes.load(Relaxed) as f64),
    ("refusals", "Calls refused at its own limit or share", |tenant| tenant.usage.refusals.load(Relaxed) as f64),
    ("throttled_seconds", "Time in which its byte rate held a call back", |tenant| tenant.usage.throttle.waited().as_secs_f64()),
];

#[rustfmt::skip]
const GAUGES: [Figure<Option<u64>>; 4] = [
    ("active_streams", "Its hashing calls now open", |tenant| Some(tenant.usage.streams.taken() as u64)),
    ("buffered_bytes", "Memory that its calls now hold", |tenant| Some(tenant.usage.buffered_bytes() as u64)),
    ("max_streams", "Its limit of open calls", |tenant| tenant.max_streams),
    ("max_bytes_per_second", "Its byte rate", |tenant| tenant.usage.throttle.rate()),
];

/// Adds the present figures of these tenants.
pub(super) fn report(registry: &mut Registry, tenants: &[Arc<Tenant>]) {
    let registry = registry.sub_registry_with_prefix("tenant");
    let label = |tenant: &Tenant| ("tenant", tenant.usage.name.clone());
    for (name, help, read) in COUNTERS {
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
    for (name, help, read) in GAUGES {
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
