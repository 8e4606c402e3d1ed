//! The tasks of one request. Here they are made, moved when a backend fails, and collected.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::Poll,
    time::Instant,
};

use hashlane_hashes::{Algorithm, Cancellation, Digest, State};
use hashlane_types::{Checkpoint, Error, HashedBatch, Receipt};

use hashlane_types::is_auto;

use crate::{
    activity::Failover,
    backlog::BacklogShare,
    caller::Caller,
    piece::Piece,
    router::{BackendFailure, Router},
    scheduler::{Scheduler, TaskCount, UploadMark},
    task::{OwnedTask, Owner, Stop, TaskKind},
};

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// Dropping it cancels the work.
pub(crate) struct TaskSet {
    router: Arc<Router>,
    owner: Owner,
    pub size_bytes: u64,
    /// The backend on which new tasks start.
    first: usize,
    parts: VecDeque<Part>,
    /// The backends that its tasks were sent to, in order of first use.
    uses: Vec<BackendUse>,
    /// The cycles of the tasks collected so far.
    simulated_cycles: u64,
    /// The latest of `uses` that finished one of those tasks. The receipt names its backend.
    finisher: usize,
    /// Stands for the tasks that are still to come.
    future_tasks: UploadMark,
}

/// A task, and the backend that has it.
struct Part {
    task: OwnedTask,
    backend: usize,
    mark: UploadMark,
    /// Whether more data is to come.
    is_open: bool,
    /// The backends that failed it since it last advanced. It is not sent back to them.
    failed: Vec<BackendFailure>,
}

struct BackendUse {
    backend: usize,
    /// A task can leave a backend before its turn comes.
    worked: bool,
}

/// One of a request's tasks, until the first is collected.
#[derive(Clone, Copy)]
pub(crate) struct TaskId(usize);

impl TaskSet {
    /// Picks the backend, or refuses.
    pub fn admit(
        router: &Arc<Router>,
        caller: &Caller,
        algorithm: Algorithm,
        backend: &str,
    ) -> Result<Self, Error> {
        let first = router.admit(algorithm, backend, caller)?;
        Ok(Self {
            router: router.clone(),
            owner: Owner {
                id: NEXT_ID.fetch_add(1, Relaxed),
                caller: caller.clone(),
                algorithm,
                may_move: is_auto(backend),
                sharers: 1,
                stitch: None,
                cancellation: Cancellation::default(),
            },
            size_bytes: 0,
            first,
            parts: VecDeque::new(),
            uses: vec![BackendUse {
                backend: first,
                worked: false,
            }],
            simulated_cycles: 0,
            finisher: 0,
            future_tasks: UploadMark::for_all_lanes(),
        })
    }

    /// One request for each of the checkpoint's algorithms. If any is refused, all are.
    pub fn admit_each(
        router: &Arc<Router>,
        caller: &Caller,
        from: &Checkpoint,
        backend: &str,
    ) -> Result<Vec<Self>, Error> {
        let sharers = from.parts().count();
        let admit = |(algorithm, _, _)| {
            let mut request = Self::admit(router, caller, algorithm, backend)?;
            request.owner.sharers = sharers;
            Ok(request)
        };
        from.parts().map(admit).collect()
    }

    /// Marks those of one message's requests that their backend stitches. It comes before any task.
    pub fn stitch(requests: &mut [Self]) {
        let backend = requests[0].first;
        let number = requests[0].owner.id;
        let on_backend = || requests.iter().filter(|request| request.first == backend);
        let families: Vec<_> = on_backend().map(|of| of.algorithm().family()).collect();
        for family in requests[0].scheduler().stitched(&families) {
            let has_family =
                |of: &&mut Self| of.first == backend && of.algorithm().family() == family;
            if let Some(request) = requests.iter_mut().find(has_family) {
                request.owner.stitch = Some(number);
            }
        }
    }

    /// Whether a stream's last segment may wait whole for the next, so that it need not be cut.
    pub fn may_keep_segments(&self) -> bool {
        self.router.serves_one_command
    }

    /// The first request's digests, with those of the others in its receipt.
    pub async fn collect_each(
        requests: impl IntoIterator<Item = Self>,
    ) -> Result<HashedBatch, Error> {
        let mut requests = requests.into_iter();
        let main = requests.next().expect("a checkpoint has an algorithm");
        let mut all = main.collect().await?;
        for extra in requests {
            all.receipt.add_extra(extra.collect().await?);
        }
        Ok(all)
    }

