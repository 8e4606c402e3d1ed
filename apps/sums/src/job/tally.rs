//! Enters findings in an account, and holds back those that may still pair.

use std::{collections::HashSet, mem};

use crate::{
    account::{Account, Policy},
    finding::{Finding, Status},
    pairing::{may_pair, pair},
};

pub(super) struct Tally {
    pub account: Account,
    unpaired: Vec<Finding>,
    /// The unreadable names that no line has. Each shard and each run meets an unlistable folder.
    unreadable: HashSet<Vec<u8>>,
}

impl Tally {
    pub fn new(policy: Policy) -> Self {
        Self {
            account: Account::new(policy),
            unpaired: Vec::new(),
            unreadable: HashSet::new(),
        }
    }

    /// Gives the finding back if it is final, and no repetition.
    pub fn enter(&mut self, finding: Finding) -> Option<Finding> {
        if may_pair(&finding) {
            self.unpaired.push(finding);
            return None;
        }
        let may_repeat = finding.line_count == 0 && finding.verdict.status() == Status::Unreadable;
        if may_repeat && !self.unreadable.insert(finding.name().into()) {
            return None;
        }
        self.account.enter(&finding);
        Some(finding)
    }

    /// Gives the findings that were held back.
    pub fn settle(&mut self) -> Vec<Finding> {
        let settled = pair(mem::take(&mut self.unpaired));
        for finding in &settled {
            self.account.enter(finding);
        }
        settled
    }
}
