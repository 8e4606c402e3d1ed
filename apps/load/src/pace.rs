//! Decides when each call of a run starts.

use std::{
    cell::RefCell,
    io,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
    timerfd_settime,
};
use tokio::{io::AsyncReadExt, net::unix::pipe, sync::Semaphore};

use crate::tally::CallTally;

/// How soon a run notices that it has been told to stop.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

/// There can be millions of unsent calls, so their waits are recorded in this many steps.
const UNSENT_GROUPS: u64 = 1000;

pub(crate) struct Pace<'a> {
    start: Instant,
    pub duration: Duration,
    pub rate: Option<f64>,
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
        let due = Semaphore::new(0);
        let taken = AtomicU64::new(0);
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

    /// The run's length so far. The last call at a slow rate has all of its interval.
    pub fn seconds(&self) -> f64 {
        let offered = self
            .rate
            .map_or(0.0, |rate| self.taken.load(Relaxed) as f64 / rate);
        self.start.elapsed().as_secs_f64().max(offered)
    }

    fn take(&self) -> u64 {
        self.taken.fetch_add(1, Relaxed)
    }

    /// Makes calls due until the run's end.
    pub async fn keep_time(&self, tally: &RefCell<CallTally>) -> io::Result<()> {
        let Some(rate) = self.rate else { return Ok(()) };
        let total = (self.duration.as_secs_f64() * rate).ceil() as u64;
        let mut timer = Timer::new()?;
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
            timer
                .sleep(next.saturating_sub(now).min(LONGEST_SLEEP))
                .await?;
        }
        let now = self.start.elapsed();
        let unsent = self.due.forget_permits(usize::MAX) as u64;
        let step = unsent / UNSENT_GROUPS + 1;
        for first in (released - unsent..released).step_by(step as usize) {
            let waited = now.saturating_sub(offset(first, rate));
            tally
                .borrow_mut()
                .record_unsent(step.min(released - first), waited);
        }
        // Closing takes a permit away from a caller that has not woken yet.
        while self.taken.load(Relaxed) < released - unsent
            && self.start.elapsed() < now + LONGEST_SLEEP
        {
            timer.sleep(Duration::from_micros(100)).await?;
        }
        self.due.close();
        Ok(())
    }
}

/// A timerfd, which reads like a pipe. Tokio's own timers would add up to a millisecond to each latency.
struct Timer(pipe::Receiver);

impl Timer {
    fn new() -> io::Result<Self> {
        let flags = TimerfdFlags::NONBLOCK | TimerfdFlags::CLOEXEC;
        let timer = timerfd_create(TimerfdClockId::Monotonic, flags)?;
        pipe::Receiver::from_owned_fd_unchecked(timer).map(Self)
    }

    /// For less than a second.
    async fn sleep(&mut self, time: Duration) -> io::Result<()> {
        // Zero would turn the timer off.
        let it_value = Timespec {
            tv_sec: 0,
            tv_nsec: time.subsec_nanos().max(1).into(),
        };
        let once = Itimerspec {
            it_interval: Timespec::default(),
            it_value,
        };
        timerfd_settime(&self.0, TimerfdTimerFlags::empty(), &once)?;
        self.0.read_exact(&mut [0; 8]).await.map(drop)
    }
}

fn offset(number: u64, rate: f64) -> Duration {
    Duration::from_secs_f64(number as f64 / rate)
}
