//! What a scheduler and its threads share.

use std::{sync::Arc, time::Instant};

use hashlane_hashes::{Backend, Cancellation};
use parking_lot::{Condvar, Mutex};

use super::{
    check::Checker,
    planner::{Planner, Turn},
    quarantine::Quarantine,
    queue::Queue,
    small_calls::SmallCalls,
    threads::Threads,
};
use crate::{backlog::Backlog, meter::Meter};

pub(super) struct Shared {
    pub backend: Arc<dyn Backend>,
    pub meter: Arc<dyn Meter>,
    pub checker: Option<Checker>,
    pub planner: Planner,
    pub backlog: Backlog,
    pub quarantine: Quarantine,
    /// Tracked only if workers give way to small calls.
    pub small_calls: Option<SmallCalls>,
    /// Only for a device: the requests that it is running now.
    pub running: Option<Mutex<Vec<Cancellation>>>,
    pub queue: Mutex<Queue>,
    pub work_arrived: Condvar,
    pub threads: Threads,
}

impl Shared {
    pub fn wake_worker_if_needed(self: &Arc<Self>, queue: &mut Queue, now: Instant) {
        if queue.next_turn(&self.planner, now) != Turn::Sleep && !self.work_arrived.notify_one() {
            Threads::add_worker_if_allowed(self);
        }
    }
}
