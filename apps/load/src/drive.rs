//! One run of one case: connect, warm up, and measure.

use std::{
    cell::{Cell, RefCell},
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::{sleep, timeout};

use crate::{
    CallKind, Case, Plan, Stage, TargetServer,
    call::Caller,
    counters::{CountersReading, ServerCounters},
    pace::{Arrivals, Pace},
    replicas::{Meter, Replicas},
    report::Second,
    schedule::Schedule,
    tally::CallTally,
    target::OpenConnection,
    thread_time::ThreadTime,
    timeline::{Ending, Timeline},
    upload::Uploader,
    workload::Workload,
};

/// A refusal comes back so fast that asking again at once would be a flood.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(1);

pub(crate) struct Run {
    pub tally: CallTally,
    pub seconds: f64,
    pub timeline: Vec<Second>,
    /// Whether the run was told to stop before its end.
    pub is_cut: bool,
    /// How busy each connection's thread was.
    pub generator: Vec<ThreadTime>,
    pub server: Option<ServerCounters>,
}

pub(crate) struct Driver<'a> {
    pub plan: &'a Plan,
    pub target: &'a TargetServer,
    pub replicas: Option<&'a Replicas>,
    pub case: &'a Case,
    pub workload: &'a Workload,
    pub is_simulated: bool,
    pub stop: &'a AtomicBool,
    /// Hears each second of a run as it ends.
    pub on_second: &'a (dyn Fn(&Second) + Sync),
}

/// What one thread makes its calls on.
struct Line {
    connection: OpenConnection,
    uploader: Option<Uploader>,
}

