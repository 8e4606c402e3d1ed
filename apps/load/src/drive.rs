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
    Case, Load, Plan, Target,
    call::call,
    counters::{Counters, Reading},
    pace::Pace,
    tally::Tally,
    target::OpenConnection,
    thread_time::ThreadTime,
    workload::Workload,
};

/// A refusal comes back so fast that asking again at once would be a flood.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(1);

pub(crate) struct Run {
    pub tally: Tally,
    pub seconds: f64,
    /// It was told to stop.
    pub is_cut: bool,
    /// Of each connection's thread.
    pub generator: Vec<ThreadTime>,
    pub server: Option<Counters>,
}

pub(crate) struct Driver<'a> {
    pub plan: &'a Plan,
    pub target: &'a Target,
    pub case: &'a Case,
    pub workload: &'a Workload,
    pub is_simulated: bool,
    pub stop: &'a AtomicBool,
}

impl Driver<'_> {
    pub fn run_at(&self, load: Load, duration: Duration) -> Result<Run> {
        let lines = (0..self.plan.connections.min(load.concurrency)).map(|_| self.target.connect());
        let lines = lines.collect::<Result<Vec<_>>>()?;
        // A full round of calls can take a simulator seconds, and it has nothing to warm.
        let concurrency = if self.is_simulated {
            lines.len()
        } else {
            load.concurrency
        };
        let warmup = Some(self.plan.warmup).filter(|time| !time.is_zero());
        let warmup = warmup.map(|time| {
            self.phase(
                &lines,
                Load {
                    concurrency,
                    ..load
                },
                time,
            )
        });

        let warmup = match warmup {
            Some(cut) if cut.is_cut => return Ok(cut),
            whole => whole,
        };

        let reading = || Reading::take(&lines[0], &self.case.backend);
        let before = reading();
        let mut run = self.phase(&lines, load, duration);
        run.server = before.and_then(|before| reading()?.since(&before));
        run.tally.wrong += warmup.map_or(0, |warmup| warmup.tally.wrong);
        Ok(run)
    }

    fn phase(&self, lines: &[OpenConnection], load: Load, duration: Duration) -> Run {
        let pace = &Pace::new(duration, load.rate, self.stop);
        let (mut tally, mut generator) = (Tally::default(), Vec::new());
        thread::scope(|scope| {
            let threads: Vec<_> = (lines.iter().enumerate())
                .map(|(index, line)| {
                    let callers = (load.concurrency + index) / lines.len();
                    scope.spawn(move || {
                        let calls = self.call_on(line, callers, pace, index == 0);
                        (line.runtime.block_on(calls), ThreadTime::so_far())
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
        line: &OpenConnection,
        callers: usize,
        pace: &Pace<'_>,
        keeps_time: bool,
    ) -> Tally {
        let tally = RefCell::new(Tally::default());
        let caller = async |open_since: &Cell<Option<Instant>>| {
            let (mut stub, mut is_first) = (line.stub(), true);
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
