//! Bounded retries.

use std::time::Duration;

use crate::Error;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// The tries that are left for one step of work.
#[derive(Clone, Copy)]
pub(super) struct Retries {
    left: u32,
    pause: Duration,
}

impl Retries {
    pub fn new(count: u32) -> Self {
        Self {
            left: count,
            pause: FIRST_PAUSE,
        }
    }

    /// Pauses if another try is due, and gives the error back if not.
    pub async fn after(&mut self, error: Error) -> Result<(), Error> {
        if self.left == 0 || !error.is_transient() {
            return Err(error);
        }
        tokio::time::sleep(self.pause).await;
        self.left -= 1;
        self.pause = (2 * self.pause).min(LONGEST_PAUSE);
        Ok(())
    }

    pub async fn run<T, F>(mut self, attempt: impl Fn() -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<tonic::Response<T>, tonic::Status>>,
    {
        loop {
            match attempt().await {
                Ok(reply) => return Ok(reply.into_inner()),
                Err(status) => self.after(crate::error::from_status(status)).await?,
            }
        }
    }
}
