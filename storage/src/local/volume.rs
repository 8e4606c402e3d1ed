//! The threads that wait for one folder's volume. They are few, so a volume that hangs harms no
//! other work, and it shows in them.

use std::{
    cell::Cell,
    ops::Deref,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use antidote::Mutex;
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore},
    task::spawn_blocking,
};

/// Enough to hide the round trips of a network volume.
const MAX_THREADS: usize = 64;
/// Work that has been silent for this long may only be slow, as when a file comes from tape.
const PROBE_AFTER: Duration = Duration::from_secs(2);
/// A volume that takes this long to say how full it is counts as stuck.
const PROBE_TIME: Duration = Duration::from_secs(5);

thread_local! {
    static WORKS_FOR_VOLUME: Cell<bool> = const { Cell::new(false) };
    static HAS_THREAD_TO_ITSELF: Cell<bool> = const { Cell::new(false) };
}

/// From now on, this thread reads this machine's files itself, and blocks while it does.
#[doc(hidden)]
pub fn block_this_thread() {
    HAS_THREAD_TO_ITSELF.set(true);
}

pub struct Volume {
    path: PathBuf,
    threads: Arc<Semaphore>,
    activity: Mutex<Activity>,
}

struct Activity {
    running_count: usize,
    /// When work last ended, or began on an idle volume.
    last_progress: Instant,
    probe_start: Option<Instant>,
}

impl Volume {
    pub fn new(path: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            path,
            threads: Arc::new(Semaphore::new(MAX_THREADS)),
            activity: Mutex::new(Activity {
                running_count: 0,
                last_progress: Instant::now(),
                probe_start: None,
            }),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Asking starts a probe if one is due, so ask regularly. An idle volume is never touched.
    pub fn is_stuck(self: &Arc<Self>) -> bool {
        let mut activity = self.activity.lock();
        let silence = activity.last_progress.elapsed();
        if activity.running_count == 0 || silence < PROBE_AFTER {
            return false;
        }
        let probe_start = *activity.probe_start.get_or_insert_with(|| {
            let volume = self.clone();
            spawn_blocking(move || {
                // No cache answers this, and an error is an answer too.
                let _ = rustix::fs::statfs(&volume.path);
                volume.activity.lock().probe_start = None;
            });
            Instant::now()
        });
        let is_full = activity.running_count == MAX_THREADS;
        probe_start.elapsed() >= PROBE_TIME || is_full && silence >= PROBE_AFTER + PROBE_TIME
    }
}

/// Work that has a thread. It counts until it ends, even if its caller has gone.
struct Running {
    volume: Arc<Volume>,
    _thread: OwnedSemaphorePermit,
}

impl Running {
    async fn begin(volume: &Arc<Volume>) -> Self {
        let thread = volume.threads.clone().acquire_owned().await;
        let mut activity = volume.activity.lock();
        if activity.running_count == 0 {
            activity.last_progress = Instant::now();
        }
        activity.running_count += 1;
        Self {
            volume: volume.clone(),
            _thread: thread.expect("nothing closes it"),
        }
    }

    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        WORKS_FOR_VOLUME.set(true);
        let result = work();
        WORKS_FOR_VOLUME.set(false);
        result
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let mut activity = self.volume.activity.lock();
        activity.running_count -= 1;
        activity.last_progress = Instant::now();
    }
}

/// Those of one volume, or without one any of the runtime's.
#[derive(Clone, Default)]
pub struct Threads(pub Option<Arc<Volume>>);

impl Threads {
    /// Runs the work on a thread that may block, and passes its panic on.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        let task = match &self.0 {
            Some(volume) => {
                let running = Running::begin(volume).await;
                spawn_blocking(move || running.run(work))
            }
            None if HAS_THREAD_TO_ITSELF.get() => return work(),
            None => spawn_blocking(work),
        };
        match task.await.map_err(|error| error.try_into_panic()) {
            Ok(result) => result,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            // The runtime is stopping, and will drop this task too.
            Err(Err(_)) => std::future::pending().await,
        }
    }

    pub fn own<T: Send + 'static>(&self, value: T) -> Arc<OnVolume<T>> {
        Arc::new(OnVolume {
            value: Some(value),
            threads: self.clone(),
        })
    }
}

/// It is dropped on a thread of its volume, since even closing a file can hang.
pub struct OnVolume<T: Send + 'static> {
    value: Option<T>,
    threads: Threads,
}

impl<T: Send + Sync + 'static> OnVolume<T> {
    pub async fn run<R: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&T) -> R + Send + 'static,
    ) -> R {
        let threads = self.threads.clone();
        threads.run(move || work(&self)).await
    }
}

impl<T: Send + 'static> Deref for OnVolume<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("only dropping takes it")
    }
}

impl<T: Send + 'static> Drop for OnVolume<T> {
    fn drop(&mut self) {
        if self.threads.0.is_some()
            && !WORKS_FOR_VOLUME.get()
            && let Ok(runtime) = Handle::try_current()
        {
            let value = self.value.take();
            let threads = self.threads.clone();
            runtime.spawn(async move { threads.run(move || drop(value)).await });
        }
    }
}
