use prometheus_client::registry::Registry;

/// Registers a metric, and returns a handle to it.
pub(super) fn add<M>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M
where
    M: prometheus_client::registry::Metric + Clone,
{
    registry.register(name, help, metric.clone());
    metric
}
