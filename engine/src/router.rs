//! Owns the schedulers, and picks one: for a new request, or for a task whose backend failed.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use hashlane_hashes::{Algorithm, Backend, Fault};
use hashlane_types::{AUTO, is_auto};

use crate::{
    Config, Error, Meter, MissingBackend,
    backlog::Counter,
    caller::Caller,
    config::absent,
    scheduler::{Checker, Scheduler},
    tenant::{Tenant, TenantState},
};

/// Backends go by their index in `schedulers`.
pub(crate) struct Router {
    pub schedulers: Vec<Scheduler>,
    pub missing: Vec<MissingBackend>,
    pub route: Vec<usize>,
    pub checker: Option<usize>,
    pub max_backlog_bytes: usize,
    /// The data of the streams that have several algorithms.
    pub shared_data: Counter,
    pub serves_one_command: bool,
    tenant_count: AtomicUsize,
}

impl Router {
    pub fn start(config: Config) -> io::Result<Self> {
        let backends = &config.backends;
        let meters: Vec<Arc<dyn Meter>> = backends
            .iter()
            .map(|backend| (config.meters)(&backend.info().name).into())
            .collect();
        let checker = config.checker.as_ref();
        let checker = checker
            .map(|checker| find_checker(backends, checker))
            .transpose()?;
        let start = |index: usize| {
            let checker = checker
                .filter(|&checker| checker != index)
                .map(|checker| Checker {
                    backend: backends[checker].clone(),
                    meter: meters[checker].clone(),
                });
            Scheduler::start(
                index,
                backends[index].clone(),
                meters[index].clone(),
                checker,
                &config,
            )
        };
        Ok(Self {
            schedulers: (0..backends.len()).map(start).collect::<io::Result<_>>()?,
            route: config.route(),
            missing: config.missing,
            checker,
            max_backlog_bytes: config.max_backlog_bytes,
            shared_data: Counter::default(),
            serves_one_command: config.serves_one_command,
            tenant_count: AtomicUsize::new(0),
        })
    }

    pub fn add_tenant(&self) -> Tenant {
        let backlogs = self
            .schedulers
            .iter()
            .map(|scheduler| scheduler.backlog().part());
        Tenant(Arc::new(TenantState {
            number: self.tenant_count.fetch_add(1, Relaxed) + 1,
            backlogs: backlogs.collect(),
            shared_data: self.shared_data.part(),
        }))
    }

    pub fn name(&self, index: usize) -> String {
        self.schedulers[index].info().name.clone()
    }

    /// The backend for a new request.
    pub fn admit(&self, algorithm: Algorithm, name: &str, caller: &Caller) -> Result<usize, Error> {
        let index = match is_auto(name) {
            true => self.admit_auto(algorithm, caller)?,
            false => self.admit_named(algorithm, name, caller)?,
        };
        caller.note(|activity| activity.admitted(algorithm, index));
        Ok(index)
    }

    fn admit_named(
        &self,
        algorithm: Algorithm,
        name: &str,
        caller: &Caller,
    ) -> Result<usize, Error> {
        let is_named = |scheduler: &Scheduler| scheduler.info().name.eq_ignore_ascii_case(name);
        let Some(index) = self.schedulers.iter().position(is_named) else {
            return Err(absent(name, &self.missing, self.choices(algorithm)));
        };
        if !self.has(index, algorithm) {
            Err(self.unsupported(name, algorithm))
        } else if let Some(fault) = self.schedulers[index].quarantined_for() {
            let name = self.name(index);
            Err(Error::Quarantined { name, fault })
        } else {
            self.check_room(index, caller).map(|()| index)
        }
    }

    pub fn check_room(&self, index: usize, caller: &Caller) -> Result<(), Error> {
        match self.is_full(index, caller) {
            true => Err(self.overloaded([index].into_iter(), caller)),
            false => Ok(()),
        }
    }

    fn admit_auto(&self, algorithm: Algorithm, caller: &Caller) -> Result<usize, Error> {
        let up = || self.able(algorithm).filter(|&index| self.is_up(index));
        let with_room = || up().filter(|&index| !self.is_full(index, caller));
        let is_free = |&index: &usize| !self.schedulers[index].runs_only_cancelled_work();
        with_room()
            .find(is_free)
            .or_else(|| with_room().next())
            .ok_or_else(|| {
                if up().next().is_some() {
                    self.overloaded(up(), caller)
                } else if self.able(algorithm).next().is_some() {
                    self.no_backend_left(algorithm, &[])
                } else {
                    self.unsupported(AUTO, algorithm)
                }
            })
    }

