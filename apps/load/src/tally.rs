//! What became of the calls.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;
use hdrhistogram::Histogram;

use crate::workload::Sample;

#[derive(Clone)]
pub(crate) struct CallTally {
    pub right: u64,
    /// In the right calls, and in all that were sent.
    pub bytes: u64,
    pub sent_bytes: u64,
    pub wrong: u64,
    pub errors: u64,
    pub first_error: Option<String>,
    /// Calls that were due, but found no free caller before the run's end.
    pub unsent: u64,
    /// Of the right calls, and of the unsent and unanswered ones so far.
    pub nanoseconds: Histogram<u64>,
    /// Of the right calls of a mix, by the longest message of their class.
    pub classes: BTreeMap<usize, Histogram<u64>>,
}

impl Default for CallTally {
    fn default() -> Self {
        Self {
            right: 0,
            bytes: 0,
            sent_bytes: 0,
            wrong: 0,
            errors: 0,
            first_error: None,
            unsent: 0,
            nanoseconds: histogram(),
            classes: BTreeMap::new(),
        }
    }
}

fn histogram() -> Histogram<u64> {
    Histogram::new(3).expect("three digits are allowed")
}

impl CallTally {
    pub fn record(&mut self, sample: &Sample, outcome: Result<bool>, latency: Duration) {
        match outcome {
            Ok(true) => {
                self.right += 1;
                self.bytes += sample.bytes;
                self.record_latency(latency, 1);
                if let Some(class) = sample.class {
                    *self.classes.entry(class).or_insert_with(histogram) +=
                        latency.as_nanos() as u64;
                }
            }
            Ok(false) => self.wrong += 1,
            Err(error) => self.record_errors(1, || error.to_string()),
        }
    }

    pub fn record_errors(&mut self, count: u64, cause: impl FnOnce() -> String) {
        if count > 0 {
            self.errors += count;
            self.first_error.get_or_insert_with(cause);
        }
    }

    /// Leaving them out would flatter an overloaded server.
    pub fn record_unsent(&mut self, count: u64, waited: Duration) {
        self.unsent += count;
        self.record_latency(waited, count);
    }

    pub fn record_latency(&mut self, latency: Duration, count: u64) {
        self.nanoseconds
            .record_n(latency.as_nanos() as u64, count)
            .expect("the histogram grows");
    }

    /// Those that have ended in any way, or were never sent.
    pub fn offered(&self) -> u64 {
        self.right + self.wrong + self.errors + self.unsent
    }

    /// In seconds.
    pub fn latency(&self, quantile: f64) -> f64 {
        self.nanoseconds.value_at_quantile(quantile) as f64 / 1e9
    }

    pub fn add(&mut self, other: &Self) {
        self.right += other.right;
        self.bytes += other.bytes;
        self.sent_bytes += other.sent_bytes;
        for (&class, nanoseconds) in &other.classes {
            *self.classes.entry(class).or_insert_with(histogram) += nanoseconds;
        }
        self.wrong += other.wrong;
        self.unsent += other.unsent;
        self.record_errors(other.errors, || {
            other.first_error.clone().unwrap_or_default()
        });
        self.nanoseconds
            .add(&other.nanoseconds)
            .expect("the histogram grows");
    }
}
