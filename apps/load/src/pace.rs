//! Decides when each call of a run starts.

use std::{
    io,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
    timerfd_settime,
};
use tokio::{net::unix::pipe, sync::Semaphore};

use crate::schedule::Schedule;

/// How soon a run notices that it has been told to stop.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

/// There can be millions of unsent calls, so their waits are recorded in about this many steps.
const UNSENT_GROUPS: u64 = 1000;

/// How calls arrive in one run.
pub(crate) enum Arrivals {
    /// Each starts when another ends, for this long.
    Closed(Duration),
    Scheduled(Schedule),
}

pub(crate) struct Pace<'a> {
    pub start: Instant,
    pub duration: Duration,
    pub schedule: Option<&'a Schedule>,
    stop: &'a AtomicBool,
    /// With a schedule: a permit for each call that is due.
    due: Semaphore,
    taken: AtomicU64,
}

pub(crate) struct Ticket {
    pub number: u64,
    /// Latency counts from here, however much later the call could start.
    pub intended: Instant,
}

impl<'a> Pace<'a> {
    pub fn new(arrivals: &'a Arrivals, stop: &'a AtomicBool) -> Self {
        let (duration, schedule) = match arrivals {
            Arrivals::Closed(duration) => (*duration, None),
            Arrivals::Scheduled(schedule) => (schedule.duration(), Some(schedule)),
        };
        Self {
            start: Instant::now(),
            duration,
            schedule,
            stop,
            due: Semaphore::new(0),
            taken: AtomicU64::new(0),
        }
    }

    /// `None` ends the caller. In a closed loop each makes at least its first call.
    pub async fn next(&self, is_first: bool) -> Option<Ticket> {
        let Some(schedule) = self.schedule else {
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
            intended: self.start + schedule.time_of(number),
        })
    }

    /// The run's length so far. The last call at a slow rate has all of its interval.
    pub fn seconds(&self) -> f64 {
        let last = self.schedule.zip(self.taken.load(Relaxed).checked_sub(1));
        let offered = last.map(|(schedule, number)| schedule.end_of(number));
        self.start
            .elapsed()
            .max(offered.unwrap_or_default())
            .as_secs_f64()
    }

    fn take(&self) -> u64 {
        self.taken.fetch_add(1, Relaxed)
    }

    /// Makes calls due until the run's end. `on_unsent` then hears of those that found no caller: how
    /// many, and when they were due.
    pub async fn keep_time(&self, mut on_unsent: impl FnMut(u64, Instant)) -> io::Result<()> {
        let Some(schedule) = self.schedule else {
            return Ok(());
        };
        let timer = Timer::new()?;
        let mut released = 0;
        while !self.stop.load(Relaxed) {
            let now = self.start.elapsed();
            let due = schedule.due_by(now);
            self.due.add_permits((due - released) as usize);
            released = due;
            if now >= self.duration {
                break;
            }
            let pause = schedule.time_of(released).saturating_sub(now);
            timer.sleep(pause.min(LONGEST_SLEEP)).await?;
        }
        let now = self.start.elapsed();
        let sent = released - self.due.forget_permits(usize::MAX) as u64;
        let step = (released - sent) / UNSENT_GROUPS + 1;
        let mut first = sent;
        while first < released {
            let time = schedule.time_of(first);
            let second_end = Duration::new(time.as_secs(), 999_999_999);
            let end = schedule
                .due_by(second_end)
                .clamp(first + 1, released.min(first + step));
            on_unsent(end - first, self.start + time);
            first = end;
        }
        // Closing takes a permit away from a caller that has not woken yet.
        while self.taken.load(Relaxed) < sent && self.start.elapsed() < now + LONGEST_SLEEP {
            timer.sleep(Duration::from_micros(100)).await?;
        }
        self.due.close();
        Ok(())
    }

    /// Once every caller has ended: the calls that were due, were not reported as unsent, and found
    /// their caller's thread too busy to start them.
    pub fn lost_count(&self, unsent: u64) -> u64 {
        let is_whole = !self.stop.load(Relaxed);
        let due = self
            .schedule
            .filter(|_| is_whole)
            .map_or(0, |schedule| schedule.due_by(self.duration));
        due.saturating_sub(self.taken.load(Relaxed) + unsent)
    }
}

/// A timerfd, which is watched like a pipe. Tokio's own timers would add up to a millisecond to each latency.
struct Timer(pipe::Receiver);

impl Timer {
    fn new() -> io::Result<Self> {
        let flags = TimerfdFlags::NONBLOCK | TimerfdFlags::CLOEXEC;
        let timer = timerfd_create(TimerfdClockId::Monotonic, flags)?;
        pipe::Receiver::from_owned_fd_unchecked(timer).map(Self)
    }

    /// For less than a second.
    async fn sleep(&self, time: Duration) -> io::Result<()> {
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
        self.0.readable().await?;
        // Setting it again clears its count, so Tokio is told that it is drained, with no read.
        let _ = self
            .0
            .try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
        Ok(())
    }
}
