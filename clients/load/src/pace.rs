//! Decides when each call of a run starts.

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use crate::tally::Tally;

/// How soon a run notices that it has been told to stop.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

pub(crate) struct Pace<'a> {
    pub start: Instant,
    duration: Duration,
    rate: Option<f64>,
    stop: &'a AtomicBool,
    /// With a rate: a permit for each call that is due.
    due: Semaphore,
    taken: AtomicU64,
}

pub(crate) struct Ticket {
    pub number: u64,
    /// Latency counts from here, however much later the call could start.
    pub intended: Instant,
}

impl<'a> Pace<'a> {
    pub fn new(duration: Duration, rate: Option<f64>, stop: &'a AtomicBool) -> Self {
        let (due, taken) = (Semaphore::new(0), AtomicU64::new(0));
        Self {
            start: Instant::now(),
            duration,
            rate,
            stop,
            due,
            taken,
        }
    }

    /// `None` ends the caller. In a closed loop each makes at least its first call.
    pub async fn next(&self, is_first: bool) -> Option<Ticket> {
        let Some(rate) = self.rate else {
            let intended = Instant::now();
            let goes_on = intended - self.start < self.duration && !self.stop.load(Relaxed);
            return (is_first || goes_on).then(|| Ticket {
                number: self.take(),
                intended,
            });
        };
        self.due.acquire().await.ok()?.forget();
        let number = self.take();
        Some(Ticket {
            number,
            intended: self.start + offset(number, rate),
        })
    }

    fn take(&self) -> u64 {
        self.taken.fetch_add(1, Relaxed)
    }

    /// Makes calls due until the run's end. It takes a thread, since Tokio's timers would add up
    /// to a millisecond to each latency.
    pub fn keep_time(&self, tally: &mut Tally) {
        let Some(rate) = self.rate else { return };
        let total = (self.duration.as_secs_f64() * rate).ceil() as u64;
        let mut released = 0;
        while !self.stop.load(Relaxed) {
            let now = self.start.elapsed();
            let due = ((now.as_secs_f64() * rate) as u64 + 1).min(total);
            self.due.add_permits((due - released) as usize);
            released = due;
            if now >= self.duration {
                break;
            }
            let next = offset(released, rate).min(self.duration);
            thread::sleep(next.saturating_sub(now).min(LONGEST_SLEEP));
        }
        // Callers that hold a permit get the time to wake and use it.
        let unsent = self.due.forget_permits(usize::MAX) as u64;
        let now = self.start.elapsed();
        for first in (released - unsent..released).step_by(unsent as usize / 1000 + 1) {
            let count = (unsent / 1000 + 1).min(released - first);
            tally.record_unsent(count, now.saturating_sub(offset(first, rate)));
        }
        let patience = Instant::now() + Duration::from_secs(1);
        while self.taken.load(Relaxed) < released - unsent && Instant::now() < patience {
            thread::sleep(Duration::from_micros(100));
        }
        self.due.close();
    }
}

fn offset(number: u64, rate: f64) -> Duration {
    Duration::from_secs_f64(number as f64 / rate)
}
