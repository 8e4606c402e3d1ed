use std::sync::Arc;

use hashlane_engine::Engine;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use crate::{Limits, calls::overloaded, metrics::Metrics};

/// What every request shares.
pub(crate) struct App {
    pub engine: Engine,
    pub limits: Limits,
    pub metrics: Arc<Metrics>,
    streams: Arc<Semaphore>,
}

impl App {
    pub fn new(engine: Engine, limits: Limits, metrics: Arc<Metrics>) -> Self {
        Self {
            engine,
            limits,
            metrics,
            streams: Arc::new(Semaphore::new(limits.max_streams as usize)),
        }
    }

    /// Takes a place among the open hashing calls, or refuses at once.
    pub fn admit(&self) -> Result<OwnedSemaphorePermit, Status> {
        self.streams.clone().try_acquire_owned().map_err(|_| {
            overloaded(format!(
                "the server has {} calls open, which is its max_streams; retry later",
                self.limits.max_streams
            ))
        })
    }

    pub fn open_streams(&self) -> usize {
        self.limits.max_streams as usize - self.streams.available_permits()
    }
}
