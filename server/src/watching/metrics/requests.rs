//! Counts and times calls.

use std::{sync::OnceLock, time::Duration};

use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tonic::Code;

use super::register::add;
use crate::replying::status::code_name;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(super) struct RequestMetrics {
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
