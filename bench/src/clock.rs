//! Time on the CPU, and cycles where there is no counter of them, as in most virtual machines.

use std::{hint::black_box, time::Duration};

use rustix::time::{ClockId, clock_gettime};

pub fn cpu_seconds() -> f64 {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime))
        .map_or(0.0, |time| time.as_secs_f64())
}

/// A rotation and an XOR take a cycle each, and here each waits for the one before. The fastest
/// try is the one that nothing disturbed.
pub fn hertz() -> f64 {
    const STEPS: u32 = 10_000_000;
    let once = |_| {
        let start = cpu_seconds();
        let key = black_box(1u64);
        black_box((0..STEPS).fold(key, |word, _| (word ^ key).rotate_left(7)));
        2.0 * f64::from(STEPS) / (cpu_seconds() - start)
    };
    (0..20).map(once).fold(0.0, f64::max)
}
