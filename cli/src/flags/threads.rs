//! How many threads a command starts, where the user may have only few.

use std::{
    num::NonZeroUsize,
    panic::{self, AssertUnwindSafe},
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use rustix::process::{Resource, getrlimit};
use tokio::runtime::Runtime;

pub const NO_THREAD: &str =
    "cannot start a thread; raise the limit on processes, or lower --workers";

/// Far longer than a thread takes to start.
const START_TIME: Duration = Duration::from_secs(10);

/// One for each core. It fails if none can be started, where Tokio would panic.
pub fn for_one_pool() -> Result<NonZeroUsize> {
    try_a_thread()?;
    Ok(within_limit(
        thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
    ))
}

/// Starts the first of the threads that read files. Without any, Tokio would wait for ever.
pub fn reserve_reader(runtime: &Runtime) -> Result<()> {
    let (sender, started) = mpsc::channel();
    // Tokio panics if it can start no first reader, and has no call that says so otherwise.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let spawn = || drop(runtime.spawn_blocking(move || sender.send(())));
    let spawned = panic::catch_unwind(AssertUnwindSafe(spawn));
    panic::set_hook(hook);
    spawned.ok().context(NO_THREAD)?;
    if started.recv_timeout(Duration::from_millis(100)).is_err() {
        // Mostly the machine is only busy, and then another thread can be had too.
        try_a_thread()?;
        started.recv_timeout(START_TIME).context(NO_THREAD)?;
    }
    Ok(())
}

fn try_a_thread() -> Result<()> {
    let _ = thread::Builder::new()
        .spawn(|| {})
        .context(NO_THREAD)?
        .join();
    Ok(())
}

/// A pool gets a quarter of the limit, which leaves some for the other, the readers and the shell.
pub fn within_limit(wanted: NonZeroUsize) -> NonZeroUsize {
    let share = getrlimit(Resource::Nproc).current.unwrap_or(u64::MAX) / 4;
    wanted.min(NonZeroUsize::new(share as usize).unwrap_or(NonZeroUsize::MIN))
}