    /// The backend for a task that those in `failed` could not advance. The task was admitted
    /// already, so a full backlog is better than none.
    pub fn fall_back(
        &self,
        algorithm: Algorithm,
        failed: &[BackendFailure],
        caller: &Caller,
    ) -> Result<usize, Error> {
        self.able(algorithm)
            .filter(|&index| self.is_up(index) && fault_of(index, failed).is_none())
            .min_by_key(|&index| {
                (
                    self.is_full(index, caller),
                    self.schedulers[index].runs_only_cancelled_work(),
                )
            })
            .ok_or_else(|| self.no_backend_left(algorithm, failed))
    }

    /// The backends of the route that have the algorithm.
    fn able(&self, algorithm: Algorithm) -> impl Iterator<Item = usize> {
        self.route
            .iter()
            .copied()
            .filter(move |&index| self.has(index, algorithm))
    }

    fn has(&self, index: usize, algorithm: Algorithm) -> bool {
        self.schedulers[index].info().has(algorithm)
    }

    fn is_up(&self, index: usize) -> bool {
        self.schedulers[index].quarantined_for().is_none()
    }

    /// Open streams can pass the limit, so a tenant may have a little whatever the others have.
    fn is_full(&self, index: usize, caller: &Caller) -> bool {
        let scheduler = &self.schedulers[index];
        let free = self
            .max_backlog_bytes
            .saturating_sub(scheduler.backlog().bytes());
        if caller.tenant.is_none() {
            return free == 0;
        }
        let most = Tenant::most_while_free(free).max(self.max_backlog_bytes.div_ceil(8));
        scheduler.backlog_of(caller).bytes() >= most
    }

    fn choices(&self, algorithm: Algorithm) -> Vec<String> {
        let auto = self.able(algorithm).next().map(|_| AUTO.to_string());
        let named = (0..self.schedulers.len()).filter(|&index| self.has(index, algorithm));
        auto.into_iter()
            .chain(named.map(|index| self.name(index)))
            .collect()
    }

    fn unsupported(&self, name: &str, algorithm: Algorithm) -> Error {
        Error::UnsupportedAlgorithm {
            name: name.into(),
            algorithm,
            choices: self.choices(algorithm),
        }
    }

    fn overloaded(&self, full: impl Iterator<Item = usize>, caller: &Caller) -> Error {
        let names = full.map(|index| self.name(index)).collect();
        let max_backlog_bytes = self.max_backlog_bytes;
        match caller.tenant {
            Some(_) => Error::TenantOverloaded {
                names,
                max_backlog_bytes,
            },
            None => Error::Overloaded {
                names,
                max_backlog_bytes,
            },
        }
    }

    fn no_backend_left(&self, algorithm: Algorithm, failed: &[BackendFailure]) -> Error {
        let causes = self.able(algorithm).filter_map(|index| {
            let fault = fault_of(index, failed).or(self.schedulers[index].quarantined_for())?;
            Some(format!("{}: {fault}", self.name(index)))
        });
        let causes = causes.collect();
        Error::NobodyLeft { algorithm, causes }
    }
}

/// A backend, and why it did not advance a task.
pub(crate) type BackendFailure = (usize, Fault);

fn fault_of(index: usize, failed: &[BackendFailure]) -> Option<Fault> {
    failed
        .iter()
        .find_map(|&(backend, fault)| (backend == index).then_some(fault))
}

fn find_checker(backends: &[Arc<dyn Backend>], checker: &Arc<dyn Backend>) -> io::Result<usize> {
    let mut families = backends.iter().flat_map(|backend| &backend.info().families);
    let has_all = families.all(|support| checker.info().support(support.family).is_some());
    let index = backends
        .iter()
        .position(|backend| Arc::ptr_eq(backend, checker));
    index.filter(|_| has_all).ok_or_else(|| {
        let message = "the checker must be one of the backends, and have all their families";
        io::Error::new(io::ErrorKind::InvalidInput, message)
    })
}
