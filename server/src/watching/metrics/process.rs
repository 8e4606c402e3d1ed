//! Prometheus's standard figures about a process, read at each scrape.

use std::{
    fmt, fs,
    time::{Duration, SystemTime},
};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric},
    metrics::{counter::ConstCounter, gauge::ConstGauge},
};
use rustix::{
    process::{Resource, getrlimit},
    time::{ClockId, clock_gettime},
};

#[derive(Debug)]
pub(super) struct Process {
    start_seconds: f64,
}

impl Process {
    pub fn new() -> Self {
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            start_seconds: since_epoch.as_secs_f64(),
        }
    }
}

impl Collector for Process {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let mut write = |name: &str, help: &str, metric: &dyn EncodeMetric| {
            metric.encode(encoder.encode_descriptor(name, help, None, metric.metric_type())?)
        };
        let cpu = Duration::try_from(clock_gettime(ClockId::ProcessCPUTime));
        let cpu = ConstCounter::new(cpu.unwrap_or_default().as_secs_f64());
        write("process_cpu_seconds", "User and system CPU time.", &cpu)?;
        let max_files = getrlimit(Resource::Nofile).current.map(|max| max as f64);
        for (name, help, value) in [
            (
                "process_start_time_seconds",
                "Start time, since 1970.",
                Some(self.start_seconds),
            ),
            (
                "process_resident_memory_bytes",
                "Memory in use.",
                resident_bytes(),
            ),
            ("process_open_fds", "Open file descriptors.", open_files()),
            (
                "process_max_fds",
                "The limit on file descriptors.",
                max_files,
            ),
        ] {
            if let Some(value) = value {
                write(name, help, &ConstGauge::new(value))?;
            }
        }
        Ok(())
    }
}

fn resident_bytes() -> Option<f64> {
    let figures = fs::read_to_string("/proc/self/statm").ok()?;
    let pages: f64 = figures.split(' ').nth(1)?.parse().ok()?;
    Some(pages * rustix::param::page_size() as f64)
}

fn open_files() -> Option<f64> {
    Some(fs::read_dir("/proc/self/fd").ok()?.count() as f64)
}
