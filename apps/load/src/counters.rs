//! The server's own account of a run, from its metrics.

use std::{future::poll_fn, ops::AddAssign, time::Duration};

use http_body_util::{BodyExt, Limited};
use tonic::body::Body;
use tower_service::Service;

use crate::target::OpenConnection;

const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_PAGE_BYTES: usize = 16 << 20;

/// The CPU time is the whole process's, and the rest is one backend's.
#[derive(Clone, Copy, Default)]
pub(crate) struct ServerCounters {
    pub cpu_seconds: f64,
    pub bytes: f64,
    pub cycles: f64,
    pub turns: f64,
    /// The share of lanes filled, summed over the turns.
    pub occupancy: f64,
}

pub(crate) struct CountersReading {
    /// When the server's process started, which tells replicas apart.
    started: f64,
    pub counters: ServerCounters,
}

impl CountersReading {
    /// `None` if the server has its metrics off.
    pub fn take(connection: &OpenConnection, backend: &str) -> Option<Self> {
        let page = connection
            .runtime
            .block_on(async { tokio::time::timeout(FETCH_TIMEOUT, fetch(connection)).await });
        Self::parse(&page.ok()??, backend)
    }

    pub fn parse(page: &str, backend: &str) -> Option<Self> {
        let label = format!("backend=\"{backend}\"");
        let sum = |wanted: &str| {
            let values = page.lines().filter_map(|line| {
                let (series, value) = line.rsplit_once(' ')?;
                let (name, labels) = series.split_once('{').unwrap_or((series, &label));
                let counts = name == wanted && (backend == "auto" || labels.contains(&label));
                counts.then(|| value.parse::<f64>().ok())?
            });
            values.reduce(|total, value| total + value)
        };
        Some(Self {
            started: sum("process_start_time_seconds")?,
            counters: ServerCounters {
                cpu_seconds: sum("process_cpu_seconds_total")?,
                bytes: sum("hashlane_bytes_total")?,
                cycles: sum("hashlane_simulated_cycles_total")?,
                turns: sum("hashlane_lane_occupancy_ratio_count")?,
                occupancy: sum("hashlane_lane_occupancy_ratio_sum")?,
            },
        })
    }

    /// `None` if the two are of different processes.
    pub fn since(&self, earlier: &Self) -> Option<ServerCounters> {
        let now = self.counters;
        let then = earlier.counters;
        (self.started == earlier.started).then_some(ServerCounters {
            cpu_seconds: now.cpu_seconds - then.cpu_seconds,
            bytes: now.bytes - then.bytes,
            cycles: now.cycles - then.cycles,
            turns: now.turns - then.turns,
            occupancy: now.occupancy - then.occupancy,
        })
    }
}

async fn fetch(connection: &OpenConnection) -> Option<String> {
    let mut transport = connection.transport.clone();
    poll_fn(|context| Service::<http::Request<Body>>::poll_ready(&mut transport, context))
        .await
        .ok()?;
    let request = http::Request::get("/metrics").version(http::Version::HTTP_2);
    let reply = transport
        .call(request.body(Body::empty()).ok()?)
        .await
        .ok()?;
    let page = Limited::new(reply.into_body(), MAX_PAGE_BYTES)
        .collect()
        .await
        .ok()?;
    String::from_utf8(page.to_bytes().into()).ok()
}

impl AddAssign for ServerCounters {
    fn add_assign(&mut self, other: Self) {
        self.cpu_seconds += other.cpu_seconds;
        self.bytes += other.bytes;
        self.cycles += other.cycles;
        self.turns += other.turns;
        self.occupancy += other.occupancy;
    }
}
