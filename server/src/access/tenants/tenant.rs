//! One tenant: what it may use, and what it holds.

use std::sync::{
    Arc,
    atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use hashlane_engine::Tenant as EngineTenant;
use hashlane_files::SharedReaders;
use tonic::Status;

use super::{throttle::Throttle, turns::Turns};
use crate::replying::status::{CODE_NAMES, overloaded};

/// A tenant as one version of the file has it.
pub(crate) struct Tenant {
    pub max_streams: Option<u64>,
    pub sources: Vec<String>,
    pub readers: SharedReaders,
    pub usage: Arc<TenantUsage>,
}

impl Tenant {
    /// Takes a permit for one more open call. The server has `free` permits left, of `all`.
    pub fn admit(&self, free: usize, all: usize) -> Result<Permit<'_>, Status> {
        let (limit, name) = match self.max_streams {
            Some(limit) if limit < all as u64 => (limit as usize, "its max_streams"),
            _ => (share_of(free), "its share of the server's max_streams"),
        };
        let refusal = |open| format!("has {open} calls open, which is {name}");
        self.usage
            .streams
            .take(limit)
            .map_err(|open| self.usage.refusal(refusal(open)))
    }

    /// The same for a job that reads a source.
    pub fn admit_source_job(&self, free: usize) -> Result<Permit<'_>, Status> {
        let refusal = |open| format!("has {open} calls on sources open, which is its share");
        self.usage
            .source_jobs
            .take(share_of(free))
            .map_err(|open| self.usage.refusal(refusal(open)))
    }
}

/// With none free, one that holds none is left to the server's own refusal.
pub(crate) fn share_of(free: usize) -> usize {
    EngineTenant::most_while_free(free).max(1)
}

/// What one tenant holds and has done. It outlives each version of the tenant file.
pub(crate) struct TenantUsage {
    pub name: String,
    pub in_engine: hashlane_engine::Tenant,
    pub readers: SharedReaders,
    pub throttle: Throttle,
    pub turns: Turns,
    pub streams: Permits,
    pub source_jobs: Permits,
    /// Its part of the memory budget, without its backlog.
    pub charged_bytes: AtomicUsize,
    pub bytes: AtomicU64,
    /// Its calls that have ended, by status code.
    pub calls: [AtomicU64; CODE_NAMES.len()],
    pub refusals: AtomicU64,
}

impl TenantUsage {
    pub fn new(
        name: &str,
        in_engine: hashlane_engine::Tenant,
        readers: SharedReaders,
        turns: Turns,
    ) -> Self {
        Self {
            name: name.into(),
            in_engine,
            readers,
            throttle: Throttle::new(),
            turns,
            streams: Permits::default(),
            source_jobs: Permits::default(),
            charged_bytes: AtomicUsize::new(0),
            bytes: AtomicU64::new(0),
            calls: Default::default(),
            refusals: AtomicU64::new(0),
        }
    }

    pub fn buffered_bytes(&self) -> usize {
        self.charged_bytes.load(Relaxed) + self.in_engine.backlog_bytes()
    }

    /// Counts a refusal at one of its own limits. `state` completes a sentence about the tenant.
    pub fn refusal(&self, state: String) -> Status {
        self.refusals.fetch_add(1, Relaxed);
        overloaded(format!("tenant {} {state}; retry later", self.name))
    }
}

/// A count of open calls, whose limit may change.
#[derive(Default)]
pub(crate) struct Permits(AtomicUsize);

/// Dropping it gives the permit back.
pub(crate) struct Permit<'a>(&'a Permits);

impl Permits {
    pub fn taken(&self) -> usize {
        self.0.load(Relaxed)
    }

    /// The error says how many are taken.
    pub fn take(&self, limit: usize) -> Result<Permit<'_>, usize> {
        let one_more = |taken| (taken < limit).then_some(taken + 1);
        self.0
            .fetch_update(Relaxed, Relaxed, one_more)
            .map(|_| Permit(self))
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Relaxed);
    }
}
