//! Drives the rules for retries with a clock, and with what the client's other calls achieve.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use crate::{
    error::{Error, from_status},
    retry::Retries,
};

/// Counts the replies, checkpoints and cuts of all of a client's calls.
#[derive(Clone, Default)]
pub(super) struct ProgressCounter(Arc<AtomicU64>);

pub(super) struct Attempts {
    retries: Retries,
    counter: ProgressCounter,
    /// The counter's value when this call last failed or made progress.
    seen: u64,
}

impl Attempts {
    pub fn new(retries: Retries, counter: &ProgressCounter) -> Self {
        Self {
            retries,
            counter: counter.clone(),
            seen: counter.0.load(Relaxed),
        }
    }

    pub fn progressed(&mut self) {
        self.retries.progressed();
        self.seen = self.counter.0.fetch_add(1, Relaxed) + 1;
    }

    /// Pauses if another attempt is due, and gives the error back if not.
    pub async fn after(&mut self, error: Error) -> Result<(), Error> {
        let count = self.counter.0.load(Relaxed);
        if std::mem::replace(&mut self.seen, count) != count {
            self.retries.others_progressed();
        }
        let error = match error.failure() {
            Some(failure) if count == 0 && self.retries.counts_as_lost(failure) => {
                error.before_any_answer()
            }
            _ => error,
        };
        let judge = |failure| self.retries.failed(failure, fastrand::f64());
        tokio::time::sleep(error.failure().and_then(judge).ok_or(error)?).await;
        Ok(())
    }

    /// For a call of one request.
    pub async fn run<T, F>(mut self, attempt: impl Fn() -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<tonic::Response<T>, tonic::Status>>,
    {
        loop {
            match attempt().await {
                Ok(reply) => {
                    self.progressed();
                    return Ok(reply.into_inner());
                }
                Err(status) => self.after(from_status(status)).await?,
            }
        }
    }
}
