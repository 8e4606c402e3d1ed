//! The work that a request and a scheduler share: one appends data, the other hashes it.

use std::{
    collections::VecDeque,
    future::poll_fn,
    mem,
    ops::Deref,
    sync::Arc,
    task::{Poll, Waker},
};

use antidote::{Mutex, MutexGuard};
use hashlane_hashes::{Algorithm, Cancellation, Digest, Fault, Job, State};

use crate::{
    backlog::{Backlog, BacklogShare},
    caller::Caller,
    piece::Piece,
};

/// What a task knows of its request.
#[derive(Clone)]
pub(crate) struct Owner {
    /// Tasks with the same number share their turns.
    pub id: u64,
    pub caller: Caller,
    pub algorithm: Algorithm,
    /// Whether a result from another backend than the first will do.
    pub may_move: bool,
    /// How many algorithms hash the same data.
    pub sharers: usize,
    /// Tasks with the same number are of one message, and run faster together than one by one.
    pub stitch: Option<u64>,
    pub cancellation: Cancellation,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TaskKind {
    /// One message in many pieces, which run in order in one lane.
    Message,
    /// Whole messages, which run side by side in one step.
    Bundle,
}

pub(crate) struct Task {
    pub owner: Owner,
    progress: Mutex<TaskProgress>,
}

struct TaskProgress {
    kind: TaskKind,
    phase: Phase,
    /// With `bytes_before`, where the front piece starts. A fault leaves both untouched, and a
    /// bundle never moves them.
    state: State,
    bytes_before: u64,
    pieces: VecDeque<Piece>,
    /// The cost of the pieces here and of those being hashed.
    pending: usize,
    /// `pending`, as its backend counts it. Work that never queues has none.
    share: Option<BacklogShare>,
    /// Whether its present backend has advanced it.
    has_advanced: bool,
    output: TaskOutput,
    /// Who waits for `pending` to fall, and to what.
    waiter: Option<(Waker, usize)>,
}

#[derive(Clone, Copy)]
enum Phase {
    /// It has no data, and no scheduler has it.
    Idle,
    /// A scheduler has it, in its queue or in a lane.
    Scheduled,
    /// The request learns of a stop only once the scheduler has let go, so two never run one task.
    Stopping(Stop),
    Stopped(Stop),
}

/// Why a task cannot go on with its backend. It still has all the data that is not in its state.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    /// The backend was in quarantine for this fault, and did not try.
    Refused(Fault),
    Failed(Fault),
    /// The result was wrong, and the step counted with the checker's.
    Corrected,
}

impl Stop {
    pub fn fault(self) -> Fault {
        match self {
            Self::Refused(fault) | Self::Failed(fault) => fault,
            Self::Corrected => Fault::Mismatch,
        }
    }
}

#[derive(Default)]
pub(crate) struct TaskOutput {
    pub digests: Vec<Digest>,
    pub cycles: u64,
}

/// What a scheduler needs to know to queue a task.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    /// How many lanes it can fill.
    pub width: usize,
    /// The work waiting, in bytes.
    pub pending: usize,
    pub span: Span,
    /// The length of the next piece, unless this is a bundle.
    pub next_piece: Option<usize>,
}

/// Which part of its message, or messages, a task's waiting data is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Span {
    Whole,
    Start,
    Middle,
    End,
}

/// Pieces taken from a task for one step, and where they start.
pub(crate) struct ClaimedPieces {
    state: State,
    bytes_before: u64,
    pieces: VecDeque<Piece>,
}

impl Task {
    /// Adds pieces. If the task was idle, the caller must now have it run.
    pub fn append(&self, pieces: impl IntoIterator<Item = Piece>) -> Option<Demand> {
        let progress = &mut *self.progress.lock();
        let count = |piece: &Piece| progress.pending += piece.cost();
        progress.pieces.extend(pieces.into_iter().inspect(count));
        progress.update_share();
        let demand = progress
            .demand()
            .filter(|_| matches!(progress.phase, Phase::Idle))?;
        progress.phase = Phase::Scheduled;
        Some(demand)
    }

