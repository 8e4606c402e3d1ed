//! The engine's front door: it owns the schedulers, and picks one for each request.

use std::{io, num::NonZeroUsize, sync::Arc, thread};

use bytes::Bytes;
use hashlane_core::{Algorithm, Backend};

use crate::{
    BackendStatus, Error, Hashed, HashedBatch, Meter, Stream, batch, meter::NoMeter,
    scheduler::Scheduler,
};

/// The backend name that leaves the choice to the engine. An empty name means the same.
pub const AUTO: &str = "auto";

/// Makes the meter for the backend of a given name.
type MeterFactory = dyn Fn(&str) -> Box<dyn Meter>;

/// What an engine is made of.
#[non_exhaustive]
pub struct Config {
    /// The backends that run.
    pub backends: Vec<Arc<dyn Backend>>,
    /// Those that users may know of, but that do not.
    pub missing: Vec<MissingBackend>,
    /// The threads of each backend that runs on its caller. One for each core by default.
    pub workers: NonZeroUsize,
    /// Makes the meter for the backend of a given name.
    pub meters: Box<MeterFactory>,
}

impl Config {
    /// The defaults, with these backends.
    pub fn new(backends: Vec<Arc<dyn Backend>>) -> Self {
        Self {
            backends,
            missing: Vec::new(),
            workers: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            meters: Box::new(|_| Box::new(NoMeter)),
        }
    }
}

/// A backend that is known but absent.
#[derive(Clone, Debug)]
pub struct MissingBackend {
    /// What requests call it.
    pub name: String,
    /// Why it is absent.
    pub reason: String,
    /// Whether it would be a model of hardware.
    pub simulated: bool,
}

/// Hashes on a set of backends. Clones share them; their threads end with the last user.
#[derive(Clone)]
pub struct Engine {
    schedulers: Arc<[Arc<Scheduler>]>,
    missing: Arc<[MissingBackend]>,
}

impl Engine {
    /// Starts the worker threads.
    pub fn start(config: Config) -> io::Result<Self> {
        let start = |backend: Arc<dyn Backend>| {
            let meter = (config.meters)(&backend.info().name);
            Scheduler::start(backend, config.workers, meter).map(Arc::new)
        };
        Ok(Self {
            schedulers: (config.backends.into_iter().map(start)).collect::<io::Result<_>>()?,
            missing: config.missing.into(),
        })
    }

    /// Begins a message that arrives in pieces.
    pub fn open(&self, algorithm: Algorithm, backend: &str) -> Result<Stream, Error> {
        Ok(Stream::new(
            self.route(algorithm, backend)?.clone(),
            algorithm,
        ))
    }

    /// Hashes one message.
    pub async fn hash(
        &self,
        algorithm: Algorithm,
        backend: &str,
        data: Bytes,
    ) -> Result<Hashed, Error> {
        self.open(algorithm, backend)?.finish_with([data]).await
    }

    /// Hashes each item as a message of its own.
    pub async fn hash_batch(
        &self,
        algorithm: Algorithm,
        backend: &str,
        items: Vec<Bytes>,
    ) -> Result<HashedBatch, Error> {
        batch::hash(self.route(algorithm, backend)?, algorithm, items).await
    }

    /// Every backend, running or missing.
    pub fn backends(&self) -> Vec<BackendStatus> {
        (self.schedulers.iter())
            .map(|scheduler| BackendStatus::running(scheduler.info(), scheduler.workers()))
            .chain(self.missing.iter().map(BackendStatus::missing))
            .collect()
    }

    fn route(&self, algorithm: Algorithm, name: &str) -> Result<&Arc<Scheduler>, Error> {
        let name = if name.is_empty() { AUTO } else { name };
        let is_named = |known: &str| known.eq_ignore_ascii_case(name);
        let able = || {
            (self.schedulers.iter())
                .filter(|scheduler| scheduler.info().families.contains(&algorithm.family()))
        };
        let found = able().find(|scheduler| {
            let info = scheduler.info();
            is_named(&info.name) || is_named(AUTO) && !info.simulated
        });
        found.ok_or_else(|| {
            let choices = (!is_named(AUTO)).then(|| AUTO.to_string()).into_iter();
            let choices = choices.chain(able().map(|able| able.info().name.clone()));
            let (name, choices) = (name.to_string(), choices.collect());
            if let Some(missing) = self.missing.iter().find(|missing| is_named(&missing.name)) {
                let reason = missing.reason.clone();
                Error::MissingBackend {
                    name,
                    reason,
                    choices,
                }
            } else if is_named(AUTO) || self.schedulers.iter().any(|s| is_named(&s.info().name)) {
                Error::UnsupportedAlgorithm {
                    name,
                    algorithm,
                    choices,
                }
            } else {
                Error::UnknownBackend { name, choices }
            }
        })
    }
}
