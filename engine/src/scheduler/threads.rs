//! A scheduler's threads: its workers, and the one that retests the backend in quarantine.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use antidote::Mutex;

use super::{shared::Shared, worker};
use crate::{Observer, config::Config};

/// Starting a worker and measuring the lanes costs about as much as hashing this.
const START_BYTES: usize = 256 * 1024;

pub(super) struct Threads {
    workers: Mutex<Vec<JoinHandle<()>>>,
    /// The length of `workers`, for the hashing path.
    worker_count: AtomicUsize,
    supervisor: Mutex<Option<JoinHandle<()>>>,
    /// What callers have hashed themselves, to spare the first worker's start.
    spared_bytes: AtomicUsize,
    retest_interval: Duration,
    observer: Arc<Observer>,
}

impl Threads {
    /// None runs yet.
    pub fn new(config: &Config) -> Self {
        Self {
            workers: Mutex::default(),
            worker_count: AtomicUsize::new(0),
            supervisor: Mutex::default(),
            spared_bytes: AtomicUsize::new(0),
            retest_interval: config.retest_interval,
            observer: config.observer.clone(),
        }
    }

    /// Whether there is a worker, or one has been started because this much more work is worth it.
    pub fn has_worker_for(shared: &Arc<Shared>, bytes: usize) -> bool {
        let threads = &shared.threads;
        let has_worker = || threads.worker_count.load(Relaxed) > 0;
        if !has_worker() && threads.spared_bytes.fetch_add(bytes, Relaxed) + bytes > START_BYTES {
            Self::add_worker_if_allowed(shared);
        }
        has_worker()
    }

    /// Without one more, the others or the callers do the work.
    pub fn add_worker_if_allowed(shared: &Arc<Shared>) {
        if shared.threads.worker_count.load(Relaxed) < shared.planner.workers {
            let _ = Self::add_worker(shared);
        }
    }

    pub fn add_worker(shared: &Arc<Shared>) -> io::Result<()> {
        let mut workers = shared.threads.workers.lock();
        let index = workers.len();
        if index < shared.planner.workers {
            let name = format!("{}-{index}", shared.backend.info().name);
            let own = shared.clone();
            workers.push(spawn(name, move || worker::work(&own, index))?);
            shared.threads.worker_count.store(index + 1, Relaxed);
        }
        Ok(())
    }

    pub fn start_supervisor(shared: &Arc<Shared>) -> io::Result<()> {
        let name = format!("{}-retest", shared.backend.info().name);
        let own = shared.clone();
        *shared.threads.supervisor.lock() = Some(spawn(name, move || {
            let Self {
                retest_interval,
                observer,
                ..
            } = &own.threads;
            own.quarantine
                .supervise(&*own.backend, *retest_interval, &**observer);
        })?);
        Ok(())
    }

    /// Waits for the others, once they have been told to end.
    pub fn join(&self) {
        let mut all = std::mem::take(&mut *self.workers.lock());
        all.extend(self.supervisor.lock().take());
        for other in all {
            if other.thread().id() != thread::current().id() {
                let _ = other.join();
            }
        }
    }
}

/// A panic aborts. Without the thread, requests or the backend would wait for ever, which is worse.
fn spawn(name: String, body: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name(name).spawn(|| {
        if catch_unwind(AssertUnwindSafe(body)).is_err() {
            process::abort();
        }
    })
}
