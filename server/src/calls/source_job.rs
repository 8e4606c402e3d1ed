//! A job on a source, within the limits of the server and of the caller's tenant.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use hashlane_engine::Engine;
use hashlane_files::{Effort, Error, SourceJob, Sponsor};
use hashlane_hashes::Quoted;
use hashlane_storage::Room;
use hashlane_types::{ObjectError, ObjectFailure, ObjectPage, Objects, Request};
use prometheus_client::metrics::counter::Counter;
use tokio::sync::{OwnedSemaphorePermit, SemaphorePermit};
use tonic::{Code, Status};

use crate::{
    access::{
        caller::Caller,
        sources::{JOB_BYTES, ServedSource},
        tenants::{self, Permit, ReadersGuard},
    },
    admission::{
        budget::{Budget, Charge},
        call::Call,
    },
    replying::status::{from_engine, overloaded},
};

/// What a path costs beyond its bytes.
const PATH_OVERHEAD_BYTES: usize = 64;
/// Against a tenant's rate, a file and a listed name count as the data that takes as long to hash.
const FILE_COST_BYTES: usize = 2048;
const NAME_COST_BYTES: usize = 256;

/// The right to work on a source, for as long as it is kept.
pub(super) struct Admission<'a> {
    pub served: &'a ServedSource,
    pub sponsor: Arc<dyn Sponsor>,
    _charge: Charge,
    /// It comes before the permits, so that it is dropped before another job is admitted.
    _throttled: Option<tenants::OpenJob<'a>>,
    _permits: (Option<Permit<'a>>, (Permit<'a>, SemaphorePermit<'a>)),
}

pub(super) struct AdmittedJob<'a> {
    pub job: SourceJob<Engine>,
    admission: Admission<'a>,
}

/// Charges a job's work to its caller.
struct CallerPays {
    caller: Arc<Caller>,
    budget: Arc<Budget>,
    source_bytes: Counter,
    _readers_guard: Option<ReadersGuard>,
}

impl Sponsor for CallerPays {
    fn pay(&self, effort: Effort) -> BoxFuture<'_, ()> {
        self.source_bytes.inc_by(effort.bytes as u64);
        self.caller.count(effort.bytes);
        let cost = effort.bytes + effort.files * FILE_COST_BYTES + effort.names * NAME_COST_BYTES;
        async move {
            if let Some(usage) = self.caller.usage() {
                usage.throttle.pay_for_read(cost).await;
            }
        }
        .boxed()
    }

    fn turn(&self) -> BoxFuture<'_, Option<OwnedSemaphorePermit>> {
        self.caller.turn().boxed()
    }

    fn room(&self) -> Room {
        let mut charge = self.budget.charge(self.caller.usage().cloned());
        Box::new(move |bytes| charge.try_set_spare(bytes))
    }
}

impl<'a> Admission<'a> {
    /// The job holds `more_bytes` of memory beyond what any does.
    pub async fn to(call: &'a Call, source: &str, more_bytes: usize) -> Result<Self, Status> {
        let sources = &call.state.sources;
        let tenant = call.caller.tenant();
        let served = sources.find(source, &call.caller)?;
        call.source.get_or_init(|| source.into());
        let tenant_permit = tenant
            .map(|tenant| tenant.admit_source_job(sources.free_jobs()))
            .transpose()?;
        let permits = (tenant_permit, sources.admit(served)?);
        let mut charge = call.charge();
        charge.try_set(JOB_BYTES + more_bytes)?;

        if let Some(tenant) = tenant {
            tenant.usage.throttle.settle().await;
        }

        let throttled = tenant.map(|tenant| tenant.usage.throttle.begin_job());
        let sponsor = Arc::new(CallerPays {
            caller: call.caller.clone(),
            budget: call.state.budget.clone(),
            source_bytes: served.counters.bytes.clone(),
            _readers_guard: throttled.as_ref().map(tenants::OpenJob::readers_guard),
        });
        Ok(Self {
            served,
            sponsor,
            _charge: charge,
            _throttled: throttled,
            _permits: permits,
        })
    }
}

impl<'a> AdmittedJob<'a> {
    pub async fn start(call: &'a Call, request: Request, objects: Objects) -> Result<Self, Status> {
        let paths = objects.paths.iter().flatten();
        let path_bytes = paths.map(|path| path.len() + PATH_OVERHEAD_BYTES).sum();
        let admission = Admission::to(call, &objects.source, path_bytes).await?;
        let sponsor = admission.sponsor.clone();
        let readers = call
            .caller
            .tenant()
            .map_or(&call.state.sources.readers, |tenant| &tenant.readers)
            .clone();
        let has_patterns = !objects.exclude.is_empty();
        let engine = call.engine.clone();
        let source = admission.served.source.clone();
        let new_job = move || {
            let backends = engine.backends();
            SourceJob::new(
                engine, &backends, request, source, objects, readers, sponsor,
            )
        };
        let job = match has_patterns {
            true => call.caller.compute(new_job).await?,
            false => new_job(),
        };
        Ok(Self {
            job: job.map_err(from_engine)?,
            admission,
        })
    }

    pub async fn next_page(&mut self) -> Result<Option<ObjectPage>, Status> {
        let Some(page) = self.job.next_page().await.map_err(from_job)? else {
            return Ok(None);
        };
        self.admission.served.check_answers()?;
        let failed = page
            .objects
            .iter()
            .filter(|object| object.outcome.is_err())
            .count();
        let counters = &self.admission.served.counters;
        counters.failed.inc_by(failed as u64);
        counters.hashed.inc_by((page.objects.len() - failed) as u64);
        Ok(Some(page))
    }
}

/// For a call whose only object has failed.
pub(super) fn from_object(name: &[u8], error: &ObjectError) -> Status {
    let code = match error.kind {
        ObjectFailure::Missing => Code::NotFound,
        ObjectFailure::Denied => Code::PermissionDenied,
        _ => Code::FailedPrecondition,
    };
    Status::new(
        code,
        format!("{}: {error}", Quoted(&String::from_utf8_lossy(name))),
    )
}

pub(super) fn from_job(error: Error<hashlane_engine::Error>) -> Status {
    use hashlane_storage::Error::{Exhausted, Unavailable};
    match error {
        Error::Hasher(error) => from_engine(error),
        Error::Source(Unavailable(_)) => Status::unavailable(error.to_string()),
        Error::Source(Exhausted(_)) => overloaded(error.to_string()),
        Error::Source(_) => Status::failed_precondition(error.to_string()),
    }
}
