//! A check, an audit or a comparison that can be split into shards, and goes on after a crash.
//!
//! A [`Ledger`] takes the findings of one run, and appends them to its [`Journal`]. A [`Report`] joins
//! the journals of all the shards.

mod format;
mod journal;
mod ledger;
mod report;
mod tally;

use serde::{Deserialize, Serialize};

pub(crate) use self::ledger::Done;
pub use self::{
    format::{Refusal, is_journal},
    journal::Journal,
    ledger::Ledger,
    report::{Outcome, Report},
};
use crate::account::Policy;

/// What a job does.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It checks the files that some lists name.
    Check,
    /// It compares folders with lists.
    Audit,
    /// It compares two places.
    Comparison,
}

/// All that the findings depend on, but for the files. Journals go together only if theirs are equal.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// What it does.
    pub kind: Kind,
    /// Where the files are.
    pub places: Vec<Subject>,
    /// Its lists, with their digests.
    pub lists: Vec<Subject>,
    /// The flags that can change a finding.
    pub options: Vec<String>,
    /// What fails it.
    pub policy: Policy,
}

/// A folder, a bucket or a list.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    /// As the user wrote it.
    pub name: String,
    /// What tells it from another of that name.
    pub identity: String,
}

impl Job {
    /// In what it is not the other job, if in anything.
    fn difference(&self, other: &Self) -> Option<String> {
        let of_subjects = |own: &[Subject], others: &[Subject]| {
            let described = |subjects: &[Subject]| {
                let each = subjects
                    .iter()
                    .map(|subject| format!("{} ({})", subject.name, subject.identity));
                each.collect::<Vec<_>>().join(" and ")
            };
            format!("{}, not {}", described(own), described(others))
        };
        if self == other {
            None
        } else if self.kind != other.kind {
            Some("it is of another command".into())
        } else if self.places != other.places {
            Some(format!(
                "it is of {}",
                of_subjects(&self.places, &other.places)
            ))
        } else if self.lists != other.lists {
            Some(format!(
                "it is of the list {}",
                of_subjects(&self.lists, &other.lists)
            ))
        } else {
            Some(format!(
                "it has the options [{}], not [{}]",
                self.options.join(" "),
                other.options.join(" ")
            ))
        }
    }
}
