//! Finds the highest rate of calls that a backend keeps up with, within a p99 and with no errors.

use std::time::Duration;

use anyhow::Result;

use crate::{
    Load,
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
/// A trial may fall behind by this share of its length, or of its calls.
const SLACK: f64 = 0.02;

pub(crate) struct RateSearch {
    /// 0 if none held.
    pub rate: f64,
    /// At that rate, or else at the lowest that was tried.
    pub run: Run,
    /// What the lowest rate that failed ran into.
    pub limit: Limit,
}

/// `is_generator_bound` judges one run.
pub(crate) fn search(
    driver: &Driver<'_>,
    max_p99: f64,
    is_generator_bound: impl Fn(&Run) -> bool,
) -> Result<RateSearch> {
    let load = driver.case.load;
    let lone = driver.run_at(
        Load {
            concurrency: 1,
            rate: None,
            ..load
        },
        driver.plan.duration,
    )?;
    if lone.is_cut || lone.tally.right == 0 {
        return Ok(RateSearch {
            rate: 0.0,
            run: lone,
            limit: Limit::Errors,
        });
    }
    let start = lone.tally.right as f64 / lone.seconds;
    let duration = Duration::from_secs_f64(LONE_CALLS / start).min(LONGEST_TRIAL);
    let duration = duration.max(driver.plan.duration);
    // A call that comes last may wait for one turn of its backend, and then take one.
    let drain = 2.0 * lone.tally.latency(0.99);
    let limit_of = |run: &Run, rate: f64| {
        // A run is counted to the end of its last call's interval.
        let drain = drain.max(rate.recip());
        let is_behind = run.seconds > (1.0 + SLACK) * duration.as_secs_f64() + drain
            || run.tally.unsent as f64 > SLACK * run.tally.right as f64;
        let limit = if run.tally.errors + run.tally.wrong > 0 {
            return Some(Limit::Errors);
        } else if is_behind {
            Limit::Throughput
        } else if run.tally.latency(0.99) > max_p99 {
            Limit::Latency
        } else {
            return None;
        };
        Some(if is_generator_bound(run) {
            Limit::Generator
        } else {
            limit
        })
    };

    let mut held = None;
    let mut failed = None;
    let mut rate = start;
    let mut wrong = lone.tally.wrong;
    loop {
        let run = driver.run_at(
            Load {
                rate: Some(rate),
                ..load
            },
            duration,
        )?;
        wrong += run.tally.wrong;
        let is_over = run.is_cut || wrong > 0;
        match limit_of(&run, rate).or(run.is_cut.then_some(Limit::Generator)) {
            None => held = Some((rate, run)),
            Some(limit) => failed = Some((rate, run, limit)),
        }
        rate = match (&held, &failed) {
            _ if is_over => break,
            (Some((low, _)), Some((high, ..))) if high / low > PRECISION => (low * high).sqrt(),
            (Some((low, _)), None) if *low < MAX_RATE => 2.0 * low,
            (None, Some((high, ..))) if *high > start / 2f64.powi(MAX_HALVINGS) => high / 2.0,
            _ => break,
        };
    }
    let limit = failed.as_ref().map_or(Limit::Generator, |failed| failed.2);
    let is_cut = failed.as_ref().is_some_and(|failed| failed.1.is_cut);
    let (rate, mut run) = held.unwrap_or_else(|| (0.0, failed.expect("there was a trial").1));
    run.tally.wrong = wrong;
    run.is_cut = is_cut;
    Ok(RateSearch { rate, run, limit })
}
