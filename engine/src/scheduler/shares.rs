//! How far each tenant is behind the one that has been served most.

/// Each tenant's service, in bytes of work, where data counts once for each of its algorithms.
pub(super) struct Shares {
    /// By tenant number. One that is not here has had nothing.
    served: Vec<u64>,
    most_served: u64,
    max_lag: u64,
}

impl Shares {
    /// A tenant that was idle or slow is never owed more than `max_lag`.
    pub fn new(max_lag: usize) -> Self {
        Self {
            served: Vec::new(),
            most_served: 0,
            max_lag: max_lag as u64,
        }
    }

    pub fn lag(&self, tenant: usize) -> usize {
        let served = self.served.get(tenant).copied().unwrap_or(0);
        (self.most_served - served).min(self.max_lag) as usize
    }

    pub fn charge(&mut self, tenant: usize, bytes: usize) {
        let served = self.most_served - self.lag(tenant) as u64 + bytes as u64;
        if self.served.len() <= tenant {
            self.served.resize(tenant + 1, 0);
        }
        self.served[tenant] = served;
        self.most_served = self.most_served.max(served);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_tenant_is_owed_only_so_much() {
        let mut shares = Shares::new(100);
        shares.charge(1, 60);
        assert_eq!([1, 2].map(|tenant| shares.lag(tenant)), [0, 60]);
        shares.charge(1, 1000);
        shares.charge(2, 70);
        assert_eq!([1, 2, 3].map(|tenant| shares.lag(tenant)), [0, 30, 100]);
        shares.charge(2, 70);
        assert_eq!([1, 2].map(|tenant| shares.lag(tenant)), [40, 0]);
    }
}
