//! A job on a source, within the limits of the server and of the caller's tenant.

use futures_util::FutureExt;
use hashlane_engine::Engine;
use hashlane_files::{Error, SourceJob};
use hashlane_types::{ObjectPage, Objects, Request};
use tokio::sync::SemaphorePermit;
use tonic::Status;

use crate::{
    access::{sources::JOB_BYTES, tenants},
    admission::{budget::Charge, call::Call},
    replying::status::{from_engine, overloaded},
    watching::metrics::SourceCounters,
};

/// What a path costs beyond its bytes.
const PATH_OVERHEAD_BYTES: usize = 64;

pub(super) struct AdmittedJob<'a> {
    pub job: SourceJob<Engine>,
    counters: &'a SourceCounters,
    charge: Charge,
    held_bytes: usize,
    /// It comes before the permits, so that it is dropped before another job is admitted.
    _throttled: Option<tenants::OpenJob<'a>>,
    _permits: (Option<tenants::Permit<'a>>, SemaphorePermit<'a>),
}

impl<'a> AdmittedJob<'a> {
    pub async fn start(call: &'a Call, request: Request, objects: Objects) -> Result<Self, Status> {
        let sources = &call.state.sources;
        let tenant = call.caller.tenant();
        let (source, counters) = sources.find(&objects.source, &call.caller)?;
        call.source.get_or_init(|| objects.source.clone());
        let paths = objects.paths.iter().flatten();
        let held_bytes = JOB_BYTES
            + paths
                .map(|path| path.len() + PATH_OVERHEAD_BYTES)
                .sum::<usize>();
        let tenant_permit = tenant
            .map(|tenant| tenant.admit_source_job(sources.free_jobs()))
            .transpose()?;
        let permits = (tenant_permit, sources.admit()?);
        let mut charge = call.charge();
        charge.try_set(held_bytes)?;

        if let Some(tenant) = tenant {
            tenant.usage.throttle.settle().await;
        }

        let throttled = tenant.map(|tenant| tenant.usage.throttle.begin_job());
        let readers_guard = throttled.as_ref().map(tenants::OpenJob::readers_guard);
        let bytes_read = counters.bytes.clone();
        let caller = call.caller.clone();
        let on_read = move |bytes: usize| {
            let _held = &readers_guard;
            let usage = caller.usage().cloned();
            bytes_read.inc_by(bytes as u64);
            caller.count(bytes);
            async move {
                if let Some(usage) = usage {
                    usage.throttle.pay_for_read(bytes).await;
                }
            }
            .boxed()
        };
        let readers = tenant.map_or(&sources.readers, |tenant| &tenant.readers);
        let job = SourceJob::new(
            call.engine.clone(),
            &call.engine.backends(),
            request,
            source.clone(),
            objects,
            readers.clone(),
            Box::new(on_read),
        );
        Ok(Self {
            job: job.map_err(from_engine)?,
            counters,
            charge,
            held_bytes,
            _throttled: throttled,
            _permits: permits,
        })
    }

    pub async fn next_page(&mut self) -> Result<Option<ObjectPage>, Status> {
        let Some(page) = self.job.next_page().await.map_err(from_job)? else {
            return Ok(None);
        };
        self.charge
            .try_set(self.held_bytes + self.job.listed_bytes())?;
        let failed = page
            .objects
            .iter()
            .filter(|object| object.outcome.is_err())
            .count();
        self.counters.failed.inc_by(failed as u64);
        self.counters
            .hashed
            .inc_by((page.objects.len() - failed) as u64);
        Ok(Some(page))
    }
}

/// The value of `field` or of `field_bytes`, whichever is set.
pub(super) fn text_or_bytes<T>(field: &str, text: Vec<T>, bytes: Vec<T>) -> Result<Vec<T>, Status> {
    match (text.is_empty(), bytes.is_empty()) {
        (true, _) => Ok(bytes),
        (_, true) => Ok(text),
        _ => Err(Status::invalid_argument(format!(
            "set {field} or {field}_bytes, and not both"
        ))),
    }
}

fn from_job(error: Error<hashlane_engine::Error>) -> Status {
    use hashlane_storage::Error::{Exhausted, Unavailable};
    match error {
        Error::Hasher(error) => from_engine(error),
        Error::Source(Unavailable(_)) => Status::unavailable(error.to_string()),
        Error::Source(Exhausted(_)) => overloaded(error.to_string()),
        Error::Source(_) => Status::failed_precondition(error.to_string()),
    }
}
