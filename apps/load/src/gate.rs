//! The limits that a run must keep.

use serde::{Deserialize, Serialize};

use crate::{
    present::words::{percent, time},
    report::{Breach, CaseRow, Second},
};

/// A call that fails is never answered, so with more failures than this no p99 is kept.
const P99_FAILURE_SHARE: f64 = 0.01;

/// A limit that is `None` was not asked for.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Gate {
    /// The most for the 99th percentile of the latency.
    pub max_p99_seconds: Option<f64>,
    /// The most for the share of calls that fail or are never sent.
    pub max_error_share: Option<f64>,
}

impl Gate {
    pub(crate) fn is_set(self) -> bool {
        self.max_p99_seconds.is_some() || self.max_error_share.is_some()
    }

    pub(crate) fn allows_failures(self, failed: u64, offered: f64) -> bool {
        self.failure_limit()
            .is_none_or(|(share, _)| failed as f64 <= share * offered)
    }

    /// The share of calls that may fail, and the words for that limit.
    fn failure_limit(self) -> Option<(f64, &'static str)> {
        match (self.max_error_share, self.max_p99_seconds) {
            (Some(share), _) => Some((share, "the --max-errors of")),
            (None, Some(_)) => Some((P99_FAILURE_SHARE, "the --max-p99's remainder of")),
            (None, None) => None,
        }
    }

    /// A line for each limit that all the runs of a case together have missed.
    pub(crate) fn misses(self, row: &CaseRow) -> Vec<String> {
        let mut misses = Vec::new();
        if let Some((limit, latency)) = self.max_p99_seconds.zip(row.latency_seconds.as_ref())
            && latency.p99 > limit
        {
            misses.push(format!(
                "{}: its p99 is {}, which is {} over the --max-p99 of {}",
                row.case,
                time(latency.p99),
                time(latency.p99 - limit),
                time(limit)
            ));
        }
        let failed = row.errors + row.unsent;
        let offered = failed + row.calls + row.wrong;
        if let Some((limit, words)) = self
            .failure_limit()
            .filter(|_| !self.allows_failures(failed, offered as f64))
        {
            let allowed = (limit * offered as f64) as u64;
            misses.push(format!(
                "{}: of {offered} calls, {} failed and {} were never sent; that is {}, and {} more than {words} {} allows",
                row.case,
                row.errors,
                row.unsent,
                percent(failed as f64 / offered as f64),
                failed - allowed,
                percent(limit)
            ));
        }
        misses
    }

    /// The stretches of one run's seconds that each missed a limit.
    pub(crate) fn breaches(self, seconds: &[Second], is_closed_loop: bool) -> Vec<Breach> {
        let mut breaches = Vec::<Breach>::new();
        for second in seconds {
            let offered = second.offered_per_second * second.length_seconds;
            let failed = second.errors + second.unsent;
            // In a closed loop, a server that stalls is offered nothing.
            let is_stalled = is_closed_loop && offered + second.answered_per_second == 0.0;
            let p99 = second
                .p99_seconds
                .or(is_stalled.then_some(second.length_seconds));
            let is_slow = self
                .max_p99_seconds
                .zip(p99)
                .is_some_and(|(limit, p99)| p99 > limit);
            let ongoing = breaches.last_mut().filter(|breach| !breach.has_ended);
            if !is_slow && self.allows_failures(failed, offered) {
                // A second without calls shows nothing.
                ongoing
                    .into_iter()
                    .for_each(|breach| breach.has_ended = offered > 0.0);
                continue;
            }
            if ongoing.is_none() {
                breaches.push(Breach {
                    run: second.run,
                    start_second: second.second,
                    ..Breach::default()
                });
            }
            let breach = breaches.last_mut().expect("one is under way");
            breach.seconds = (second.second - breach.start_second) as f64 + second.length_seconds;
            breach.worst_p99_seconds = breach
                .worst_p99_seconds
                .into_iter()
                .chain(p99)
                .reduce(f64::max);
            breach.errors += second.errors;
            breach.unsent += second.unsent;
        }
        breaches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_breach_lasts_until_a_second_with_calls_keeps_the_limits() {
        let gate = Gate {
            max_p99_seconds: Some(0.05),
            max_error_share: Some(0.01),
        };
        let figures = [
            (100, 1, 0.01),
            (100, 2, 0.01),
            (0, 0, 0.0),
            (100, 0, 0.9),
            (100, 0, 0.05),
            (100, 0, 0.06),
        ];
        let second = |(second, (offered, errors, p99)): (usize, (u32, u64, f64))| Second {
            second,
            length_seconds: 1.0,
            offered_per_second: offered.into(),
            errors,
            p99_seconds: Some(p99),
            ..Second::default()
        };
        let seconds: Vec<_> = figures.into_iter().enumerate().map(second).collect();
        let breaches = gate.breaches(&seconds, false);
        let spans = breaches
            .iter()
            .map(|breach| (breach.start_second, breach.seconds, breach.has_ended));
        assert_eq!(Vec::from_iter(spans), [(1, 3.0, true), (5, 1.0, false)]);
    }
}
