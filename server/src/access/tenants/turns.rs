//! Turns at the work that no scheduler of lanes sees: listing, opening, and reading JSON or keys.
//!
//! While other tenants are calling, each may keep half of the cores at such work. Alone, it has all.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A tenant that has called within this time is likely to call again.
const RECENT: Duration = Duration::from_secs(2);

/// The two tenants that were active last, the latest first. All tenants share it.
#[derive(Clone, Default)]
pub(crate) struct RecentTenants(Arc<Mutex<[Option<Visit>; 2]>>);

#[derive(Clone, Copy)]
struct Visit {
    tenant: usize,
    time: Instant,
}

/// One tenant's.
pub(crate) struct Turns {
    permits: Arc<Semaphore>,
    recent: RecentTenants,
}

impl Turns {
    pub fn new(recent: RecentTenants) -> Self {
        Self {
            permits: Arc::new(Semaphore::new(cores().div_ceil(2))),
            recent,
        }
    }

    /// Notes that the tenant is active. Returns whether another one is too.
    pub fn visit(&self) -> bool {
        let visit = Visit {
            tenant: Arc::as_ptr(&self.permits).addr(),
            time: Instant::now(),
        };
        let [latest, other] = &mut *self.recent.0.lock();
        if let Some(earlier) = latest
            .replace(visit)
            .filter(|earlier| earlier.tenant != visit.tenant)
        {
            *other = Some(earlier);
        }
        other.is_some_and(|other| visit.time.saturating_duration_since(other.time) < RECENT)
    }

    /// `None` if the tenant is alone.
    pub async fn take(&self) -> Option<OwnedSemaphorePermit> {
        match self.visit() {
            true => self.permits.clone().acquire_owned().await.ok(),
            false => None,
        }
    }
}

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_tenant_takes_turns_only_beside_another() {
        let recent = RecentTenants::default();
        let [first, second] = [recent.clone(), recent].map(Turns::new);
        assert!(first.take().await.is_none() && first.take().await.is_none());
        second.visit();
        assert!(first.take().await.is_some() && first.take().await.is_some());
    }
}
