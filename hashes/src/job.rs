//! What a backend is asked to do.

use alloc::sync::Arc;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{
    algorithm::Algorithm,
    family::{Family, PaddedTail},
    state::State,
};

/// One piece of one message.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    /// The compression function to use.
    pub family: Family,
    /// The chaining state. The backend replaces it with the state after `data`.
    pub state: State,
    /// How many bytes of the message came before `data`: whole blocks.
    pub bytes_before: u64,
    /// Whole blocks, unless `last`. The last job has the bytes that the family
    /// [holds back](Family::held_bytes).
    pub data: &'a [u8],
    /// Whether the message ends with `data`, so that the backend pads it.
    pub last: bool,
    /// A backend whose jobs may wait for long looks at it before it starts each.
    pub cancellation: Option<&'a Cancellation>,
    /// Set by a simulated backend: the clock cycles for which it held the job.
    pub cycles: u64,
    /// Set by the backend if `state` must not be used.
    pub fault: Option<Fault>,
}

impl<'a> Job<'a> {
    /// A job that has not run yet.
    #[inline]
    pub fn new(
        family: Family,
        state: State,
        bytes_before: u64,
        data: &'a [u8],
        last: bool,
    ) -> Self {
        assert!(
            last || data.len().is_multiple_of(family.block_bytes()),
            "only the last job of a message may end in a partial block"
        );
        Self {
            family,
            state,
            bytes_before,
            data,
            last,
            cancellation: None,
            cycles: 0,
            fault: None,
        }
    }

    /// The one job that hashes all of `message`. A call would cost a short message a tenth, in copies.
    #[inline(always)]
    pub fn whole(algorithm: Algorithm, message: &'a [u8]) -> Self {
        Self::new(
            algorithm.family(),
            algorithm.first_state(),
            0,
            message,
            true,
        )
    }

    /// For backends that pad in software: returns the whole blocks of `data`, and leaves in `tail`
    /// the blocks that follow them, which is none unless the job is the last.
    #[inline]
    pub fn split_padded(&self, tail: &mut PaddedTail) -> &'a [u8] {
        if !self.last {
            tail.clear();
            return self.data;
        }
        self.family.split_padded(self.bytes_before, self.data, tail)
    }
}

/// Says whether anybody still wants some work. Clones share the answer.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Withdraws the work.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether the work has been withdrawn.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Why a job has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The device said so, with a code of its own.
    #[error("the device reported error {0}")]
    Device(i32),
    /// The device missed its watchdog, and has not yet given back the jobs that it held then.
    #[error("the device is hung: it finished no job within the watchdog's time")]
    Hung,
    /// The device broke its contract, and is out of use for good.
    #[error("the device returned a job that it did not hold, and is no longer used")]
    Broken,
    /// The cross-check got another state. No backend reports this of itself.
    #[error("the device gave a wrong result, which the cross-check caught")]
    Mismatch,
    /// A kernel that is tested only when it is first needed failed that test.
    #[error("the kernel failed its known-answer test; `hashlane selftest` says how")]
    WrongAnswer,
    /// Nobody wanted the result any more, so the backend did not run the job.
    #[error("the job was cancelled")]
    Cancelled,
}
