//! What a scheduler and its threads share.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use antidote::{Condvar, Mutex, MutexGuard};
use hashlane_hashes::{Backend, Cancellation};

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
        if queue.next_turn(&self.planner, now) == Turn::Sleep {
            return;
        }
        if queue.sleeping > queue.woken {
            queue.woken += 1;
            self.work_arrived.notify_one();
        } else {
            Threads::add_worker_if_allowed(self);
        }
    }

    /// Lets go of the queue until this worker is woken, or the time has passed.
    pub fn sleep<'a>(
        &self,
        mut queue: MutexGuard<'a, Queue>,
        time: Option<Duration>,
    ) -> MutexGuard<'a, Queue> {
        queue.sleeping += 1;
        queue = match time {
            Some(time) => self.work_arrived.wait_timeout(queue, time).0,
            None => self.work_arrived.wait(queue),
        };
        queue.sleeping -= 1;
        queue.woken = queue.woken.saturating_sub(1);
        queue
    }
}
