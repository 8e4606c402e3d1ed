//! One scheduler for each backend: queues of tasks with data, and the workers that drain them.
//!
//! A worker takes tasks from a `queue`, advances them together by at most one slice, and puts back
//! those with more to do. The `planner` makes every decision, and `step` runs the jobs.
//! A step may be cross-checked, and its faults may put the backend in `quarantine`.

mod check;
mod fair_queue;
mod planner;
mod quarantine;
mod queue;
mod shared;
mod small_calls;
mod step;
mod threads;
mod uploads;
mod worker;

use std::{io, sync::Arc, time::Instant};

use antidote::{Condvar, Mutex};
use hashlane_hashes::{Algorithm, Backend, BackendInfo, Cancellation, Family, Fault};

pub(crate) use self::{check::Checker, planner::TaskCount, uploads::UploadMark};
use self::{
    planner::Planner,
    quarantine::Quarantine,
    queue::{Queue, QueuedTask},
    shared::Shared,
    small_calls::SmallCalls,
    threads::Threads,
};
use crate::{
    backlog::Backlog, caller::Caller, config::Config, meter::Meter, piece::Piece, task::Task,
};

pub(crate) struct Scheduler {
    /// Its index among the router's schedulers.
    index: usize,
    shared: Arc<Shared>,
}

impl Scheduler {
    pub fn start(
        index: usize,
        backend: Arc<dyn Backend>,
        meter: Arc<dyn Meter>,
        checker: Option<Checker>,
        config: &Config,
    ) -> io::Result<Self> {
        let planner = Planner::new(backend.info(), config.workers.get(), config.on_callers);
        let now = Instant::now();
        let shared = Arc::new(Shared {
            running: (!backend.info().runs_on_caller).then(Mutex::default),
            backend,
            meter,
            checker,
            backlog: Backlog::default(),
            quarantine: Quarantine::new(),
            small_calls: config.favours_small_calls.then(|| SmallCalls::new(now)),
            queue: Mutex::new(Queue::new(&planner, now)),
            planner,
            work_arrived: Condvar::new(),
            threads: Threads::new(config),
        });
        let scheduler = Self { index, shared };
        let shared = &scheduler.shared;
        // A cross-check's faults must be reported at once, and a device has no caller to run on.
        if !config.serves_one_command
            || !scheduler.info().runs_on_caller
            || shared.checker.is_some()
        {
            for _ in 0..shared.planner.workers {
                Threads::add_worker(shared)?;
            }
            Threads::start_supervisor(shared)?;
        }
        Ok(scheduler)
    }

    /// The largest set among these families that the backend stitches.
    pub fn stitched(&self, among: &[Family]) -> Vec<Family> {
        let sets = self.shared.backend.stitches(among);
        sets.into_iter().next().unwrap_or_default()
    }

    pub fn info(&self) -> &BackendInfo {
        self.shared.backend.info()
    }

    pub fn planner(&self) -> &Planner {
        &self.shared.planner
    }

    /// The group of lanes that runs the algorithm.
    pub fn group_of(&self, algorithm: Algorithm) -> usize {
        let support = self.info().support(algorithm.family());
        support.expect("the router checked").group
    }

    pub fn meter(&self) -> &dyn Meter {
        &*self.shared.meter
    }

    pub fn backlog(&self) -> &Backlog {
        &self.shared.backlog
    }

    /// The part of the backlog that belongs to the caller's tenant, or all of it if there is none.
    pub fn backlog_of<'a>(&'a self, caller: &'a Caller) -> &'a Backlog {
        caller
            .tenant
            .as_ref()
            .map_or(self.backlog(), |tenant| &tenant.0.backlogs[self.index])
    }

    pub fn quarantined_for(&self) -> Option<Fault> {
        self.shared.quarantine.cause()
    }

    /// A device cannot give back the jobs that it holds, however slow it is.
    pub fn runs_only_cancelled_work(&self) -> bool {
        self.shared
            .running
            .as_ref()
            .map(Mutex::lock)
            .is_some_and(|running| {
                !running.is_empty() && running.iter().all(Cancellation::is_cancelled)
            })
    }

    /// Appends to a task and sees that it runs. A `mark` means that more is to come.
    pub fn submit(
        &self,
        task: &Arc<Task>,
        pieces: impl IntoIterator<Item = Piece>,
        task_count: TaskCount,
        mark: Option<&mut UploadMark>,
    ) {
        let shared = &self.shared;
        let planner = self.planner();
        let group = self.group_of(task.owner.algorithm);
        let shares_data = task.owner.sharers > 1;
        let demand = task.append(pieces);
        if let Some(demand) = demand {
            if let Some(small_calls) = &shared.small_calls
                && planner.is_small_call(demand, task_count)
            {
                small_calls.saw_one(Instant::now());
            }
            if planner.runs_inline(group, demand, shares_data)
                || !Threads::has_worker_for(shared, demand.pending)
            {
                return step::run_to_end(shared, task);
            }
            planner.learn(group, || {
                let support = shared
                    .backend
                    .measured_support(task.owner.algorithm.family());
                support.expect("the router checked").into()
            });
            task.count_in(self.backlog_of(&task.owner.caller));
        }
        let now = Instant::now();
        let mut queue = shared.queue.lock();
        if let Some(mark) = mark {
            queue.uploads(group).saw(mark, now);
        }
        if let Some(demand) = demand {
            let entry = QueuedTask {
                task: task.clone(),
                group,
                demand,
                ready_since: now,
                queued_at: now,
                had_turn: false,
                shares_data,
            };
            queue.push(planner, planner.class(demand, task_count), entry);
            shared.wake_worker_if_needed(&mut queue, now);
        }
    }

    /// Hashes whole messages on this thread. If it returns false, only tasks will do: the backend
    /// is a device, its results must be checked, or it has a fault for them to report.
    pub fn run_rows(&self, algorithm: Algorithm, rows: &[&[u8]], digests: &mut [u8]) -> bool {
        let Shared {
            backend,
            checker,
            meter,
            ..
        } = &*self.shared;
        let is_done = backend.info().runs_on_caller
            && checker.is_none()
            && backend.run_rows(algorithm, rows, digests).is_ok();
        if is_done {
            meter.bytes_hashed(algorithm, rows.iter().map(|row| row.len() as u64).sum());
            meter.digests_finished(algorithm, rows.len() as u64);
        }
        is_done
    }

    /// Holds lanes open for work that is about to come.
    pub fn expect(&self, mark: &mut UploadMark, algorithm: Algorithm) {
        let group = self.group_of(algorithm);
        self.shared
            .queue
            .lock()
            .uploads(group)
            .saw(mark, Instant::now());
    }

    /// Stops holding lanes open for a stream.
    pub fn forget(&self, mark: &mut UploadMark, algorithm: Algorithm) {
        if mark.is_counted() {
            self.shared
                .queue
                .lock()
                .uploads(self.group_of(algorithm))
                .forget(mark);
        }
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.shared.queue.lock().is_closed = true;
        self.shared.work_arrived.notify_all();
        self.shared.quarantine.close();
        // A device must close before the process exits, not on its worker while it does.
        if !self.info().runs_on_caller {
            self.shared.threads.join();
        }
    }
}
