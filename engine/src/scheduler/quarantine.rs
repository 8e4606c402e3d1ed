//! Takes a faulty backend out of use, and retests it until it can come back.

use std::{
    sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    time::{Duration, Instant},
};

use antidote::{Condvar, Mutex};
use hashlane_hashes::{Backend, Fault, conformance};

use crate::Observer;

/// One error may be a glitch on the bus. This many steps in a row with one are a sick device.
const MAX_FAILED_STEPS: u32 = 3;
/// The pause doubles after each failed retest, up to this multiple of the first.
const MAX_BACK_OFF: u32 = 64;

pub(super) struct Quarantine {
    /// Whether `state` has a cause, so that the hashing path takes no lock.
    active: AtomicBool,
    failed_steps: AtomicU32,
    state: Mutex<QuarantineState>,
    changed: Condvar,
}

#[derive(Default)]
struct QuarantineState {
    cause: Option<Fault>,
    closed: bool,
}

impl Quarantine {
    pub fn new() -> Self {
        Self {
            active: AtomicBool::new(false),
            failed_steps: AtomicU32::new(0),
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    pub fn cause(&self) -> Option<Fault> {
        self.active.load(Relaxed).then(|| self.state.lock().cause)?
    }

    pub fn step_passed(&self) {
        // Read first, so that workers do not fight over the cache line.
        if self.failed_steps.load(Relaxed) > 0 {
            self.failed_steps.store(0, Relaxed);
        }
    }

    pub fn step_failed(&self, fault: Fault) {
        let in_a_row = self.failed_steps.fetch_add(1, Relaxed) + 1;
        if !matches!(fault, Fault::Device(_)) || in_a_row >= MAX_FAILED_STEPS {
            let mut state = self.state.lock();
            state.cause.get_or_insert(fault);
            self.active.store(true, Relaxed);
            self.changed.notify_one();
        }
    }

    pub fn close(&self) {
        self.state.lock().closed = true;
        self.changed.notify_one();
    }

    /// Runs until `close`. It has a thread of its own, since a retest can hang, and meanwhile the
    /// workers must turn tasks away.
    pub fn supervise(&self, backend: &dyn Backend, interval: Duration, observer: &Observer) {
        let name = &backend.info().name;
        while let Some(cause) = self.next_cause() {
            observer(name, Some(cause));
            let mut back_off = 1;
            loop {
                if self.closes_within(interval.saturating_mul(back_off)) {
                    return;
                }
                if conformance::known_answers(backend).is_ok() {
                    break;
                }
                back_off = MAX_BACK_OFF.min(2 * back_off);
            }
            self.lift();
            observer(name, None);
        }
    }

    /// Waits for a quarantine, or for `close`.
    fn next_cause(&self) -> Option<Fault> {
        let mut state = self.state.lock();
        while state.cause.is_none() && !state.closed {
            state = self.changed.wait(state);
        }
        state.cause
    }

    fn closes_within(&self, pause: Duration) -> bool {
        let start = Instant::now();
        let mut state = self.state.lock();
        while !state.closed
            && let Some(left) = pause.checked_sub(start.elapsed())
        {
            state = self.changed.wait_timeout(state, left).0;
        }
        state.closed
    }

    fn lift(&self) {
        let mut state = self.state.lock();
        state.cause = None;
        self.failed_steps.store(0, Relaxed);
        self.active.store(false, Relaxed);
    }
}