    pub fn algorithm(&self) -> Algorithm {
        self.owner.algorithm
    }

    /// The scheduler on which new tasks start.
    pub fn scheduler(&self) -> &Scheduler {
        &self.router.schedulers[self.first]
    }

    /// The work that waits there for this request's tenant, or for everyone if it has none.
    pub fn backlog_bytes(&self) -> usize {
        self.scheduler().backlog_of(&self.owner.caller).bytes()
    }

    /// Counts data that no task has yet in that same backlog.
    pub fn backlog_share(&self) -> BacklogShare {
        self.scheduler().backlog_of(&self.owner.caller).share(1)
    }

    /// Fails if that backlog is so full that a new request would be refused.
    pub fn check_room(&self) -> Result<(), Error> {
        self.router.check_room(self.first, &self.owner.caller)
    }

    /// Adds a task that has no data yet. Digests come in the order of the tasks.
    pub fn add_task(&mut self, kind: TaskKind, state: State, bytes_before: u64) -> TaskId {
        self.parts.push_back(Part {
            task: OwnedTask::new(self.owner.clone(), kind, state, bytes_before),
            backend: self.first,
            mark: UploadMark::default(),
            is_open: true,
            failed: Vec::new(),
        });
        self.last_task()
    }

    pub fn last_task(&self) -> TaskId {
        TaskId(self.parts.len() - 1)
    }

    /// Gives a task data that more will follow.
    pub fn submit_some(&mut self, task: TaskId, pieces: impl IntoIterator<Item = Piece>) {
        let task_count = self.task_count();
        let part = &mut self.parts[task.0];
        let scheduler = &self.router.schedulers[part.backend];
        scheduler.submit(&part.task, pieces, task_count, Some(&mut part.mark));
    }

    /// Gives a task the last of its data.
    pub fn submit_rest(&mut self, task: TaskId, pieces: impl IntoIterator<Item = Piece>) {
        let task_count = self.task_count();
        let part = &mut self.parts[task.0];
        let scheduler = &self.router.schedulers[part.backend];
        part.is_open = false;
        scheduler.forget(&mut part.mark, self.owner.algorithm);
        scheduler.submit(&part.task, pieces, task_count, None);
    }

    fn task_count(&self) -> TaskCount {
        match self.parts.len() > 1 || self.future_tasks.is_counted() {
            true => TaskCount::Several,
            false => TaskCount::One,
        }
    }

    /// Whether `drain` would succeed at once.
    pub fn is_drained(&self, task: TaskId, limit: usize) -> bool {
        self.parts[task.0].task.drained(limit) == Poll::Ready(true)
    }

    /// Waits until a task has no more than `limit` bytes of work left, on whichever backend.
    pub async fn drain(&mut self, task: TaskId, limit: usize) -> Result<(), Error> {
        while !self.parts[task.0].task.drain_to(limit).await {
            // One fault tends to stop many, and they should go on side by side.
            for index in 0..self.parts.len() {
                if let Some(stop) = self.parts[index].task.stop() {
                    self.fail_over(index, stop)?;
                }
            }
        }
        Ok(())
    }

    /// Waits for a task, and gives its chaining state.
    pub async fn state_of(&mut self, task: TaskId) -> Result<State, Error> {
        self.drain(task, 0).await?;
        Ok(self.parts[task.0].task.state())
    }

    /// Waits for all tasks, and gathers their digests.
    pub async fn collect(mut self) -> Result<HashedBatch, Error> {
        // The last one tends to finish last, so that one wake-up serves them all.
        for index in (0..self.parts.len()).rev() {
            self.drain(TaskId(index), 0).await?;
        }
        let digests = self.take_finished();
        let finisher = self.finisher;
        // An empty batch has no task, and still names its backend.
        self.uses[finisher].worked = true;
        let used = self.uses.iter().filter(|used| used.worked);
        let mut receipt = Receipt::default();
        receipt.algorithm = self.owner.algorithm;
        receipt.backend = self.router.name(self.uses[finisher].backend);
        receipt.backends_used = used.map(|used| self.router.name(used.backend)).collect();
        receipt.size_bytes = self.size_bytes;
        receipt.simulated_cycles = self.simulated_cycles;
        Ok(HashedBatch { digests, receipt })
    }

