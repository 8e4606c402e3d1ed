//! Bounds the memory that calls hold, in all.
//!
//! Calls may hold about half of `max_buffered_bytes`. The rest is for what cannot be
//! counted call by call: connections' buffers, the calls' own state, and the allocator's slack.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use hashlane_engine::{Engine, Tenant};
use tonic::Status;

use super::limits::FIXED_BYTES;
use crate::{access::tenants::TenantUsage, replying::status::overloaded};

/// A call that holds no more than this is small.
const SMALL_BYTES: usize = 64 * 1024;

/// What calls may hold, of a server's `max_buffered_bytes`.
pub(crate) fn refusal_bytes(limit: usize) -> usize {
    limit.saturating_sub(FIXED_BYTES) / 2
}

pub(crate) struct Budget {
    limit: usize,
    charged: AtomicUsize,
    engine: Engine,
}

impl Budget {
    pub fn new(limit: usize, engine: Engine) -> Arc<Self> {
        Arc::new(Self {
            limit,
            charged: AtomicUsize::new(0),
            engine,
        })
    }

    pub fn used(&self) -> usize {
        self.charged.load(Relaxed) + self.engine.backlog_bytes()
    }

    /// Past this, no call may become a large one.
    pub fn refusal_bytes(&self) -> usize {
        refusal_bytes(self.limit)
    }

    pub fn charge(self: &Arc<Self>, tenant: Option<Arc<TenantUsage>>) -> Charge {
        Charge {
            budget: self.clone(),
            tenant,
            bytes: 0,
        }
    }
}

/// What one call or reply holds. Dropping it gives that back.
pub(crate) struct Charge {
    budget: Arc<Budget>,
    tenant: Option<Arc<TenantUsage>>,
    bytes: usize,
}

impl Charge {
    /// New large calls are refused first, then those under way, and small ones last.
    pub fn try_set(&mut self, bytes: usize) -> Result<(), Status> {
        if bytes > self.bytes {
            self.check_room(bytes)?;
        }
        self.set(bytes);
        Ok(())
    }

    /// For memory that only makes work faster. It is granted while half of the budget stays free.
    pub fn try_set_spare(&mut self, bytes: usize) -> bool {
        let more = bytes.saturating_sub(self.bytes);
        let is_spare = self.budget.used() + more <= self.budget.refusal_bytes() / 2;
        let is_granted = more == 0 || is_spare;
        if is_granted {
            self.set(bytes);
        }
        is_granted
    }

    fn check_room(&self, bytes: usize) -> Result<(), Status> {
        let budget = &*self.budget;
        let more = bytes - self.bytes;
        let eighths = match (self.bytes > SMALL_BYTES, bytes > SMALL_BYTES) {
            (false, true) => 0,
            (true, _) => 1,
            (false, false) => 2,
        };
        let ceiling = budget.refusal_bytes() + budget.refusal_bytes() / 8 * eighths;
        let Some(free) = ceiling.checked_sub(budget.used() + more) else {
            return Err(overloaded(format!(
                "the server's memory is at its max_buffered_bytes of {}; retry later",
                budget.limit
            )));
        };
        match &self.tenant {
            Some(tenant) if tenant.buffered_bytes() + more > Tenant::most_while_free(free) => {
                let limit = budget.limit;
                Err(tenant.refusal(format!(
                    "holds its share of the server's max_buffered_bytes of {limit}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// For memory that a refusal would not free.
    pub fn set(&mut self, bytes: usize) {
        // Atomic additions wrap, so this also subtracts.
        let change = bytes.wrapping_sub(self.bytes);
        self.budget.charged.fetch_add(change, Relaxed);
        if let Some(tenant) = &self.tenant {
            tenant.charged_bytes.fetch_add(change, Relaxed);
        }
        self.bytes = bytes;
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set(0);
    }
}
