//! What the engine did for one call, for its caller's log or trace.

use std::time::{Duration, Instant};

use hashlane_hashes::{Algorithm, Fault};

/// A call with a failing backend may leave it thousands of times, once for each chunk.
const MAX_FAILOVERS: usize = 16;

/// What the engine has done for one call. Backends go by their index for `Engine::backend_name`.
#[derive(Debug, Default)]
pub struct Activity {
    /// The call's algorithms, in order of first use.
    pub algorithms: Vec<Algorithm>,
    /// The backends that were given work, in order of first use.
    pub backends: Vec<usize>,
    /// The time in which some of its data was ready and had no lane.
    pub queue_wait: Duration,
    /// The first few fail-overs.
    pub failovers: Vec<Failover>,
    /// How many fail-overs there were in all.
    pub failover_count: u64,
    waited_until: Option<Instant>,
}

/// Work left one backend for another.
#[derive(Debug)]
pub struct Failover {
    /// When it left.
    pub time: Instant,
    /// The backend that failed.
    pub from: usize,
    /// The one that took the work.
    pub to: usize,
    /// What went wrong.
    pub fault: Fault,
}

impl Activity {
    pub(crate) fn admitted(&mut self, algorithm: Algorithm, backend: usize) {
        add_once(&mut self.algorithms, algorithm);
        add_once(&mut self.backends, backend);
    }

    /// Tasks wait side by side, and such time counts once.
    pub(crate) fn waited(&mut self, since: Instant, now: Instant) {
        let counted_until = self.waited_until.map_or(since, |end| end.max(since));
        self.queue_wait = (self.queue_wait + (now - counted_until)).max(now - since);
        self.waited_until = Some(counted_until.max(now));
    }

    pub(crate) fn failed_over(&mut self, failover: Failover) {
        add_once(&mut self.backends, failover.to);
        self.failover_count += 1;
        if self.failovers.len() < MAX_FAILOVERS {
            self.failovers.push(failover);
        }
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_add_up_unless_they_overlap() {
        let start = Instant::now();
        let mut activity = Activity::default();
        let at = |seconds| start + Duration::from_secs(seconds);
        for (since, now) in [(0, 2), (1, 3), (1, 3), (10, 11)] {
            activity.waited(at(since), at(now));
        }
        assert_eq!(activity.queue_wait, Duration::from_secs(4));
    }
}
