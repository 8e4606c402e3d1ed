//! What an engine is made of.

use std::{num::NonZeroUsize, sync::Arc, thread, time::Duration};

use hashlane_hashes::{Backend, BackendInfo, Fault};

use crate::{Error, Meter, meter::NoMeter};

/// Makes the meter for the backend of a given name.
type MeterFactory = dyn Fn(&str) -> Box<dyn Meter>;

/// Hears that the backend of a given name was quarantined for a fault, or with `None` that it
/// is back. Each backend's changes come in order, on a thread of the engine's.
pub type Observer = dyn Fn(&str, Option<Fault>) + Send + Sync;

/// What an engine is made of.
#[non_exhaustive]
pub struct Config {
    /// The backends that run.
    pub backends: Vec<Arc<dyn Backend>>,
    /// The backends that users may know of, but that do not run.
    pub missing: Vec<MissingBackend>,
    /// The threads of each backend that runs on its caller. One for each core by default.
    pub workers: NonZeroUsize,
    /// The one of `backends` that recomputes every job of the others. It needs all their families.
    pub checker: Option<Arc<dyn Backend>>,
    /// A backend with this much work waiting takes no new requests.
    pub max_backlog_bytes: usize,
    /// The pause before a quarantined backend's first retest.
    pub retest_interval: Duration,
    /// Whether workers give way to other threads while small calls come in, as a server's should.
    pub favours_small_calls: bool,
    /// Whether all calls come from one command. The CPU's threads then start only once they have
    /// work, and a stream may keep a caller's buffer for longer.
    pub serves_one_command: bool,
    /// What callers hash on their own threads, which saves handing the data to another core.
    pub on_callers: OnCallers,
    /// Makes the meter for the backend of a given name.
    pub meters: Box<MeterFactory>,
    /// Hears of each quarantine and each return.
    pub observer: Arc<Observer>,
    route: Vec<usize>,
}

impl Config {
    /// The defaults, with these backends.
    pub fn new(backends: Vec<Arc<dyn Backend>>) -> Self {
        let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self::with_workers(backends, cores)
    }

    /// As `new`, without counting the cores, which reads several files.
    pub fn with_workers(backends: Vec<Arc<dyn Backend>>, workers: NonZeroUsize) -> Self {
        Self {
            backends,
            missing: Vec::new(),
            workers,
            checker: None,
            max_backlog_bytes: 256 << 20,
            retest_interval: Duration::from_secs(1),
            favours_small_calls: false,
            serves_one_command: false,
            on_callers: OnCallers::SmallPieces,
            meters: Box::new(|_| Box::new(NoMeter)),
            observer: Arc::new(|_, _| {}),
            route: Vec::new(),
        }
    }

    /// Sets the backends that `auto` tries, in order. Call it once `backends` is complete.
    /// With no names, the route is the backends that are not simulated, not variants such as
    /// `cpu/avx2`, and take a message in pieces.
    pub fn set_route<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
        let known = || self.backends.iter().map(|backend| &backend.info().name);
        let mut route = Vec::new();
        for name in names {
            let index = known()
                .position(|known| known.eq_ignore_ascii_case(name))
                .ok_or_else(|| absent(name, &self.missing, known().cloned().collect()))?;
            if self.backends[index].info().whole_messages.is_some() {
                let name = name.into();
                let what = "be on the route, whose streams may move".into();
                return Err(Error::WholeMessagesOnly { name, what });
            }
            if !route.contains(&index) {
                route.push(index);
            }
        }
        self.route = route;
        Ok(())
    }

    /// The route, as indices of `backends`.
    pub(crate) fn route(&self) -> Vec<usize> {
        if !self.route.is_empty() {
            return self.route.clone();
        }
        let is_routed = |info: &BackendInfo| {
            !info.simulated && !info.name.contains('/') && info.whole_messages.is_none()
        };
        (0..self.backends.len())
            .filter(|&index| is_routed(self.backends[index].info()))
            .collect()
    }
}

/// What callers hash themselves. The workers take any larger piece that has several algorithms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnCallers {
    /// Only what takes microseconds, as a server's network threads need.
    SmallPieces,
    /// Also the families that have no lanes to share.
    WithoutLanes,
    /// Any family, for a job that has nobody to share lanes with.
    Everything,
}

/// How a backend came to be absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    /// The program was built without it.
    NotBuilt,
    /// It was built, but did not start or gave wrong answers.
    Failed,
}

/// A backend that is known but absent.
#[derive(Clone, Debug)]
pub struct MissingBackend {
    /// What requests call it.
    pub name: String,
    /// Whether that is a fault.
    pub absence: Absence,
    /// Why it is absent.
    pub reason: String,
    /// Whether it would be a model of hardware.
    pub simulated: bool,
}

/// The error for a name that no running backend has.
pub(crate) fn absent(name: &str, missing: &[MissingBackend], choices: Vec<String>) -> Error {
    let known = missing
        .iter()
        .find(|missing| missing.name.eq_ignore_ascii_case(name));
    let name = name.to_string();
    match known {
        Some(known) => Error::MissingBackend {
            name,
            reason: known.reason.clone(),
            choices,
        },
        None => Error::UnknownBackend { name, choices },
    }
}
