//! Bounds the objects that are read at once, and with them the open files and the memory.

use std::{
    fs,
    future::pending,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use hashlane_storage::LastFolder;
use rustix::process::{Resource, getrlimit};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// The most that one reader holds: a piece in hand, and those that wait for a lane.
pub const READER_BYTES: usize = 1 << 20;
/// Enough for two workers of the widest kernel, and far below the usual limit of open files.
const MAX_SHARED: usize = 128;
/// A bucket's requests mostly wait, so few lanes are no reason for fewer readers than these.
pub(crate) const LEAST_READERS: usize = 16;
/// A command has its process to itself.
const MAX_FOR_COMMAND: usize = 256;
/// For a job's own reader, a list, a folder's listing, and a new connection to a server.
const RESERVED_DESCRIPTORS: usize = 5;

/// The readers that jobs share, first come first served. Clones share them.
#[derive(Clone)]
pub struct SharedReaders {
    count: usize,
    /// A reader needs a permit of each, in order.
    limits: Vec<Arc<Semaphore>>,
    /// Whether each may hold its folder open too.
    has_spare_descriptors: bool,
}

impl SharedReaders {
    /// As many as this much memory allows.
    pub fn within(bytes: usize) -> Self {
        Self::new((bytes / READER_BYTES).min(MAX_SHARED))
    }

    /// As many as this process may still open files.
    pub(crate) fn for_command() -> Self {
        let open = fs::read_dir("/proc/self/fd").map_or(0, Iterator::count);
        let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX) as usize;
        let free = limit.saturating_sub(open + RESERVED_DESCRIPTORS);
        Self {
            has_spare_descriptors: free >= 2 * MAX_FOR_COMMAND,
            ..Self::new(free.min(MAX_FOR_COMMAND))
        }
    }

    fn new(count: usize) -> Self {
        Self {
            count,
            limits: vec![Arc::new(Semaphore::new(count))],
            has_spare_descriptors: false,
        }
    }

    /// The same readers, for jobs that may together hold only half of them.
    pub fn half(&self) -> Self {
        self.at_most(self.count / 2)
    }

    /// The same readers, for jobs that may together hold only this many of them.
    pub fn at_most(&self, count: usize) -> Self {
        let mut fewer = self.clone();
        fewer.count = count.min(self.count);
        fewer
            .limits
            .insert(0, Arc::new(Semaphore::new(fewer.count)));
        fewer
    }

    async fn take(&self) -> Vec<OwnedSemaphorePermit> {
        let mut permits = Vec::new();
        for limit in &self.limits {
            permits.push(permit(limit).await);
        }
        permits
    }
}

impl Default for SharedReaders {
    fn default() -> Self {
        Self::within(usize::MAX)
    }
}

/// The readers of one job. It has one of its own, so that no other job can hold it up.
pub(crate) struct Readers {
    own: Arc<Semaphore>,
    shared: SharedReaders,
    /// More than can fill the lanes would only push data out of the cache.
    useful: Arc<Semaphore>,
    pub most: usize,
    is_closed: AtomicBool,
}

/// The right to have one file or connection open, until it is dropped.
pub(crate) struct Reader(
    #[expect(dead_code, reason = "it counts by existing")] Vec<OwnedSemaphorePermit>,
);

impl Readers {
    pub fn new(shared: SharedReaders, most: usize) -> Self {
        Self {
            own: Arc::new(Semaphore::new(1)),
            shared,
            useful: Arc::new(Semaphore::new(most)),
            most,
            is_closed: false.into(),
        }
    }

    pub fn last_folder(&self) -> LastFolder {
        LastFolder::new(self.shared.has_spare_descriptors)
    }

    /// A job's tasks stop one by one, and none may start on the reader that another has left.
    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    pub async fn take(&self) -> Reader {
        let place = permit(&self.useful).await;
        let mut permits = tokio::select! {
            biased;
            own = permit(&self.own) => vec![own],
            shared = self.shared.take() => shared,
        };
        if self.is_closed.load(Relaxed) {
            return pending().await;
        }
        permits.push(place);
        Reader(permits)
    }

    /// For a part of some work, which may also use the reader that the whole holds and lends.
    pub async fn take_or(&self, lent: &Arc<Semaphore>) -> Reader {
        tokio::select! {
            biased;
            lent = permit(lent) => Reader(vec![lent]),
            reader = self.take() => reader,
        }
    }
}

async fn permit(from: &Arc<Semaphore>) -> OwnedSemaphorePermit {
    from.clone()
        .acquire_owned()
        .await
        .expect("nothing closes it")
}
