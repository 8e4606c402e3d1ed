//! The jobs of one `run`, copied so that they can outlive it, and the watchdog over them.

use std::{ops::Range, time::Duration};

use hashlane_hashes::{Cancellation, Family, Fault, Job, RunCost, State};
use parking_lot::{Condvar, Mutex};

/// The watchdog counts short waits instead of reading a clock, so that a process that was
/// suspended loses one of them, and does not wake to blame its device.
const WATCHDOG_TICKS: u32 = 8;

pub(crate) struct Batch {
    pub requests: Vec<CopiedJob>,
    data: Vec<u8>,
    progress: Mutex<BatchProgress>,
    ended: Condvar,
}

pub(crate) struct CopiedJob {
    pub family: Family,
    pub state: State,
    pub bytes_before: u64,
    data: Range<usize>,
    pub last: bool,
    cancellation: Option<Cancellation>,
}

impl CopiedJob {
    pub fn is_cancelled(&self) -> bool {
        self.cancellation
            .as_ref()
            .is_some_and(Cancellation::is_cancelled)
    }
}

#[derive(Clone)]
pub(crate) struct JobOutcome {
    pub state: Result<State, Fault>,
    pub cycles: u64,
}

#[derive(Default)]
struct BatchProgress {
    /// By the index of the request.
    outcomes: Vec<Option<JobOutcome>>,
    finished: usize,
    usage: RunCost,
    /// Set by the caller: it has stopped waiting.
    abandoned: bool,
    /// Set by the device's thread: it will do no more for this batch.
    end: Option<Result<(), Fault>>,
}

impl Batch {
    pub fn copy(jobs: &[&mut Job<'_>]) -> Self {
        // The extra byte gives even an empty message a real address.
        let bytes: usize = jobs.iter().map(|job| job.data.len()).sum();
        let mut data = Vec::with_capacity(bytes + 1);
        let requests = jobs.iter().map(|job| {
            let start = data.len();
            data.extend_from_slice(job.data);
            CopiedJob {
                family: job.family,
                state: job.state.clone(),
                bytes_before: job.bytes_before,
                data: start..data.len(),
                last: job.last,
                cancellation: job.cancellation.cloned(),
            }
        });
        Self {
            requests: requests.collect(),
            data,
            progress: Mutex::new(BatchProgress {
                outcomes: vec![None; jobs.len()],
                ..BatchProgress::default()
            }),
            ended: Condvar::new(),
        }
    }

    /// Waits until the batch ends, or no job has finished for `watchdog`. Then it gives each of
    /// the `jobs` that were copied its result or a fault.
    pub fn collect(&self, jobs: &mut [&mut Job<'_>], watchdog: Duration) -> RunCost {
        let mut progress = self.progress.lock();
        let mut quiet_ticks = 0;
        while progress.end.is_none() && quiet_ticks < WATCHDOG_TICKS {
            let before = progress.finished;
            self.ended
                .wait_for(&mut progress, watchdog / WATCHDOG_TICKS);
            let quiet = progress.finished == before;
            quiet_ticks = if quiet { quiet_ticks + 1 } else { 0 };
        }
        progress.abandoned = progress.end.is_none();
        let unfinished = JobOutcome {
            state: Err(progress.end.and_then(Result::err).unwrap_or(Fault::Hung)),
            cycles: 0,
        };
        for (job, outcome) in jobs.iter_mut().zip(&progress.outcomes) {
            let outcome = outcome.as_ref().unwrap_or(&unfinished).clone();
            job.cycles = outcome.cycles;
            match outcome.state {
                Ok(state) => job.state = state,
                Err(fault) => job.fault = Some(fault),
            }
        }
        progress.usage
    }

    /// After `collect`: what keeps the device from taking another batch, if anything does.
    pub fn blocking_fault(&self) -> Option<Fault> {
        self.progress
            .lock()
            .end
            .map_or(Some(Fault::Hung), Result::err)
    }

    /// It stays in place for as long as the batch lives.
    pub fn data_of(&self, request: &CopiedJob) -> &[u8] {
        &self.data[request.data.clone()]
    }

    pub fn is_abandoned(&self) -> bool {
        self.progress.lock().abandoned
    }

    /// Records one job, and the cost of the batch so far. It wakes nobody.
    pub fn finish_job(&self, index: usize, outcome: JobOutcome, usage: RunCost) {
        let mut progress = self.progress.lock();
        progress.outcomes[index] = Some(outcome);
        progress.finished += 1;
        progress.usage = usage;
    }

    pub fn end(&self, end: Result<(), Fault>) {
        self.progress.lock().end = Some(end);
        self.ended.notify_one();
    }
}
