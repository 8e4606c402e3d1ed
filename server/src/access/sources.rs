//! The sources that the operator has named. Callers know them only by those names.

use std::collections::BTreeMap;

use hashlane_files::{READER_BYTES, SharedReaders};
use hashlane_hashes::Quoted;
use hashlane_storage::Source;
use tokio::sync::{Semaphore, SemaphorePermit};
use tonic::Status;

use super::caller::Caller;
use crate::{replying::status::overloaded, watching::metrics::SourceCounters};

/// What a job is charged for its own reader, and for its tasks and results.
pub(crate) const JOB_BYTES: usize = 2 * READER_BYTES;

pub(crate) struct Sources {
    by_name: BTreeMap<String, (Source, SourceCounters)>,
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
                .map(|(name, source)| (name, (source, SourceCounters::default())))
                .collect(),
            readers: SharedReaders::within(budget_bytes.min(max_backlog_bytes) / 2),
            jobs: Semaphore::new(max_jobs),
            max_jobs,
        }
    }

    pub fn free_jobs(&self) -> usize {
        self.jobs.available_permits()
    }

    /// Takes a permit for one more job, or refuses at once.
    pub fn admit(&self) -> Result<SemaphorePermit<'_>, Status> {
        self.jobs.try_acquire().map_err(|_| {
            overloaded(format!(
                "the server has {} calls on sources open, which is all that its max_buffered_bytes allows; retry later",
                self.max_jobs
            ))
        })
    }

    /// The sources that the caller may use, or with `None` all of them.
    pub fn open_to(
        &self,
        caller: Option<&Caller>,
    ) -> impl Iterator<Item = (&str, &Source, &SourceCounters)> {
        let all = self
            .by_name
            .iter()
            .map(|(name, (source, counters))| (&**name, source, counters));
        all.filter(move |(name, ..)| caller.is_none_or(|caller| caller.may_use(name)))
    }

    pub fn find(&self, name: &str, caller: &Caller) -> Result<&(Source, SourceCounters), Status> {
        caller.check_reaches_sources()?;
        let found = self.by_name.get(name);
        if let Some(found) = found.filter(|_| caller.may_use(name)) {
            return Ok(found);
        }
        let names: Vec<_> = self.open_to(Some(caller)).map(|(name, ..)| name).collect();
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
