//! What became of the calls, second by second.
//!
//! A call's latency and failure count in the second in which it was due, so a stall shows where it
//! happened. Its answer counts in the second in which that came. A second keeps its histogram only
//! while it has open calls.

use std::{
    mem,
    time::{Duration, Instant},
};

use hdrhistogram::Histogram;
use parking_lot::Mutex;

use crate::report::Second;

/// Threads take their calls in order, and yet one may enter its call after a later one.
const GRACE_SECONDS: usize = 2;

/// How a call ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Right,
    /// With an error or a wrong reply, which has no latency.
    Failed,
    /// It was still open at the end, and has its wait so far.
    Unanswered,
}

pub(crate) struct Timeline {
    start: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    slots: Vec<Slot>,
    /// The last second in which a call has begun.
    newest: usize,
    /// The calls that have ended since `take_recent`.
    recent: Slot,
}

#[derive(Default)]
struct Slot {
    offered: u64,
    open: u64,
    answered: u64,
    errors: u64,
    unsent: u64,
    nanoseconds: Option<Box<Histogram<u64>>>,
    /// The p50 and the p99, once the histogram is gone.
    latencies: Option<[f64; 2]>,
    server_cores: Option<f64>,
}

impl Slot {
    fn record(&mut self, latency: Duration, count: u64) {
        let new = || Histogram::new(2).expect("two digits are allowed").into();
        let nanoseconds = self.nanoseconds.get_or_insert_with(new);
        nanoseconds
            .record_n(latency.as_nanos() as u64, count)
            .expect("the histogram grows");
    }

    fn close(&mut self) {
        if let Some(nanoseconds) = self.nanoseconds.take() {
            let late =
                [0.5, 0.99].map(|quantile| nanoseconds.value_at_quantile(quantile) as f64 / 1e9);
            // Only unsent calls come after a second has been closed, and they have waited longest.
            self.latencies = Some(
                self.latencies
                    .map_or(late, |[p50, p99]| [p50, p99.max(late[1])]),
            );
        }
    }

    fn into_second(mut self, second: usize, length_seconds: f64) -> Second {
        self.close();
        Second {
            run: 0,
            second,
            length_seconds,
            offered_per_second: self.offered as f64 / length_seconds,
            answered_per_second: self.answered as f64 / length_seconds,
            errors: self.errors,
            unsent: self.unsent,
            p50_seconds: self.latencies.map(|[p50, _]| p50),
            p99_seconds: self.latencies.map(|[_, p99]| p99),
            server_cores: self.server_cores,
        }
    }
}

impl State {
    fn slot(&mut self, second: usize) -> &mut Slot {
        if self.slots.len() <= second {
            self.slots.resize_with(second + 1, Slot::default);
        }
        &mut self.slots[second]
    }

    fn close_if_over(&mut self, second: usize) {
        if second + GRACE_SECONDS <= self.newest && self.slots[second].open == 0 {
            self.slots[second].close();
        }
    }
}

impl Timeline {
    pub fn new(start: Instant) -> Self {
        Self {
            start,
            state: Mutex::default(),
        }
    }

    fn second_of(&self, time: Instant) -> usize {
        (time - self.start).as_secs() as usize
    }

    pub fn begin(&self, intended: Instant) {
        let second = self.second_of(intended);
        let mut state = self.state.lock();
        let slot = state.slot(second);
        slot.offered += 1;
        slot.open += 1;
        state.recent.offered += 1;
        if second > state.newest {
            let before = mem::replace(&mut state.newest, second);
            (before.saturating_sub(GRACE_SECONDS)..second)
                .for_each(|earlier| state.close_if_over(earlier));
        }
    }

    pub fn end(&self, intended: Instant, now: Instant, ending: Ending) {
        let second = self.second_of(intended);
        let state = &mut *self.state.lock();
        for slot in [&mut state.slots[second], &mut state.recent] {
            slot.errors += u64::from(ending != Ending::Right);
            if ending != Ending::Failed {
                slot.record(now - intended, 1);
            }
        }
        if ending == Ending::Right {
            state.slot(self.second_of(now)).answered += 1;
            state.recent.answered += 1;
        }
        state.slots[second].open -= 1;
        state.close_if_over(second);
    }

    /// They come in the order in which they were due.
    pub fn add_unsent(&self, count: u64, intended: Instant) {
        let second = self.second_of(intended);
        let mut state = self.state.lock();
        let slot = state.slot(second);
        slot.offered += count;
        slot.unsent += count;
        slot.record(intended.elapsed(), count);
        if let Some(before) = second
            .checked_sub(1)
            .filter(|&before| state.slots[before].open == 0)
        {
            state.slots[before].close();
        }
    }

    pub fn set_server_cores(&self, second: usize, cores: f64) {
        self.state.lock().slot(second).server_cores = Some(cores);
    }

    /// The calls that have begun or ended in the time since it was last asked, as this second.
    pub fn take_recent(&self, second: usize, time: Duration) -> Second {
        mem::take(&mut self.state.lock().recent).into_second(second, time.as_secs_f64())
    }

    /// `offered_for` is how long calls were offered. Those that were open then may add seconds.
    pub fn finish(self, offered_for: Duration) -> Vec<Second> {
        let whole = offered_for.as_secs_f64();
        let count = (whole.ceil() as usize).max(1);
        let drained_for = self.start.elapsed().saturating_sub(offered_for);
        let mut slots = self.state.into_inner().slots;
        slots.resize_with(slots.len().max(count), Slot::default);
        // The last few answers would look like a second in which the server was down.
        if drained_for < Duration::from_millis(500)
            && slots.len() > count
            && let Some(tail) = slots.pop_if(|tail| tail.offered == 0)
        {
            slots[count - 1].answered += tail.answered;
        }
        let length = |second: usize| {
            Some(whole - second as f64)
                .filter(|&rest| rest > 0.0)
                .map_or(1.0, |rest| rest.min(1.0))
        };
        let seconds = slots.into_iter().enumerate();
        seconds
            .map(|(second, slot)| slot.into_second(second, length(second)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_seconds_that_may_still_change_keep_a_histogram() {
        let timeline = Timeline::new(Instant::now());
        let at = |milliseconds| timeline.start + Duration::from_millis(milliseconds);
        // This one is never answered.
        timeline.begin(at(0));
        for time in (0..100_000).step_by(100) {
            timeline.begin(at(time));
            timeline.end(at(time), at(time + 1500), Ending::Right);
        }
        let held = timeline
            .state
            .lock()
            .slots
            .iter()
            .filter(|slot| slot.nanoseconds.is_some())
            .count();
        assert_eq!(held, 1 + GRACE_SECONDS);
        let seconds = timeline.finish(Duration::from_secs(100));
        let answered: Vec<_> = seconds
            .iter()
            .map(|second| second.answered_per_second)
            .collect();
        assert_eq!(answered[..3], [0.0, 5.0, 10.0]);
        assert!((seconds[50].p99_seconds.unwrap() - 1.5).abs() < 0.02);
    }
}
