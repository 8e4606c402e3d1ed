//! Repeats a request until it succeeds, fails for good, or its time is up.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use antidote::Mutex;
use tokio::time::{Instant, sleep};

use super::fault::Fault;

const OUTAGE_TIME: Duration = Duration::from_secs(60);
/// An address that has never answered is more likely wrong than down.
const FIRST_CONTACT_TIME: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// A shorter failure is routine, and is not worth a warning.
const WARN_AFTER: Duration = Duration::from_secs(3);
/// Many requests fail together, and one warning speaks for them all.
const WARN_EVERY: Duration = Duration::from_secs(30);

/// The retries of all requests to one service.
pub struct Retrier {
    /// The service's address, as warnings show it.
    label: String,
    /// The retry time until the service has answered once. It counts from the start of the request.
    first_contact_time: Duration,
    /// The retry time after that. It counts from the request's first failure, which may end a long
    /// transfer.
    outage_time: Duration,
    warn: fn(&str),
    has_answered: AtomicBool,
    last_warning: Mutex<Option<Instant>>,
    /// The first and the latest failure since the last success.
    failures: Mutex<Option<(Instant, Instant)>>,
}

impl Retrier {
    /// A `retry_time` that the user chose holds before the first answer too, so that a job can wait
    /// for its service to start.
    pub fn new(label: String, retry_time: Option<Duration>, warn: fn(&str)) -> Self {
        Self {
            label,
            first_contact_time: retry_time.unwrap_or(FIRST_CONTACT_TIME),
            outage_time: retry_time.unwrap_or(OUTAGE_TIME),
            warn,
            has_answered: AtomicBool::new(false),
            last_warning: Mutex::new(None),
            failures: Mutex::new(None),
        }
    }

    /// The request must be safe to repeat. Each try is signed anew, so none is too old.
    pub async fn run<T>(
        &self,
        mut request: impl AsyncFnMut() -> object_store::Result<T>,
    ) -> object_store::Result<T> {
        let mut tries = self.begin();
        loop {
            match request().await {
                Err(error) if tries.again(&error).await => {}
                outcome => {
                    if outcome.is_ok() {
                        self.has_succeeded();
                    }
                    return outcome;
                }
            }
        }
    }

    /// For a caller that makes each try itself, and says when one `has_succeeded`.
    pub fn begin(&self) -> Tries<'_> {
        Tries {
            retrier: self,
            start: Instant::now(),
            first_failure: None,
            pause: FIRST_PAUSE,
        }
    }

    pub fn has_succeeded(&self) {
        self.has_answered.store(true, Relaxed);
        *self.failures.lock() = None;
    }

    fn has_failed(&self) {
        let now = Instant::now();
        let mut failures = self.failures.lock();
        let recent = failures.filter(|&(_, latest)| now - latest < OUTAGE_TIME);
        *failures = Some((recent.map_or(now, |(first, _)| first), now));
    }

    /// Whether every request has failed for some time, and one has lately.
    pub fn is_failing(&self) -> bool {
        let failures = *self.failures.lock();
        failures.is_some_and(|(first, latest)| {
            latest - first >= WARN_AFTER && latest.elapsed() < OUTAGE_TIME
        })
    }

    pub fn warn_sometimes(&self, problem: &str) {
        let mut last = self.last_warning.lock();
        if last.is_none_or(|last| last.elapsed() >= WARN_EVERY) {
            *last = Some(Instant::now());
            (self.warn)(&format!("{}: {problem}", self.label));
        }
    }
}

/// The tries of one request.
pub struct Tries<'a> {
    retrier: &'a Retrier,
    start: Instant,
    first_failure: Option<Instant>,
    pause: Duration,
}

impl Tries<'_> {
    /// Pauses, if another try is due after this failure.
    pub async fn again(&mut self, error: &object_store::Error) -> bool {
        let retrier = self.retrier;
        let fault = Fault::within(error);
        if !matches!(fault, Some(Fault::Unanswered(_))) {
            retrier.has_answered.store(true, Relaxed);
        }
        let (fault, least_pause) = match fault {
            None | Some(Fault::WrongRegion(_) | Fault::NoCredentials(_) | Fault::Unimplemented) => {
                return false;
            }
            Some(fault @ Fault::Unavailable(_, Some(asked))) => (fault, *asked),
            Some(fault) => (fault, Duration::ZERO),
        };
        retrier.has_failed();
        let failing_for = self
            .first_failure
            .get_or_insert_with(Instant::now)
            .elapsed();
        let time_left = if retrier.has_answered.load(Relaxed) {
            retrier.outage_time.saturating_sub(failing_for)
        } else {
            retrier
                .first_contact_time
                .saturating_sub(self.start.elapsed())
        };
        if time_left <= least_pause {
            return false;
        }
        if self.start.elapsed() + least_pause >= WARN_AFTER {
            let seconds = time_left.as_secs_f64().ceil();
            retrier.warn_sometimes(&format!("{fault}; retrying for up to {seconds} s more"));
        }
        // The random factor keeps requests that failed together from returning together.
        let pause = least_pause + self.pause.mul_f64(0.5 + fastrand::f64());
        sleep(pause.min(time_left)).await;
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        true
    }
}
