//! Whoever a job works for.

use std::future::ready;

use futures_util::{FutureExt, future::BoxFuture};
use hashlane_storage::Room;
use tokio::sync::OwnedSemaphorePermit;

/// What a job has just done.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    /// The bytes that it has read.
    pub bytes: usize,
    /// The files and objects that it has looked for.
    pub files: usize,
    /// The names that it has read from a listing.
    pub names: usize,
}

/// It may count a job's work, slow it, and bound its memory. By default it does none of that.
pub trait Sponsor: Send + Sync {
    /// Is called on any thread. The job waits for the future.
    fn pay(&self, _: Effort) -> BoxFuture<'_, ()> {
        ready(()).boxed()
    }

    /// Comes before each short stretch of listing or opening, which holds the permit.
    fn turn(&self) -> BoxFuture<'_, Option<OwnedSemaphorePermit>> {
        ready(None).boxed()
    }

    /// The memory for one listing.
    fn room(&self) -> Room {
        Box::new(|_| true)
    }
}

/// For work that nobody limits.
impl Sponsor for () {}
