//! Those who share an engine fairly.

use std::sync::Arc;

use crate::backlog::{Backlog, Counter};

/// One of those who share an engine. Turns go to tenants first, and then to their requests.
#[derive(Clone)]
pub struct Tenant(pub(crate) Arc<TenantState>);

pub(crate) struct TenantState {
    /// From 1, since 0 stands for the requests that have no tenant.
    pub number: usize,
    /// Its part of each backend's backlog.
    pub backlogs: Vec<Backlog>,
    pub shared_data: Counter,
}

impl Tenant {
    /// Its part of the engine's `backlog_bytes`.
    pub fn backlog_bytes(&self) -> usize {
        let unshared: usize = self.0.backlogs.iter().map(Backlog::unshared_bytes).sum();
        unshared + self.0.shared_data.bytes()
    }

    /// The most that one tenant may hold of something, of which this much is free. So one tenant
    /// gets two thirds, two get two fifths each, and there is always some left for the next.
    pub fn most_while_free(free: usize) -> usize {
        free.saturating_mul(2)
    }
}
