//! Finds the highest rate of calls that a backend keeps up with, within the limits.

use std::time::Duration;

use anyhow::Result;

use crate::{
    Gate, Stage,
    drive::{Driver, Run},
    report::Limit,
};

/// The search ends when the lowest rate that failed is this close above the highest that held.
const PRECISION: f64 = 1.03;
const MAX_RATE: f64 = 1e7;
/// Below what one caller gets, latency hardly falls any more.
const MAX_HALVINGS: i32 = 3;
/// A trial lasts this many calls of a lone caller, so that a growing queue shows. A slow simulator
/// would need minutes for that.
const LONE_CALLS: f64 = 50.0;
const LONGEST_TRIAL: Duration = Duration::from_secs(10);
/// A trial may fall behind by this share of its length.
const SLACK: f64 = 0.02;
/// The trial that confirms an answer is so many times as long as the others.
const CONFIRMATION_LENGTH: u32 = 3;
/// It is tried at these shares of the highest rate that held, until one holds.
const CONFIRMED_SHARES: [f64; 5] = [1.0, 0.95, 0.85, 0.7, 0.5];

pub(crate) struct RateSearch {
    /// 0 if none held.
    pub rate: f64,
    /// At that rate, or else at the lowest that was tried.
    pub run: Run,
    /// What the lowest rate that failed ran into.
    pub limit: Limit,
}

struct Trials<'a> {
    driver: &'a Driver<'a>,
    gate: Gate,
    is_generator_bound: &'a dyn Fn(&Run) -> bool,
    duration: Duration,
    /// How long the last call may take after a trial's end.
    drain_seconds: f64,
    /// The wrong replies so far, any of which ends the search.
    wrong: u64,
    is_cut: bool,
}

/// `is_generator_bound` judges one run.
pub(crate) fn search(
    driver: &Driver<'_>,
    max_p99_seconds: f64,
    is_generator_bound: &dyn Fn(&Run) -> bool,
) -> Result<RateSearch> {
    let lone = driver.run_closed(1, driver.plan.duration)?;
    if lone.is_cut || lone.tally.right == 0 {
        return Ok(RateSearch {
            rate: 0.0,
            run: lone,
            limit: Limit::Errors,
        });
    }
    let start = lone.tally.right as f64 / lone.seconds;
    let mut trials = Trials {
        driver,
        gate: Gate {
            max_p99_seconds: Some(max_p99_seconds),
            max_error_share: driver.plan.gate.max_error_share.or(Some(0.0)),
        },
        is_generator_bound,
        duration: Duration::from_secs_f64(LONE_CALLS / start)
            .min(LONGEST_TRIAL)
            .max(driver.plan.duration),
        // It may wait for one turn of its backend, and then take one.
        drain_seconds: 2.0 * lone.tally.latency(0.99),
        wrong: lone.tally.wrong,
        is_cut: false,
    };
    let highest = trials.bisect(start)?;
    let mut found = trials.confirm(highest)?;
    found.run.tally.wrong = trials.wrong;
    found.run.is_cut = trials.is_cut;
    Ok(found)
}

impl Trials<'_> {
    fn is_over(&self) -> bool {
        self.is_cut || self.wrong > 0
    }

    /// Also gives what the rate ran into, unless it held.
    fn run(&mut self, rate: f64, duration: Duration) -> Result<(Run, Option<Limit>)> {
        let seconds = duration.as_secs_f64();
        let run = self.driver.run_stages(
            self.driver.case.load.concurrency,
            &[Stage { rate, seconds }],
        )?;
        self.wrong += run.tally.wrong;
        self.is_cut |= run.is_cut;
        let limit = self.limit_of(&run, rate, seconds);
        Ok((run, limit))
    }

    fn limit_of(&self, run: &Run, rate: f64, seconds: f64) -> Option<Limit> {
        let tally = &run.tally;
        let allows = |failed| self.gate.allows_failures(failed, tally.offered() as f64);
        // A run is counted to the end of its last call's interval.
        let is_behind =
            run.seconds > (1.0 + SLACK) * seconds + self.drain_seconds.max(rate.recip());
        let limit = if tally.wrong > 0 || !allows(tally.errors) {
            return Some(Limit::Errors);
        } else if is_behind || !allows(tally.errors + tally.unsent) {
            Limit::Throughput
        } else if self
            .gate
            .max_p99_seconds
            .is_some_and(|limit| tally.latency(0.99) > limit)
        {
            Limit::Latency
        } else {
            return run.is_cut.then_some(Limit::Generator);
        };
        Some(if (self.is_generator_bound)(run) {
            Limit::Generator
        } else {
            limit
        })
    }

    /// Doubles the rate until it fails, and then closes in.
    fn bisect(&mut self, start: f64) -> Result<RateSearch> {
        let mut held = None;
        let mut failed = None;
        let mut rate = start;
        loop {
            let mut trial = self.run(rate, self.duration)?;
            // The first failure bounds all the rest, so it must not be a hiccup.
            if trial.1.is_some() && failed.is_none() && !self.is_over() {
                trial = self.run(rate, self.duration)?;
            }
            match trial {
                (run, None) => held = Some((rate, run)),
                (run, Some(limit)) => failed = Some((rate, run, limit)),
            }
            rate = match (&held, &failed) {
                _ if self.is_over() => break,
                (Some((low, _)), Some((high, ..))) if high / low > PRECISION => (low * high).sqrt(),
                (Some((low, _)), None) if *low < MAX_RATE => 2.0 * low,
                (None, Some((high, ..))) if *high > start / 2f64.powi(MAX_HALVINGS) => high / 2.0,
                _ => break,
            };
        }
        let limit = failed.as_ref().map_or(Limit::Generator, |failed| failed.2);
        let (rate, run) = held.unwrap_or_else(|| (0.0, failed.expect("there was a trial").1));
        Ok(RateSearch { rate, run, limit })
    }

    fn confirm(&mut self, mut found: RateSearch) -> Result<RateSearch> {
        let highest = found.rate;
        for share in CONFIRMED_SHARES {
            if highest == 0.0 || self.is_over() {
                break;
            }
            let (run, limit) = self.run(share * highest, CONFIRMATION_LENGTH * self.duration)?;
            found.run = run;
            let Some(limit) = limit else {
                found.rate = share * highest;
                return Ok(found);
            };
            found.limit = limit;
        }
        Ok(RateSearch { rate: 0.0, ..found })
    }
}
