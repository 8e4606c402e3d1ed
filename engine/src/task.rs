//! The work that a request and a scheduler share: one appends data, the other hashes it.

use std::{
    collections::VecDeque,
    future::poll_fn,
    mem,
    ops::Deref,
    sync::Arc,
    task::{Poll, Waker},
};

use bytes::Bytes;
use hashlane_core::{Algorithm, Digest, Family, Fault, Job, State};
use parking_lot::Mutex;

/// Data for one job: whole blocks, unless it ends its message.
pub(crate) struct Piece {
    pub data: Bytes,
    pub last: bool,
}

impl Piece {
    /// The work in bytes, padding included, so that empty messages count too.
    pub fn cost(&self) -> usize {
        self.data.len() + usize::from(self.last) * Family::MAX_BLOCK_BYTES
    }
}

/// Either one message in many pieces, which run in order in one lane, or a bundle of whole
/// messages, which run side by side.
pub(crate) struct Task {
    pub algorithm: Algorithm,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// Where the front piece starts. A fault leaves both untouched, and a bundle never moves them.
    state: State,
    bytes_before: u64,
    pieces: VecDeque<Piece>,
    /// The cost of the pieces here and of those being hashed.
    pending: usize,
    /// Whether a scheduler has the task, in its queue or in a lane.
    scheduled: bool,
    fault: Option<Fault>,
    output: Output,
    /// Who waits for `pending` to fall, and to what.
    waiter: Option<(Waker, usize)>,
}

#[derive(Default)]
pub(crate) struct Output {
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
    /// Whether this is in the middle of a message: past its start, and not yet at its end.
    pub midway: bool,
    /// The length of the next piece, unless this is a bundle.
    pub next_piece: Option<usize>,
}

/// Pieces taken from a task for one step, and where they start.
pub(crate) struct Claim {
    state: State,
    bytes_before: u64,
    pieces: VecDeque<Piece>,
}

impl Task {
    /// Adds pieces. If the task was idle, the caller must now have it run.
    pub fn append(&self, pieces: impl IntoIterator<Item = Piece>) -> Option<Demand> {
        let progress = &mut *self.progress.lock();
        for piece in pieces {
            progress.pending += piece.cost();
            progress.pieces.push_back(piece);
        }
        let demand = progress.demand()?;
        (!mem::replace(&mut progress.scheduled, true)).then_some(demand)
    }

    /// What is left to do. With `None` the scheduler gives the task up.
    pub fn keep_or_release(&self) -> Option<Demand> {
        let progress = &mut *self.progress.lock();
        let demand = progress.demand();
        progress.scheduled = demand.is_some();
        demand
    }

    /// Takes a whole bundle, or at most `stride` bytes of a message's next piece.
    pub fn claim(&self, stride: usize) -> Claim {
        let progress = &mut *self.progress.lock();
        let pieces = if progress.is_bundle() {
            mem::take(&mut progress.pieces)
        } else if let Some(front) = progress.pieces.front_mut()
            && front.data.len() > stride
        {
            let data = front.data.split_to(stride);
            [Piece { data, last: false }].into()
        } else {
            progress.pieces.pop_front().into_iter().collect()
        };
        Claim {
            state: progress.state,
            bytes_before: progress.bytes_before,
            pieces,
        }
    }

    /// Records the results of a claim's jobs, all or none.
    pub fn commit(&self, claim: &Claim, jobs: &[Job<'_>]) {
        let mut guard = self.progress.lock();
        let progress = &mut *guard;
        progress.fault = jobs.iter().find_map(|job| job.fault);
        if progress.fault.is_none() {
            for (piece, job) in claim.pieces.iter().zip(jobs) {
                progress.pending -= piece.cost();
                progress.output.cycles += job.cycles;
                if job.last {
                    (progress.output.digests).push(self.algorithm.digest(&job.state));
                } else {
                    progress.state = job.state;
                    progress.bytes_before += job.data.len() as u64;
                }
            }
        }
        let waiter = (progress.waiter)
            .take_if(|(_, limit)| progress.pending <= *limit || progress.fault.is_some());
        drop(guard);
        if let Some((waker, _)) = waiter {
            waker.wake();
        }
    }
}

impl Progress {
    fn is_bundle(&self) -> bool {
        self.pieces.len() > 1 && self.pieces[0].last
    }

    fn demand(&self) -> Option<Demand> {
        let (front, back) = (self.pieces.front()?, self.pieces.back()?);
        self.fault.is_none().then(|| Demand {
            width: if self.is_bundle() {
                self.pieces.len()
            } else {
                1
            },
            pending: self.pending,
            midway: self.bytes_before > 0 && !back.last,
            next_piece: (!self.is_bundle()).then_some(front.data.len()),
        })
    }
}

impl Claim {
    pub fn jobs(&self, family: Family) -> impl ExactSizeIterator<Item = Job<'_>> {
        (self.pieces.iter()).map(move |piece| {
            Job::new(
                family,
                self.state,
                self.bytes_before,
                &piece.data,
                piece.last,
            )
        })
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }
}

/// The request's end of a task. Dropping it frees the data and, after the step in hand, the lane.
pub(crate) struct OwnedTask(Arc<Task>);

impl OwnedTask {
    pub fn new(algorithm: Algorithm, state: State) -> Self {
        let progress = Mutex::new(Progress {
            state,
            ..Progress::default()
        });
        Self(Arc::new(Task {
            algorithm,
            progress,
        }))
    }

    /// Waits until no more than `limit` bytes of work are left.
    pub async fn drain_to(&self, limit: usize) -> Result<(), Fault> {
        poll_fn(|context| {
            let progress = &mut *self.progress.lock();
            match progress.fault {
                Some(fault) => Poll::Ready(Err(fault)),
                None if progress.pending <= limit => Poll::Ready(Ok(())),
                None => {
                    progress.waiter = Some((context.waker().clone(), limit));
                    Poll::Pending
                }
            }
        })
        .await
    }

    pub fn take_output(&self) -> Output {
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
        progress.waiter = None;
    }
}
