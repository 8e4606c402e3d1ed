//! While small calls come in, busy workers offer their core to other threads after each turn.
//!
//! A thread that wakes on a busy core can wait for the kernel's next tick, which is often 4 ms.
//! But each offer also costs a worker some of its share of a core, so none is made needlessly.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

/// How long after a small call another is expected.
const PERIOD: Duration = Duration::from_millis(100);

pub(super) struct Courtesy {
    origin: Instant,
    /// In milliseconds from `origin`.
    until: AtomicU64,
}

impl Courtesy {
    pub fn new(origin: Instant) -> Self {
        Self {
            origin,
            until: AtomicU64::new(0),
        }
    }

    pub fn saw_small_call(&self, now: Instant) {
        let until = self.milliseconds(now + PERIOD);
        // Most calls only read it, so that its cache line stays shared.
        if self.until.load(Relaxed) < until {
            self.until.store(until, Relaxed);
        }
    }

    pub fn is_due(&self, now: Instant) -> bool {
        self.milliseconds(now) < self.until.load(Relaxed)
    }

    fn milliseconds(&self, time: Instant) -> u64 {
        (time - self.origin).as_millis() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_due_only_for_a_while_after_a_small_call() {
        let start = Instant::now();
        let courtesy = Courtesy::new(start);
        assert!(!courtesy.is_due(start));
        courtesy.saw_small_call(start + PERIOD);
        assert!(courtesy.is_due(start + PERIOD * 3 / 2));
        assert!(!courtesy.is_due(start + PERIOD * 2));
    }
}
