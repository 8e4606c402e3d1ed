//! Who makes one call, what it may use, and how much data it has had hashed.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    task::spawn_blocking,
};
use tonic::Status;

use super::{
    LocalUser,
    tenants::{Tenant, TenantUsage, cores},
};

/// Less JSON than this is converted sooner than another thread would wake.
const SHORT_JSON_BYTES: usize = 8 * 1024;

/// The threads that may compute at once, beside the backends' workers.
static COMPUTING: LazyLock<Arc<Semaphore>> = LazyLock::new(|| Arc::new(Semaphore::new(cores())));

/// What a server knows of a caller.
pub(crate) enum CallerKind {
    /// It failed to authenticate.
    Refused(Status),
    /// The server has no tenants, so the caller may use everything.
    Anyone,
    /// The server asks for no credentials, so the caller gets sources only if it is the server's
    /// own user.
    Local(Arc<LocalUser>),
    /// It may be a web page that uses somebody's browser to reach an open server, so it gets no
    /// source. The text says why it is suspected.
    ForeignPage(&'static str),
    Tenant(Arc<Tenant>),
}

pub(crate) struct Caller {
    pub kind: CallerKind,
    bytes: AtomicU64,
}

impl Caller {
    pub fn new(kind: CallerKind) -> Self {
        Self {
            kind,
            bytes: AtomicU64::new(0),
        }
    }

    pub fn tenant(&self) -> Option<&Arc<Tenant>> {
        match &self.kind {
            CallerKind::Tenant(tenant) => Some(tenant),
            _ => None,
        }
    }

    pub fn usage(&self) -> Option<&Arc<TenantUsage>> {
        self.tenant().map(|tenant| &tenant.usage)
    }

    pub fn check(&self) -> Result<(), Status> {
        match &self.kind {
            CallerKind::Refused(status) => Err(status.clone()),
            _ => Ok(()),
        }
    }

    /// Refuses a caller that may not even learn which sources there are.
    pub fn check_reaches_sources(&self) -> Result<(), Status> {
        match &self.kind {
            CallerKind::ForeignPage(reason) => Err(Status::permission_denied(format!(
                "{reason}; this server asks for no credentials, so it keeps web pages from its sources"
            ))),
            CallerKind::Local(user) => user.check_is_own().map_err(|reason| {
                Status::permission_denied(format!(
                    "{reason}; this server asks for no credentials, so it serves sources only to its own user; \
                     to share them, start it with --token-file or --tenant-file, or else --allow-unauthenticated"
                ))
            }),
            _ => self.check(),
        }
    }

    /// Nothing lists a source to a caller that may not use it.
    pub fn may_use(&self, source: &str) -> bool {
        match &self.kind {
            CallerKind::Anyone => true,
            CallerKind::Local(user) => user.check_is_own().is_ok(),
            CallerKind::Tenant(tenant) => tenant.sources.iter().any(|own| own == source),
            CallerKind::Refused(_) | CallerKind::ForeignPage(_) => false,
        }
    }

    /// Counts data that it sent, or that was read for it.
    pub fn count(&self, bytes: usize) {
        self.bytes.fetch_add(bytes as u64, Relaxed);
        if let Some(usage) = self.usage() {
            usage.bytes.fetch_add(bytes as u64, Relaxed);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    pub fn has_byte_rate(&self) -> bool {
        self.usage()
            .is_some_and(|usage| usage.throttle.rate().is_some())
    }

    /// `None` if no other tenant is calling.
    pub async fn turn(&self) -> Option<OwnedSemaphorePermit> {
        self.usage()?.turns.take().await
    }

    /// Runs work in its tenant's turn, and on a thread that serves no connection. The turn lasts
    /// until the work has ended, so cancelling gains nothing.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Status> {
        let turn = self.turn().await;
        let thread = COMPUTING.clone().acquire_owned().await;
        let task = spawn_blocking(move || {
            let _held = (turn, thread);
            work()
        });
        task.await.map_err(|_| Status::internal("the call crashed"))
    }

    /// As `compute`, for converting this many bytes from or to JSON.
    pub async fn convert<T: Send + 'static>(
        &self,
        len: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Status> {
        match len {
            ..SHORT_JSON_BYTES => Ok(work()),
            _ => Box::pin(self.compute(work)).await,
        }
    }

    /// Waits until its tenant's rate lets these bytes pass. Dropping the future loses nothing.
    pub async fn pay(&self, unpaid: &mut usize) {
        if let Some(usage) = self.usage() {
            usage.throttle.pay(unpaid).await;
        }
    }
}
