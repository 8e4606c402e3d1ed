//! One run of one case: connect, warm up, and measure.

use std::{
    cell::RefCell,
    sync::atomic::AtomicBool,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures_util::{StreamExt, stream::FuturesUnordered};
use rustix::time::{ClockId, clock_gettime};
use tokio::time::{sleep, timeout};

use crate::{
    Case, Load, Plan, Target,
    call::call,
    counters::{Counters, Reading},
    pace::Pace,
    tally::Tally,
    target::Line,
    workload::Workload,
};

/// A refusal comes back so fast that asking again at once would be a flood.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(1);

pub(crate) struct Run {
    pub tally: Tally,
    pub seconds: f64,
    /// Of each connection's thread.
    pub generator_cpu_seconds: Vec<f64>,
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
    pub fn run(&self) -> Result<Run> {
        let load = self.case.load;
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

        let reading = || Reading::take(&lines[0], &self.case.backend);
        let before = reading();
        let mut run = self.phase(&lines, load, self.plan.duration);
        run.server = before.and_then(|before| reading()?.since(&before));
        run.tally.wrong += warmup.map_or(0, |warmup| warmup.tally.wrong);
        Ok(run)
    }

    fn phase(&self, lines: &[Line], load: Load, duration: Duration) -> Run {
        let pace = &Pace::new(duration, load.rate, self.stop);
        let (mut tally, mut generator_cpu_seconds) = (Tally::default(), Vec::new());
        thread::scope(|scope| {
            let threads: Vec<_> = (lines.iter().enumerate())
                .map(|(index, line)| {
                    let callers = (load.concurrency + index) / lines.len();
                    scope.spawn(move || {
                        let calls = self.call_on(line, callers, pace, index == 0);
                        (line.runtime.block_on(calls), thread_cpu_seconds())
                    })
                })
                .collect();
            for thread in threads {
                let (part, cpu_seconds) = thread.join().expect("callers do not panic");
                tally.add(&part);
                generator_cpu_seconds.push(cpu_seconds);
            }
        });
        let seconds = pace.start.elapsed().as_secs_f64();
        Run {
            tally,
            seconds,
            generator_cpu_seconds,
            server: None,
        }
    }

    async fn call_on(
        &self,
        line: &Line,
        callers: usize,
        pace: &Pace<'_>,
        keeps_time: bool,
    ) -> Tally {
        let tally = RefCell::new(Tally::default());
        let caller = async || {
            let (mut stub, mut is_first) = (line.stub(), true);
            while let Some(ticket) = pace.next(is_first).await {
                let sample = self.workload.sample(ticket.number);
                let outcome =
                    call(&mut stub, &self.case.algorithm, &self.case.backend, sample).await;
                let failed = outcome.is_err();
                tally
                    .borrow_mut()
                    .record(outcome, Instant::now() - ticket.intended);
                if failed && self.case.load.rate.is_none() {
                    sleep(PAUSE_AFTER_ERROR).await;
                }
                is_first = false;
            }
        };
        let mut open: FuturesUnordered<_> = (0..callers).map(|_| caller()).collect();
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
        tally.borrow_mut().record_errors(open.len() as u64, cause);
        tally.take()
    }
}

pub(crate) fn thread_cpu_seconds() -> f64 {
    let now = clock_gettime(ClockId::ThreadCPUTime);
    now.tv_sec as f64 + now.tv_nsec as f64 * 1e-9
}