    /// Counts the task's work in `backlog`, from now until it stops or is dropped.
    pub fn count_in(&self, backlog: &Backlog) {
        let progress = &mut *self.progress.lock();
        progress
            .share
            .get_or_insert_with(|| backlog.share(self.owner.sharers));
        progress.update_share();
    }

    /// What is left to do. With `None` the scheduler gives the task up.
    pub fn keep_or_release(&self) -> Option<Demand> {
        let mut progress = self.progress.lock();
        if let Phase::Stopping(stop) = progress.phase {
            progress.phase = Phase::Stopped(stop);
            wake_if_due(progress);
            return None;
        }
        let demand = progress.demand();
        if demand.is_none() {
            progress.phase = Phase::Idle;
        }
        demand
    }

    /// Takes a whole bundle, or at most `stride` bytes of a message's next piece, or one block.
    pub fn claim(&self, stride: usize) -> ClaimedPieces {
        let progress = &mut *self.progress.lock();
        let block_bytes = self.owner.algorithm.family().block_bytes();
        let pieces = match (progress.kind, progress.pieces.front_mut()) {
            (TaskKind::Bundle, _) => mem::take(&mut progress.pieces),
            (_, Some(front)) if front.data.len() > stride.max(block_bytes) => {
                let data = front
                    .data
                    .split_to((stride / block_bytes).max(1) * block_bytes);
                [Piece { data, last: false }].into()
            }
            _ => progress.pieces.pop_front().into_iter().collect(),
        };
        ClaimedPieces {
            state: progress.state.clone(),
            bytes_before: progress.bytes_before,
            pieces,
        }
    }

    /// Records the results of a claim's jobs, and then perhaps stops the task.
    pub fn commit(&self, claim: &ClaimedPieces, jobs: &[Job<'_>], then: Option<Stop>) {
        let mut guard = self.progress.lock();
        let progress = &mut *guard;
        if jobs.len() > 1 {
            progress.output.digests.reserve(jobs.len());
        }
        for (piece, job) in claim.pieces.iter().zip(jobs) {
            progress.pending -= piece.cost();
            progress.output.cycles += job.cycles;
            if job.last {
                self.owner
                    .algorithm
                    .push_digest_of(&job.state, &mut progress.output.digests);
            } else {
                progress.state.copy_from_slice(&job.state);
                progress.bytes_before += job.data.len() as u64;
            }
        }
        progress.has_advanced = true;
        progress.update_share();
        if let Some(stop) = then {
            progress.halt(stop);
        }
        wake_if_due(guard);
    }

    /// Undoes a claim whose jobs did not all succeed, and stops the task.
    pub fn give_back(&self, claim: &ClaimedPieces, fault: Fault) {
        let progress = &mut *self.progress.lock();
        for piece in claim.pieces.iter().rev() {
            progress.pieces.push_front(piece.clone());
        }
        progress.halt(Stop::Failed(fault));
    }

    /// Stops the task untried, because its backend is in quarantine for `cause`.
    pub fn refuse(&self, cause: Fault) {
        self.progress.lock().halt(Stop::Refused(cause));
    }
}

fn wake_if_due(mut guard: MutexGuard<'_, TaskProgress>) {
    let progress = &mut *guard;
    let is_due = |&(_, limit): &(Waker, usize)| progress.drained(limit).is_ready();
    if progress.waiter.as_ref().is_some_and(is_due)
        && let Some((waker, _)) = progress.waiter.take()
    {
        drop(guard);
        waker.wake();
    }
}

impl TaskProgress {
    fn halt(&mut self, stop: Stop) {
        self.share = None;
        self.phase = Phase::Stopping(stop);
    }

