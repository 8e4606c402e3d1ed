//! The one place that says whether a list, an audit or a comparison passes.
//!
//! Each list says at its end how many lines it had, and each finding how many it answers for. So a
//! line that gets lost on the way leaves the account open, and an open account does not pass.

use serde::{Deserialize, Serialize};

use crate::{
    finding::{Finding, Verdict},
    list::{Cause, Flaw, Note},
};

/// What the user relies on a pass for.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// What GNU's tools or shasum would pass. They forgive any line that they cannot read.
    StandIn,
    /// Every file that a line was meant for has been checked.
    Check,
    /// The folders are exactly as listed. Prose could be what damage has left of a line.
    Audit,
}

/// What fails a list.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// It decides which lines are forgiven.
    pub purpose: Purpose,
    /// Whether every improper line fails.
    pub is_strict: bool,
    /// Whether a file that does not exist is forgiven.
    pub ignores_missing: bool,
}

impl Policy {
    /// Whether a list that holds this cannot pass.
    pub fn fails_on(self, note: &Note) -> bool {
        let fails_unchecked = self.is_strict || self.purpose != Purpose::StandIn;
        match note {
            Note::Begin(_) | Note::Signed => false,
            Note::Prose(_) | Note::Unsigned(_) => self.fails_on_prose(),
            Note::Unchecked(line) if !line.is_covered => fails_unchecked,
            Note::Unchecked(line) => match line.cause {
                Cause::Algorithm { is_improper, .. } => is_improper && self.is_strict,
                Cause::Damaged | Cause::Blank | Cause::Nameless | Cause::Unsigned => {
                    self.fails_on_prose()
                }
            },
            Note::Flawed(Flaw::Unfinished) => fails_unchecked,
            Note::Flawed(Flaw::Repeated | Flaw::Late) => true,
            Note::End(ended) => !matches!(ended, Ok(1..)),
        }
    }

    /// Whether a verdict that is no match still lets its list pass.
    pub fn forgives(self, verdict: &Verdict) -> bool {
        match verdict {
            Verdict::Missing(_) => self.ignores_missing,
            Verdict::Prose(_) => !self.fails_on_prose(),
            _ => false,
        }
    }

    fn fails_on_prose(self) -> bool {
        self.is_strict || self.purpose == Purpose::Audit
    }
}

pub(crate) struct Account {
    policy: Policy,
    open_list_count: u64,
    listed_lines: u64,
    /// Those that the user has left out, or that are another shard's.
    excluded_lines: u64,
    answered_lines: u64,
    has_match: bool,
    has_failed: bool,
}

impl Account {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            open_list_count: 0,
            listed_lines: 0,
            excluded_lines: 0,
            answered_lines: 0,
            has_match: false,
            has_failed: false,
        }
    }

    pub fn enter_note(&mut self, note: &Note) {
        self.has_failed |= self.policy.fails_on(note);
        match note {
            Note::Begin(_) => self.open_list_count += 1,
            Note::End(Ok(line_count)) => {
                self.open_list_count -= 1;
                self.listed_lines += line_count;
            }
            _ => {}
        }
    }

    pub fn enter(&mut self, finding: &Finding) {
        self.answered_lines = self.answered_lines.saturating_add(finding.line_count);
        match &finding.verdict {
            Verdict::Matched(_) => self.has_match = true,
            other => self.has_failed |= !self.policy.forgives(other),
        }
    }

    /// For lines that no list's end counts.
    pub fn expect(&mut self, line_count: u64) {
        self.listed_lines = self.listed_lines.saturating_add(line_count);
    }

    pub fn exclude_line(&mut self) {
        self.excluded_lines += 1;
    }

    /// How many lines need a finding.
    pub fn due_lines(&self) -> u64 {
        self.listed_lines.saturating_sub(self.excluded_lines)
    }

    /// Enough for one shard of several, which may have no file at all.
    pub fn is_clean(&self) -> bool {
        self.open_list_count == 0 && self.answered_lines == self.due_lines() && !self.has_failed
    }

    pub fn passes(&self) -> bool {
        self.is_clean() && self.has_match
    }
}

#[cfg(test)]
mod tests {
    use hashlane_hashes::Algorithm;

    use super::*;
    use crate::finding::{Match, Proof};

    fn with_one_match() -> Account {
        let mut account = Account::new(Policy {
            purpose: Purpose::StandIn,
            is_strict: false,
            ignores_missing: true,
        });
        let verdict = Verdict::Matched(Match::new(Algorithm::SHA256, Proof::Read));
        account.enter_note(&Note::Begin("list".into()));
        account.enter(&Finding::new("a".into(), verdict, 1));
        account
    }

    #[test]
    fn it_passes_only_once_every_line_has_a_finding() {
        assert!(!with_one_match().passes());
        for (line_count, passes) in [(1, true), (2, false)] {
            let mut account = with_one_match();
            account.enter_note(&Note::End(Ok(line_count)));
            assert_eq!(account.passes(), passes);
        }
    }
}
