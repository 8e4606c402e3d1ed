//! The one place that says whether a list or an audit passes.
//!
//! Each list says at its end how many lines it had, and each finding how many it answers for. So a
//! line that gets lost on the way leaves the account open, and an open account does not pass.

use crate::{
    finding::{Finding, Verdict},
    list::{Cause, Flaw, Note},
};

/// What the user relies on a pass for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// What GNU's tools or shasum would pass. They forgive any line that they cannot read.
    StandIn,
    /// Every file that a line was meant for has been checked.
    Check,
    /// The folders are exactly as listed. Prose could be what damage has left of a line.
    Audit,
}

/// What fails a list.
#[derive(Clone, Copy)]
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

    fn fails_on_prose(self) -> bool {
        self.is_strict || self.purpose == Purpose::Audit
    }
}

pub(crate) struct Account {
    policy: Policy,
    open_list_count: u64,
    listed_lines: u64,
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
        self.answered_lines += finding.line_count;
        self.has_failed |= match finding.verdict {
            Verdict::Matched { .. } => {
                self.has_match = true;
                false
            }
            Verdict::Missing(_) => !self.policy.ignores_missing,
            Verdict::Prose(_) => self.policy.fails_on_prose(),
            Verdict::Changed(_) | Verdict::Unreadable(_) | Verdict::Moved(_) | Verdict::New => true,
        };
    }

    /// For lines whose files the user has left out.
    pub fn enter_excluded(&mut self, line_count: u64) {
        self.answered_lines += line_count;
    }

    pub fn passes(self) -> bool {
        let is_closed = self.open_list_count == 0 && self.answered_lines == self.listed_lines;
        is_closed && self.has_match && !self.has_failed
    }
}

#[cfg(test)]
mod tests {
    use hashlane_hashes::Algorithm;

    use super::*;
    use crate::list::Match;

    fn with_one_match() -> Account {
        let mut account = Account::new(Policy {
            purpose: Purpose::StandIn,
            is_strict: false,
            ignores_missing: true,
        });
        let verdict = Verdict::Matched {
            by: Match {
                algorithm: Algorithm::SHA256,
                is_guess: false,
            },
            is_only_weak: false,
        };
        account.enter_note(&Note::Begin("list".into()));
        account.enter(&Finding {
            line_count: 1,
            ..Finding::unlisted("a".into(), verdict)
        });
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
