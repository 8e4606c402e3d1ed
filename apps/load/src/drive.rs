//! One run of one case: connect, warm up, and measure.

use std::{
    cell::{Cell, RefCell},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::{sleep, timeout};

use crate::{
    Case, Load, Plan, TargetServer,
    call::call,
    counters::{CountersReading, ServerCounters},
    pace::Pace,
    tally::CallTally,
    target::OpenConnection,
    thread_time::ThreadTime,
    workload::Workload,
};

/// A refusal comes back so fast that asking again at once would be a flood.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(1);

pub(crate) struct Run {
    pub tally: CallTally,
    pub seconds: f64,
    /// Whether the run was told to stop before its end.
    pub is_cut: bool,
    /// How busy each connection's thread was.
    pub generator: Vec<ThreadTime>,
    pub server: Option<ServerCounters>,
}

pub(crate) struct Driver<'a> {
    pub plan: &'a Plan,
    pub target: &'a TargetServer,
    pub case: &'a Case,
    pub workload: &'a Workload,
    pub is_simulated: bool,
    pub stop: &'a AtomicBool,
}

impl Driver<'_> {
    pub fn run_at(&self, load: Load, duration: Duration) -> Result<Run> {
        let connections =
            (0..self.plan.connections.min(load.concurrency)).map(|_| self.target.connect());
        let connections = connections.collect::<Result<Vec<_>>>()?;
        // A full round of calls can take a simulator seconds, and it has nothing to warm.
        let concurrency = if self.is_simulated {
            connections.len()
        } else {
            load.concurrency
        };
        let mut wrong_in_warmup = 0;
        if !self.plan.warmup.is_zero() {
            let load = Load {
                concurrency,
                ..load
            };
            let warmup = self.phase(&connections, load, self.plan.warmup);
            if warmup.is_cut {
                return Ok(warmup);
            }
            wrong_in_warmup = warmup.tally.wrong;
        }

        let reading = || CountersReading::take(&connections[0], &self.case.backend);
        let before = reading();
        let mut run = self.phase(&connections, load, duration);
        run.server = before.and_then(|before| reading()?.since(&before));
        run.tally.wrong += wrong_in_warmup;
        Ok(run)
    }

    fn phase(&self, connections: &[OpenConnection], load: Load, duration: Duration) -> Run {
        let pace = &Pace::new(duration, load.rate, self.stop);
        let mut tally = CallTally::default();
        let mut generator = Vec::new();
        thread::scope(|scope| {
            let threads: Vec<_> = connections
                .iter()
                .enumerate()
                .map(|(index, connection)| {
                    let callers = (load.concurrency + index) / connections.len();
                    scope.spawn(move || {
                        let calls = self.call_on(connection, callers, pace, index == 0);
                        (connection.runtime.block_on(calls), ThreadTime::so_far())
                    })
                })
                .collect();
            for thread in threads {
                let (part, time) = thread.join().expect("callers do not panic");
                tally.add(&part);
                generator.push(time);
            }
        });
        Run {
            tally,
            seconds: pace.seconds(),
            is_cut: self.stop.load(Relaxed),
            generator,
            server: None,
        }
    }

    async fn call_on(
        &self,
        connection: &OpenConnection,
        callers: usize,
        pace: &Pace<'_>,
        keeps_time: bool,
    ) -> CallTally {
        let tally = RefCell::new(CallTally::default());
        let caller = async |open_since: &Cell<Option<Instant>>| {
            let mut stub = connection.stub();
            let mut is_first = true;
            while let Some(ticket) = pace.next(is_first).await {
                open_since.set(Some(ticket.intended));
                let sample = self.workload.sample(ticket.number);
                tally.borrow_mut().sent_bytes += sample.bytes;
                let outcome = call(
                    &mut stub,
                    self.workload.algorithm,
                    &self.case.backend,
                    &sample.request,
                )
                .await;
                open_since.set(None);
                let failed = outcome.is_err();
                tally
                    .borrow_mut()
                    .record(sample, outcome, Instant::now() - ticket.intended);
                if failed && pace.rate.is_none() {
                    sleep(PAUSE_AFTER_ERROR).await;
                }
                is_first = false;
            }
        };
        let open_since = vec![Cell::new(None); callers];
        let mut open: FuturesUnordered<_> = open_since.iter().map(caller).collect();
        let calls = async { while open.next().await.is_some() {} };
        let clock = async {
            if keeps_time && let Err(error) = pace.keep_time(&tally).await {
                tally
                    .borrow_mut()
                    .record_errors(1, || format!("the generator's timer failed: {error}"));
            }
        };
        tokio::join!(clock, timeout(pace.duration + self.plan.timeout, calls))
            .1
            .ok();
        let cause = || format!("no reply within the --timeout of {:?}", self.plan.timeout);
        let mut tally = tally.take();
        for intended in open_since.iter().filter_map(Cell::get) {
            tally.record_errors(1, cause);
            tally.record_latency(intended.elapsed(), 1);
        }
        tally
    }
}
