//! The books of one run: which names are its own, which are done, and whether it passes.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use hashlane_files::{Bookmarks, Order, Shard};
use hashlane_hashes::Algorithm;
use hashlane_storage::cause;

use super::{
    format::{End, now},
    journal::Journal,
    tally::Tally,
};
use crate::{
    account::Policy,
    finding::{Finding, OnProgress, Progress, Verdict},
    list::{Cause, Note},
    sorter::{Sorted, Sorter},
    walk::PassedOver,
};

/// Every finding of a run goes through it.
pub struct Ledger {
    policy: Policy,
    pub(crate) shard: Shard,
    journal: Option<Journal>,
    tally: Tally,
    /// The list in hand.
    list: PathBuf,
    list_faults: Vec<Finding>,
    pub(crate) passed_over: PassedOver,
    /// How many lines the findings of earlier runs answer for.
    pub(crate) resumed_lines: u64,
    /// What the last untagged line of theirs turned out to be of.
    pub(crate) resumed_guess: Option<Algorithm>,
}

/// The keys that earlier runs have finished.
pub(crate) struct Done(Sorted<()>);

impl Done {
    /// The keys must be asked for in their order.
    pub fn has(&mut self, key: &[u8]) -> Result<bool> {
        Ok(!self.0.take(key)?.is_empty())
    }
}

impl Ledger {
    /// The journal is that of this shard.
    pub fn new(policy: Policy, shard: Shard, journal: Option<Journal>) -> Self {
        Self {
            policy,
            shard,
            journal,
            tally: Tally::new(policy),
            list: PathBuf::new(),
            list_faults: Vec::new(),
            passed_over: PassedOver::default(),
            resumed_lines: 0,
            resumed_guess: None,
        }
    }

    /// What the walk has passed over, as far as this shard answers for it.
    pub fn passed_over(&self) -> PassedOver {
        self.passed_over
    }

    /// What the files must be read with, so that a later run goes on inside the large ones.
    pub fn bookmarks(&self) -> Option<Arc<dyn Bookmarks>> {
        self.journal.as_ref().map(Journal::bookmarks)
    }

    /// A finding that waits for its turn would be lost in a crash.
    pub(crate) fn order(&self) -> Order {
        match self.journal {
            Some(_) => Order::AsReady,
            None => Order::InTurn,
        }
    }

    /// Whether the line of this name is this shard's. If not, it needs no finding.
    pub(crate) fn takes_line(&mut self, name: &[u8]) -> bool {
        let is_own = self.shard.has_name(name);
        if !is_own {
            self.exclude_line();
        }
        is_own
    }

    pub(crate) fn exclude_line(&mut self) {
        self.tally.account.exclude_line();
    }

    /// For names that are in no list.
    pub(crate) fn expect(&mut self, line_count: u64) {
        self.tally.account.expect(line_count);
    }

    /// Tells the findings of earlier runs again. It comes before any new one.
    pub(crate) fn resume(
        &mut self,
        key_of: impl Fn(&Finding) -> Vec<u8>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Done> {
        let mut keys = Sorter::default();
        if let Some(journal) = &mut self.journal {
            journal.resume(|finding| {
                keys.push(&key_of(&finding), &())?;
                self.resumed_lines += finding.line_count;
                if let Verdict::Matched(by) = finding.verdict
                    && by.is_guess
                {
                    self.resumed_guess = Some(by.algorithm);
                }
                let told = self.tally.enter(finding).map(Progress::Finding);
                told.map_or(Ok(()), &mut *on_progress)
            })?;
        }
        on_progress(Progress::Pause)?;
        Ok(Done(keys.finish()?))
    }

    /// Enters it, and passes it on unless it has to wait for the end.
    pub(crate) fn enter(
        &mut self,
        progress: Progress,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<()> {
        match progress {
            Progress::Finding(finding) => {
                if let Some(journal) = &self.journal {
                    journal.append(&finding)?;
                }
                let told = self.tally.enter(finding).map(Progress::Finding);
                told.map_or(Ok(()), on_progress)
            }
            Progress::Note(note) => {
                self.enter_note(&note);
                let is_cut_off = self.journal.is_some() && matches!(note, Note::End(Err(_)));
                on_progress(Progress::Note(note))?;
                ensure!(!is_cut_off, "a list could not be read to its end");
                Ok(())
            }
            Progress::Pause => {
                self.journal.as_ref().map_or(Ok(()), Journal::flush)?;
                on_progress(progress)
            }
            Progress::Output(_) => on_progress(progress),
        }
    }

    fn enter_note(&mut self, note: &Note) {
        self.tally.account.enter_note(note);
        if let Note::Begin(list) = note {
            self.list.clone_from(list);
        }
        if self.journal.is_none() || !self.policy.fails_on(note) {
            return;
        }
        let of_line = |number: &u64, cause: &Cause| {
            format!("line {number} of {}: {cause}", self.list.display())
        };
        let (file, fault) = match note {
            Note::Begin(_) | Note::Signed => return,
            Note::Prose(number) => (None, of_line(number, &Cause::Damaged)),
            Note::Unsigned(number) => (None, of_line(number, &Cause::Unsigned)),
            Note::Unchecked(line) => (line.path.as_ref(), of_line(&line.number, &line.cause)),
            Note::Flawed(flaw) => (None, flaw.to_string()),
            Note::End(Ok(_)) => (None, "it has no checksum".into()),
            Note::End(Err(error)) => (None, cause(error)),
        };
        let path = file.unwrap_or(&self.list).clone();
        self.list_faults
            .push(Finding::new(path, Verdict::Unchecked(fault), 0));
    }

    /// Tells the findings that had to wait, finishes the journal, and returns whether the run has passed.
    pub fn close(mut self, on_progress: &mut OnProgress<'_>) -> Result<bool> {
        self.journal.as_ref().map_or(Ok(()), Journal::flush)?;
        for finding in self.tally.settle() {
            on_progress(Progress::Finding(finding))?;
        }
        on_progress(Progress::Pause)?;
        let account = &self.tally.account;
        if let Some(journal) = self.journal {
            journal.close(End {
                finished: now(),
                line_count: account.due_lines(),
                passed_over: self.passed_over,
                list_faults: self.list_faults,
            })?;
        }
        Ok(match self.shard.count {
            0 | 1 => account.passes(),
            _ => account.is_clean(),
        })
    }
}