impl Driver<'_> {
    /// So many calls are open for this long.
    pub fn run_closed(&self, concurrency: usize, duration: Duration) -> Result<Run> {
        self.run(
            concurrency,
            &Arrivals::Closed(duration),
            &Arrivals::Closed(self.plan.warmup),
        )
    }

    /// At most so many calls are open.
    pub fn run_stages(&self, concurrency: usize, stages: &[Stage]) -> Result<Run> {
        let warmup = Stage {
            seconds: self.plan.warmup.as_secs_f64(),
            ..stages[0]
        };
        let [arrivals, warmup] =
            [stages, &[warmup]].map(|stages| Arrivals::Scheduled(Schedule::new(stages)));
        self.run(concurrency, &arrivals, &warmup)
    }

    fn run(&self, concurrency: usize, arrivals: &Arrivals, warmup: &Arrivals) -> Result<Run> {
        let lines = (0..self.plan.connections.min(concurrency)).map(|_| self.open_line());
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let mut wrong_in_warmup = 0;
        if !self.plan.warmup.is_zero() {
            // A full round of calls can take a simulator seconds, and it has nothing to warm.
            let concurrency = if self.is_simulated {
                lines.len()
            } else {
                concurrency
            };
            let warmup = self.phase(&lines, concurrency, warmup, None);
            if warmup.is_cut {
                return Ok(warmup);
            }
            wrong_in_warmup = warmup.tally.wrong;
        }

        let backend = &self.case.backend;
        let mut meter = self.replicas.map(|replicas| replicas.meter(backend));
        let reading = || CountersReading::take(&lines[0].connection, backend);
        let before = meter.is_none().then(reading).flatten();
        let mut run = self.phase(&lines, concurrency, arrivals, meter.as_mut());
        run.server = match meter {
            Some(mut meter) => {
                meter.read();
                Some(meter.total)
            }
            None => before.and_then(|before| reading()?.since(&before)),
        };
        run.tally.wrong += wrong_in_warmup;
        Ok(run)
    }

    fn open_line(&self) -> Result<Line> {
        let connection = self.target.connect()?;
        let uploader = || Uploader::new(self.target, self.workload.algorithm, &self.case.backend);
        Ok(Line {
            connection,
            uploader: (self.case.call == CallKind::Http)
                .then(uploader)
                .transpose()?,
        })
    }

    fn phase(
        &self,
        lines: &[Line],
        concurrency: usize,
        arrivals: &Arrivals,
        meter: Option<&mut Meter<'_>>,
    ) -> Run {
        let pace = &Pace::new(arrivals, self.stop);
        let timeline = Timeline::new(pace.start);
        let mut tally = CallTally::default();
        let mut generator = Vec::new();
        let mut seconds = 0.0;
        thread::scope(|scope| {
            // Nothing is ever sent: the channel closes when the last thread ends.
            let (running, all_ended) = mpsc::channel::<()>();
            let mut threads = Vec::new();
            for (index, line) in lines.iter().enumerate() {
                let callers = (concurrency + index) / lines.len();
                let running = running.clone();
                let timeline = &timeline;
                threads.push(scope.spawn(move || {
                    let _running = running;
                    let calls = self.call_on(line, callers, pace, timeline, index == 0);
                    (
                        line.connection.runtime.block_on(calls),
                        ThreadTime::so_far(),
                        pace.seconds(),
                    )
                }));
            }
            drop(running);
            self.watch(pace.start, &timeline, meter, &all_ended);
            for thread in threads {
                let (part, time, ended_after) = thread.join().expect("callers do not panic");
                tally.add(&part);
                generator.push(time);
                seconds = ended_after.max(seconds);
            }
        });
        tally.unsent += pace.lost_count(tally.unsent);
        Run {
            tally,
            seconds,
            timeline: timeline.finish(pace.duration.min(pace.start.elapsed())),
            is_cut: self.stop.load(Relaxed),
            generator,
            server: None,
        }
    }

    /// Reports each second, until the calls have ended.
    fn watch(
        &self,
        start: Instant,
        timeline: &Timeline,
        mut meter: Option<&mut Meter<'_>>,
        all_ended: &mpsc::Receiver<()>,
    ) {
        let mut last_look = start;
        loop {
            let second = start.elapsed().as_secs();
            let rest = Duration::from_secs(second + 1).saturating_sub(start.elapsed());
            if all_ended.recv_timeout(rest) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            let since = std::mem::replace(&mut last_look, Instant::now());
            (self.on_second)(&timeline.take_recent(second as usize, last_look - since));
            if let Some(meter) = &mut meter {
                timeline.set_server_cores(second as usize, meter.read());
            }
        }
    }

    async fn call_on(
        &self,
        line: &Line,
        callers: usize,
        pace: &Pace<'_>,
        timeline: &Timeline,
        keeps_time: bool,
    ) -> CallTally {
        let tally = RefCell::new(CallTally::default());
        let make_calls = async |open_since: &Cell<Option<Instant>>| {
            let mut caller = Caller {
                stub: line.connection.stub(),
                uploader: line.uploader.as_ref(),
                algorithms: self.workload.algorithm,
                backend: &self.case.backend,
            };
            let mut is_first = true;
            while let Some(ticket) = pace.next(is_first).await {
                open_since.set(Some(ticket.intended));
                timeline.begin(ticket.intended);
                let sample = self.workload.sample(ticket.number);
                tally.borrow_mut().sent_bytes += sample.bytes;
                let outcome = caller.call(&sample.request).await;
                let now = Instant::now();
                open_since.set(None);
                let has_failed = outcome.is_err();
                let ending = if matches!(outcome, Ok(true)) {
                    Ending::Right
                } else {
                    Ending::Failed
                };
                timeline.end(ticket.intended, now, ending);
                tally
                    .borrow_mut()
                    .record(sample, outcome, now - ticket.intended);
                if has_failed && pace.schedule.is_none() {
                    sleep(PAUSE_AFTER_ERROR).await;
                }
                is_first = false;
            }
        };
        let open_since = vec![Cell::new(None); callers];
        let mut open: FuturesUnordered<_> = open_since.iter().map(make_calls).collect();
        let calls = async { while open.next().await.is_some() {} };
        let on_unsent = |count, intended: Instant| {
            tally.borrow_mut().record_unsent(count, intended.elapsed());
            timeline.add_unsent(count, intended);
        };
        let clock = async {
            if keeps_time && let Err(error) = pace.keep_time(on_unsent).await {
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
            timeline.end(intended, Instant::now(), Ending::Unanswered);
        }
        tally
    }
}
