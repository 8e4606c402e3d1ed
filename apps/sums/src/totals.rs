//! Counts findings.

use std::{collections::BTreeMap, path::PathBuf};

use hashlane_hashes::Algorithm;

use crate::{
    finding::{Finding, Proof, Status, Verdict},
    list::Respelling,
};

/// Some files.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    /// How many.
    pub files: u64,
    /// The sizes that are known, together.
    pub bytes: u64,
}

impl Amount {
    fn add(&mut self, finding: &Finding) {
        self.files += 1;
        self.bytes = self.bytes.saturating_add(finding.size_bytes.unwrap_or(0));
    }
}

/// What some findings come to. It does not depend on their order.
#[derive(Default)]
pub struct Totals {
    by_status: BTreeMap<Status, Amount>,
    /// The matches, by what they rest on.
    pub proofs: Vec<(Proof, Algorithm, Amount)>,
    /// The files that only a weak digest matched.
    pub only_weak: u64,
    /// How many files were found in each way, and the first by name.
    pub respelled: BTreeMap<Respelling, (u64, PathBuf)>,
}

impl Totals {
    /// Counts one more.
    pub fn add(&mut self, finding: &Finding) {
        self.by_status
            .entry(finding.verdict.status())
            .or_default()
            .add(finding);
        if let Verdict::Matched(by) = finding.verdict {
            self.only_weak += u64::from(by.is_only_weak);
            self.proved(by.proof, by.algorithm).add(finding);
        }
        if let Some(respelled) = &finding.respelled {
            let entry = self.respelled.entry(respelled.how);
            let (count, first) = entry.or_insert_with(|| (0, finding.path.clone()));
            *count += 1;
            if finding.path < *first {
                first.clone_from(&finding.path);
            }
        }
    }

    /// The files of one status.
    pub fn of(&self, status: Status) -> Amount {
        self.by_status.get(&status).copied().unwrap_or_default()
    }

    /// How many files matched by this algorithm.
    pub(crate) fn matches_by(&self, algorithm: Algorithm) -> u64 {
        let alike = self.proofs.iter().filter(|&&(_, own, _)| own == algorithm);
        alike.map(|(.., amount)| amount.files).sum()
    }

    fn proved(&mut self, proof: Proof, algorithm: Algorithm) -> &mut Amount {
        let rank =
            |proof, algorithm: Algorithm| (proof, algorithm.row_index(), algorithm.digest_bits());
        let found = self
            .proofs
            .binary_search_by_key(&rank(proof, algorithm), |&(proof, algorithm, _)| {
                rank(proof, algorithm)
            });
        let place = found.unwrap_or_else(|place| {
            self.proofs
                .insert(place, (proof, algorithm, Amount::default()));
            place
        });
        &mut self.proofs[place].2
    }
}