    fn drained(&self, limit: usize) -> Poll<bool> {
        match self.phase {
            Phase::Stopped(_) => Poll::Ready(false),
            Phase::Idle | Phase::Scheduled if self.pending <= limit => Poll::Ready(true),
            _ => Poll::Pending,
        }
    }

    fn update_share(&mut self) {
        if let Some(share) = &mut self.share {
            share.set(self.pending);
        }
    }

    fn demand(&self) -> Option<Demand> {
        let front = self.pieces.front()?;
        let back = self.pieces.back()?;
        let (width, next_piece) = match self.kind {
            TaskKind::Message => (1, Some(front.data.len())),
            TaskKind::Bundle => (self.pieces.len(), None),
        };
        let span = match (self.bytes_before, back.last) {
            (0, true) => Span::Whole,
            (0, false) => Span::Start,
            (_, false) => Span::Middle,
            (_, true) => Span::End,
        };
        Some(Demand {
            width,
            pending: self.pending,
            span,
            next_piece,
        })
    }
}

impl ClaimedPieces {
    pub fn jobs<'a>(&'a self, owner: &'a Owner) -> impl ExactSizeIterator<Item = Job<'a>> {
        let family = owner.algorithm.family();
        let before = self.bytes_before;
        self.pieces.iter().map(move |piece| {
            let mut job = Job::new(family, self.state.clone(), before, &piece.data, piece.last);
            job.cancellation = Some(&owner.cancellation);
            job
        })
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }
}

/// The request's end of a task. Dropping it frees the data and, after the step in hand, the lane.
pub(crate) struct OwnedTask(Arc<Task>);

impl OwnedTask {
    pub fn new(owner: Owner, kind: TaskKind, state: State, bytes_before: u64) -> Self {
        let progress = Mutex::new(TaskProgress {
            kind,
            phase: Phase::Idle,
            state,
            bytes_before,
            pieces: VecDeque::new(),
            pending: 0,
            share: None,
            has_advanced: false,
            output: TaskOutput::default(),
            waiter: None,
        });
        Self(Arc::new(Task { owner, progress }))
    }

    /// Waits until no more than `limit` bytes of work are left. Returns false if the task stops.
    pub async fn drain_to(&self, limit: usize) -> bool {
        poll_fn(|context| {
            let progress = &mut *self.progress.lock();
            let drained = progress.drained(limit);
            if drained.is_pending() {
                progress.waiter = Some((context.waker().clone(), limit));
            }
            drained
        })
        .await
    }

    pub fn stop(&self) -> Option<Stop> {
        match self.progress.lock().phase {
            Phase::Stopped(stop) => Some(stop),
            _ => None,
        }
    }

    /// Whether its present backend has advanced it.
    pub fn has_advanced(&self) -> bool {
        self.progress.lock().has_advanced
    }

    /// Lets a stopped task be submitted again, to any backend.
    pub fn resume(&self) {
        let progress = &mut *self.progress.lock();
        progress.phase = Phase::Idle;
        progress.has_advanced = false;
    }

    /// Whether it has all its digests.
    pub fn is_finished(&self) -> bool {
        let progress = self.progress.lock();
        progress.pending == 0 && !progress.output.digests.is_empty()
    }

    /// What `drain_to` would give now.
    pub fn drained(&self, limit: usize) -> Poll<bool> {
        self.progress.lock().drained(limit)
    }

    /// The chaining state after all that has been hashed.
    pub fn state(&self) -> State {
        self.progress.lock().state.clone()
    }

    pub fn take_output(&self) -> TaskOutput {
        mem::take(&mut self.progress.lock().output)
    }
}

impl Deref for OwnedTask {
    type Target = Arc<Task>;

    fn deref(&self) -> &Arc<Task> {
        &self.0
    }
}

impl Drop for OwnedTask {
    fn drop(&mut self) {
        let progress = &mut *self.progress.lock();
        progress.pieces.clear();
        progress.share = None;
        progress.waiter = None;
    }
}
