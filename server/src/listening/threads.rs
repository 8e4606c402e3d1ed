//! The threads that serve connections: one for each core, and each connection stays on one.
//!
//! A connection's calls share its lock and its socket. Spread over threads they contend for the
//! first, and write their replies one by one to the second.

use std::{future::pending, io, sync::Arc, thread};

use tokio::runtime::{Builder, Handle};

/// Each source bounds its own threads. A bound on all would let a few hung ones stop the rest.
pub const MAX_BLOCKING_THREADS: usize = 1 << 20;

/// Each running task holds a clone of its thread's handle.
pub(crate) struct Threads(Vec<Arc<Handle>>);

impl Threads {
    pub fn start() -> io::Result<Self> {
        let start_one = |index| {
            let runtime = Builder::new_current_thread()
                .enable_io()
                .enable_time()
                .max_blocking_threads(MAX_BLOCKING_THREADS)
                .build()?;
            let handle = Arc::new(runtime.handle().clone());
            thread::Builder::new()
                .name(format!("network-{index}"))
                .spawn(move || runtime.block_on(pending::<()>()))?;
            Ok(handle)
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        (0..cores)
            .map(start_one)
            .collect::<io::Result<_>>()
            .map(Self)
    }

    /// Runs a task on the thread that has the fewest.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        let thread = self
            .0
            .iter()
            .min_by_key(|handle| Arc::strong_count(handle))
            .expect("there is a core");
        let counted = thread.clone();
        thread.spawn(async move {
            task.await;
            drop(counted);
        });
    }
}
