//! The sources that the operator has named. Callers know them only by those names.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use hashlane_files::{READER_BYTES, SharedReaders};
use hashlane_hashes::Quoted;
use hashlane_storage::Source;
use tokio::sync::{Semaphore, SemaphorePermit};
use tonic::Status;

use super::{
    caller::Caller,
    tenants::{Permit, Permits, share_of},
};
use crate::{replying::status::overloaded, watching::metrics::SourceCounters};

/// What a job is charged for its own reader, and for its tasks and results.
pub(crate) const JOB_BYTES: usize = 2 * READER_BYTES;

pub(crate) struct ServedSource {
    pub name: String,
    pub source: Source,
    pub counters: SourceCounters,
    jobs: Permits,
    is_stuck: AtomicBool,
}

impl ServedSource {
    /// As the last [`watch`](Self::watch) found it.
    pub fn is_stuck(&self) -> bool {
        self.is_stuck.load(Relaxed)
    }

    /// Looks whether it is stuck, and logs a change.
    pub fn watch(&self) {
        let is_stuck = self.source.is_stuck();
        match (self.is_stuck.swap(is_stuck, Relaxed), is_stuck) {
            (false, true) => tracing::error!(source = %self.name, "the source is stuck"),
            (true, false) => tracing::info!(source = %self.name, "the source is no longer stuck"),
            _ => {}
        }
    }

    /// A bucket's calls are left to wait out its retry time.
    pub fn check_answers(&self) -> Result<(), Status> {
        if self.is_stuck() && self.source.bucket().is_none() {
            let name = &self.name;
            return Err(Status::unavailable(format!(
                "source {name} is stuck: its volume does not answer"
            )));
        }
        Ok(())
    }
}

pub(crate) struct Sources {
    by_name: BTreeMap<String, ServedSource>,
    pub readers: SharedReaders,
    jobs: Semaphore,
    max_jobs: usize,
}

impl Sources {
    /// Of what all calls may hold, the shared readers get a half and the jobs a quarter. The rest
    /// stays free for calls that bring their data.
    pub fn new(
        sources: BTreeMap<String, Source>,
        budget_bytes: usize,
        max_backlog_bytes: usize,
    ) -> Self {
        let max_jobs = (budget_bytes / 4 / JOB_BYTES).max(1);
        Self {
            by_name: sources
                .into_iter()
                .map(|(name, source)| {
                    let served = ServedSource {
                        name: name.clone(),
                        source,
                        counters: SourceCounters::default(),
                        jobs: Permits::default(),
                        is_stuck: AtomicBool::new(false),
                    };
                    (name, served)
                })
                .collect(),
            readers: SharedReaders::within(budget_bytes.min(max_backlog_bytes) / 2),
            jobs: Semaphore::new(max_jobs),
            max_jobs,
        }
    }

    pub fn free_jobs(&self) -> usize {
        self.jobs.available_permits()
    }

    /// Takes the permits for one more job, or refuses at once. One source of several gets only a
    /// share, since its jobs pile up if it hangs.
    pub fn admit<'a>(
        &'a self,
        served: &'a ServedSource,
    ) -> Result<(Permit<'a>, SemaphorePermit<'a>), Status> {
        served.check_answers()?;
        let most = match self.by_name.len() {
            1 => usize::MAX,
            _ => share_of(self.free_jobs()),
        };
        let of_source = served.jobs.take(most).map_err(|open| {
            overloaded(format!(
                "source {} has {open} calls open, which is its share; retry later",
                served.name
            ))
        })?;
        let of_server = self.jobs.try_acquire().map_err(|_| {
            overloaded(format!(
                "the server has {} calls on sources open, which is all that its max_buffered_bytes allows; retry later",
                self.max_jobs
            ))
        })?;
        Ok((of_source, of_server))
    }

    /// The sources that the caller may use, or with `None` all of them.
    pub fn open_to(&self, caller: Option<&Caller>) -> impl Iterator<Item = &ServedSource> {
        let all = self.by_name.values();
        all.filter(move |served| caller.is_none_or(|caller| caller.may_use(&served.name)))
    }

    pub fn find(&self, name: &str, caller: &Caller) -> Result<&ServedSource, Status> {
        caller.check_reaches_sources()?;
        let found = self.by_name.get(name);
        if let Some(found) = found.filter(|_| caller.may_use(name)) {
            return Ok(found);
        }
        let names: Vec<_> = self
            .open_to(Some(caller))
            .map(|served| &*served.name)
            .collect();
        let choices = match (&names[..], caller.usage()) {
            ([], Some(tenant)) => format!("tenant {} has no sources", tenant.name),
            ([], None) => "the server was started without --source".into(),
            _ => format!("choose {}", names.join(", ")),
        };
        let name = Quoted(name);
        Err(match found {
            Some(_) => {
                Status::permission_denied(format!("source {name} is not the tenant's; {choices}"))
            }
            None => Status::not_found(format!("unknown source {name}; {choices}")),
        })
    }
}
