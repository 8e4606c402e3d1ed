//! One scheduler for each backend: a queue of tasks with data, and the workers that drain it.
//!
//! A worker takes tasks from the queue, advances them together by at most one slice, and puts
//! back those with more to do. `plan` decides how many it takes, and `step` runs them.

mod plan;
mod queue;
mod step;
mod uploaders;
mod worker;

use std::{
    io,
    num::NonZeroUsize,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Instant,
};

use hashlane_core::{Algorithm, Backend, BackendInfo, Fault};
use parking_lot::{Condvar, Mutex};

pub(crate) use self::uploaders::Uploader;
use self::{plan::Shape, queue::Queue};
use crate::{
    Error, HashedBatch, Meter, Receipt,
    task::{OwnedTask, Piece, Task},
};

/// The most that one lane advances in a turn. It bounds how long a small request or a
/// cancellation waits: a fraction of a millisecond on a CPU, about one in a simulator.
const SLICE_BYTES: usize = 32 * 1024;
const SIMULATED_SLICE_BYTES: usize = 4 * 1024;

/// Hashing this much on the spot costs less than waking a worker and being woken by it.
const INLINE_BYTES: usize = 8 * 1024;

pub(crate) struct Scheduler {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    backend: Arc<dyn Backend>,
    meter: Box<dyn Meter>,
    shape: Shape,
    queue: Mutex<Queue>,
    work_arrived: Condvar,
}

impl Scheduler {
    pub fn start(
        backend: Arc<dyn Backend>,
        workers: NonZeroUsize,
        meter: Box<dyn Meter>,
    ) -> io::Result<Self> {
        let info = backend.info();
        let shape = Shape {
            workers: if info.runs_on_caller {
                workers.get()
            } else {
                1
            },
            lanes: info.lanes,
            break_even: info.break_even_lanes,
            slice_bytes: if info.simulated {
                SIMULATED_SLICE_BYTES
            } else {
                SLICE_BYTES
            },
        };
        let shared = Arc::new(Shared {
            backend,
            meter,
            shape,
            queue: Mutex::new(Queue::new(shape)),
            work_arrived: Condvar::new(),
        });
        let mut scheduler = Self {
            shared,
            threads: Vec::new(),
        };
        for index in 0..shape.workers {
            let thread = worker::spawn(scheduler.shared.clone(), index)?;
            scheduler.threads.push(thread);
        }
        Ok(scheduler)
    }

    pub fn info(&self) -> &BackendInfo {
        self.shared.backend.info()
    }

    pub fn workers(&self) -> usize {
        self.shared.shape.workers
    }

    pub fn slice_bytes(&self) -> usize {
        self.shared.shape.slice_bytes
    }

    /// Appends to a task and sees that it runs. An `uploader` means that more is to come.
    pub fn submit(
        &self,
        task: &Arc<Task>,
        pieces: impl IntoIterator<Item = Piece>,
        uploader: Option<&mut Uploader>,
    ) {
        let demand = task.append(pieces);
        if self.info().runs_on_caller && demand.is_some_and(|work| work.pending <= INLINE_BYTES) {
            return step::run_to_end(&self.shared, task);
        }
        let now = Instant::now();
        let serial = !self.info().has_lanes_for(task.algorithm.family());
        let mut queue = self.shared.queue.lock();
        if let Some(uploader) = uploader.filter(|_| !serial) {
            queue.uploaders.saw(uploader, now);
        }
        if let Some(demand) = demand {
            queue.push_new(task.clone(), demand, serial, now);
            self.shared.wake_worker_if_needed(&queue);
        }
    }

    /// Stops holding lanes open for a stream.
    pub fn forget(&self, uploader: &mut Uploader) {
        if uploader.is_counted() {
            self.shared.queue.lock().uploaders.forget(uploader);
        }
    }

    /// Waits for the tasks of one request, and gathers their digests in order.
    pub async fn collect(
        &self,
        tasks: &[OwnedTask],
        algorithm: Algorithm,
        size_bytes: u64,
    ) -> Result<HashedBatch, Error> {
        let (mut digests, mut simulated_cycles) = (Vec::new(), 0);
        // The last one tends to finish last, so that one wake-up serves them all.
        for task in tasks.iter().rev() {
            (task.drain_to(0).await).map_err(|fault| self.failure(fault))?;
        }
        for output in tasks.iter().map(OwnedTask::take_output) {
            digests.extend(output.digests);
            simulated_cycles += output.cycles;
        }
        (self.shared.meter).digests_finished(algorithm, digests.len() as u64);
        let receipt = Receipt {
            algorithm,
            backend: self.info().name.clone(),
            backends_used: vec![self.info().name.clone()],
            size_bytes,
            simulated_cycles,
        };
        Ok(HashedBatch { digests, receipt })
    }

    pub fn failure(&self, fault: Fault) -> Error {
        let name = self.info().name.clone();
        Error::BackendFailed { name, fault }
    }
}

impl Shared {
    fn wake_worker_if_needed(&self, queue: &Queue) {
        if queue.needs_worker() {
            self.work_arrived.notify_one();
        }
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.shared.queue.lock().closed = true;
        self.shared.work_arrived.notify_all();
        // A device must close before the process exits, not on its worker while it does.
        if !self.info().runs_on_caller {
            for worker in self.threads.drain(..) {
                if worker.thread().id() != thread::current().id() {
                    let _ = worker.join();
                }
            }
        }
    }
}
