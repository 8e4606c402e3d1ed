//! The engine that all clients of a process share, and what becomes of it in a fork.
//!
//! A child has none of its parent's threads, and any of their locks may stay taken for ever. So it
//! starts an engine of its own, and neither uses nor frees what belongs to the parent's.

use std::{
    env, mem,
    num::NonZeroUsize,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use antidote::Mutex;
use hashlane_client::{Client, ErrorKind};
use hashlane_cpu::OnDemandCpu;
use hashlane_engine::{Absence, Config, Engine, MissingBackend};
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use tokio::runtime::{Builder, Runtime};

use crate::error::Failure;

/// How many forks lie between the first process and this one.
static FORKS: AtomicU64 = AtomicU64::new(0);
/// It is locked only under the GIL, which a forking thread holds.
static LATEST: Mutex<Option<&'static Host>> = Mutex::new(None);

pub struct Host {
    pub engine: Engine,
    pub client: Client,
    /// Only files and buckets need it.
    runtime: OnceLock<Runtime>,
    workers: NonZeroUsize,
    forks: u64,
}

impl Host {
    /// That of this process. It starts no thread until there is work for one.
    pub fn get(_: Python<'_>) -> Result<&'static Self, Failure> {
        let mut latest = LATEST.lock();
        match *latest {
            Some(host) if host.is_current() => return Ok(host),
            Some(_) => {}
            None => count_forks(),
        }
        Ok(*latest.insert(Box::leak(Box::new(Self::start()?))))
    }

    fn start() -> Result<Self, Failure> {
        let refuse = |why: String| Failure::of_kind(ErrorKind::InvalidArgument, why);
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let kernel = variable("HASHLANE_KERNEL").unwrap_or_else(|| "auto".into());
        let cpu = OnDemandCpu::new(&kernel.trim().to_lowercase())
            .map_err(|error| refuse(format!("HASHLANE_KERNEL: {error}")))?;
        let mut config = Config::new(vec![Arc::new(cpu)]);
        if let Some(count) = variable("HASHLANE_WORKERS") {
            let workers = count.trim().parse().ok();
            config.workers = workers
                .filter(|workers: &NonZeroUsize| workers.get() <= 1024)
                .ok_or_else(|| {
                    refuse(format!(
                        "HASHLANE_WORKERS is {count:?}, and takes 1 to 1024"
                    ))
                })?;
        }
        config.serves_one_command = true;
        // What waits is in the caller's memory already, so a refusal would save none.
        config.max_backlog_bytes = usize::MAX;
        config
            .missing
            .extend(["fpga", "hls"].map(|name| MissingBackend {
                name: name.into(),
                absence: Absence::NotBuilt,
                reason: "from Python it needs a server, such as local_server()".into(),
                simulated: true,
            }));
        let workers = config.workers;
        let engine = Engine::start(config).map_err(PyErr::from)?;
        Ok(Self {
            client: Client::in_process(engine.clone()),
            engine,
            runtime: OnceLock::new(),
            workers,
            forks: FORKS.load(Relaxed),
        })
    }

    fn is_current(&self) -> bool {
        self.forks == FORKS.load(Relaxed)
    }

    pub fn runtime(&self, _: Python<'_>) -> PyResult<&Runtime> {
        if let Some(runtime) = self.runtime.get() {
            return Ok(runtime);
        }
        let runtime = Builder::new_multi_thread()
            .worker_threads(self.workers.get())
            .thread_name("hashlane")
            .enable_all()
            .build()?;
        Ok(self.runtime.get_or_init(|| runtime))
    }

    pub fn own<T>(&'static self, value: T) -> Owned<T> {
        Owned {
            host: self,
            value: Some(value),
        }
    }
}

#[allow(unsafe_code, reason = "only the C library hears of every fork")]
fn count_forks() {
    extern "C" fn in_child() {
        FORKS.fetch_add(1, Relaxed);
    }
    // SAFETY: the handler only adds to an atomic, and Python never unloads a module.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

/// Something that a host's threads work on.
pub struct Owned<T> {
    host: &'static Host,
    /// Only taking and dropping empty it.
    value: Option<T>,
}

impl<T> Owned<T> {
    pub fn get(&mut self) -> PyResult<&mut T> {
        let value = self.value.as_mut().filter(|_| self.host.is_current());
        value.ok_or_else(|| {
            PyRuntimeError::new_err(
                "this was being hashed when the process forked, and cannot go on in the child; \
                 begin it after the fork, or call a hash object's suspend() before",
            )
        })
    }

    pub fn take(mut self) -> PyResult<T> {
        self.get()?;
        Ok(self.value.take().expect("it was there"))
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.host.is_current() {
            mem::forget(self.value.take());
        }
    }
}
