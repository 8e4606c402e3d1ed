use std::sync::Arc;

use antidote::Mutex;

use crate::{activity::Activity, tenant::Tenant};

/// For whom requests are made.
#[derive(Clone, Default)]
pub(crate) struct Caller {
    pub tenant: Option<Tenant>,
    /// Kept only for a call that a log or a trace will report.
    pub activity: Option<Arc<Mutex<Activity>>>,
}

impl Caller {
    pub fn tenant_number(&self) -> usize {
        self.tenant.as_ref().map_or(0, |tenant| tenant.0.number)
    }

    pub fn note(&self, change: impl FnOnce(&mut Activity)) {
        if let Some(activity) = &self.activity {
            change(&mut activity.lock());
        }
    }
}