    /// Waits for the first task, and gathers the digests of all that are finished in a row.
    /// Only the last task may be open.
    pub async fn collect_front(&mut self) -> Result<Vec<Digest>, Error> {
        if self.parts.front().is_some_and(|first| !first.is_open) {
            // A wake-up for each task would be costly, and one for all would let the lanes run empty.
            self.drain(TaskId((self.parts.len() - 1) / 2), 0).await?;
            self.drain(TaskId(0), 0).await?;
        }
        Ok(self.take_finished())
    }

    fn take_finished(&mut self) -> Vec<Digest> {
        let mut digests = Vec::new();
        while let Some(part) = self.parts.front()
            && !part.is_open
            && part.task.drained(0) == Poll::Ready(true)
        {
            let output = part.task.take_output();
            let meter = self.router.schedulers[part.backend].meter();
            meter.digests_finished(self.owner.algorithm, output.digests.len() as u64);
            match digests.is_empty() {
                true => digests = output.digests,
                false => digests.extend(output.digests),
            }
            self.simulated_cycles += output.cycles;
            self.finisher = self
                .finisher
                .max(note_use(&mut self.uses, part.backend, true));
            self.parts.pop_front();
        }
        digests
    }

    /// Says whether lanes are worth holding open for this request's next tasks.
    pub fn expect_more_tasks(&mut self, more: bool) {
        let scheduler = &self.router.schedulers[self.first];
        if more {
            scheduler.expect(&mut self.future_tasks, self.owner.algorithm);
        } else {
            scheduler.forget(&mut self.future_tasks, self.owner.algorithm);
        }
    }

    /// Sends a stopped task on. After an error it stays stopped, with all its data.
    fn fail_over(&mut self, index: usize, stop: Stop) -> Result<(), Error> {
        let algorithm = self.owner.algorithm;
        let task_count = self.task_count();
        let fault = stop.fault();
        let router = &*self.router;
        let part = &mut self.parts[index];
        let was_tried = !matches!(stop, Stop::Refused(_));
        if !self.owner.may_move {
            let name = router.name(part.backend);
            return Err(match was_tried {
                true => Error::BackendFailed { name, fault },
                false => Error::Quarantined { name, fault },
            });
        }
        let has_advanced = part.task.has_advanced();
        note_use(&mut self.uses, part.backend, has_advanced || was_tried);
        if has_advanced {
            part.failed.clear();
        }
        part.failed.push((part.backend, fault));
        let corrector = router.checker.filter(|_| matches!(stop, Stop::Corrected));
        if let Some(checker) = corrector {
            note_use(&mut self.uses, checker, true);
        }
        let next = match corrector {
            Some(checker) if part.task.is_finished() => checker,
            _ => router
                .fall_back(algorithm, &part.failed, &self.owner.caller)
                .or_else(|error| corrector.ok_or(error))?,
        };
        note_use(&mut self.uses, next, false);

        let left = &router.schedulers[part.backend];
        left.forget(&mut part.mark, algorithm);
        left.meter().failed_over();
        let failover = Failover {
            time: Instant::now(),
            from: part.backend,
            to: next,
            fault,
        };
        self.owner
            .caller
            .note(|activity| activity.failed_over(failover));
        if self.first == part.backend {
            left.forget(&mut self.future_tasks, algorithm);
            self.first = next;
        }
        part.backend = next;
        part.task.resume();
        router.schedulers[next].submit(&part.task, [], task_count, None);
        Ok(())
    }
}

/// Notes a backend, and returns its place in the order of first use.
fn note_use(uses: &mut Vec<BackendUse>, backend: usize, worked: bool) -> usize {
    let known = uses.iter().position(|used| used.backend == backend);
    let place = known.unwrap_or_else(|| {
        uses.push(BackendUse { backend, worked });
        uses.len() - 1
    });
    uses[place].worked |= worked;
    place
}

impl Drop for TaskSet {
    fn drop(&mut self) {
        self.owner.cancellation.cancel();
        self.expect_more_tasks(false);
        for part in &mut self.parts {
            self.router.schedulers[part.backend].forget(&mut part.mark, self.owner.algorithm);
        }
    }
}
