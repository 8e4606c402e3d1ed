//! When each call is due, at rates that follow one another.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Calls at one rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Calls per second. 0 is a pause.
    pub rate: f64,
    /// For how long.
    pub seconds: f64,
}

/// The calls are numbered from 0, across the stages.
pub(crate) struct Schedule(Vec<Placed>);

struct Placed {
    rate: f64,
    start_seconds: f64,
    end_seconds: f64,
    first_call: u64,
    end_call: u64,
}

impl Schedule {
    /// There is at least one stage.
    pub fn new(stages: &[Stage]) -> Self {
        let mut placed = Vec::<Placed>::new();
        for &Stage { rate, seconds } in stages {
            let (start_seconds, first_call) = placed
                .last()
                .map_or((0.0, 0), |last| (last.end_seconds, last.end_call));
            placed.push(Placed {
                rate,
                start_seconds,
                end_seconds: start_seconds + seconds,
                first_call,
                end_call: first_call + (seconds * rate).ceil() as u64,
            });
        }
        Self(placed)
    }

    fn last(&self) -> &Placed {
        self.0.last().expect("there is a stage")
    }

    pub fn duration(&self) -> Duration {
        Duration::from_secs_f64(self.last().end_seconds)
    }

    /// How many calls are due at this time, or were before it.
    pub fn due_by(&self, time: Duration) -> u64 {
        let seconds = time.as_secs_f64();
        match self
            .0
            .get(self.0.partition_point(|stage| stage.end_seconds <= seconds))
        {
            Some(stage) => {
                let begun = ((seconds - stage.start_seconds) * stage.rate) as u64 + 1;
                stage.end_call.min(stage.first_call + begun)
            }
            None => self.last().end_call,
        }
    }

    /// The time of a call, or the end if there is no such call.
    pub fn time_of(&self, number: u64) -> Duration {
        self.after_calls(number, 0)
            .unwrap_or_else(|| self.duration())
    }

    /// When the interval of a call ends.
    pub fn end_of(&self, number: u64) -> Duration {
        self.after_calls(number, 1).unwrap_or_default()
    }

    fn after_calls(&self, number: u64, intervals: u64) -> Option<Duration> {
        let stage = self
            .0
            .get(self.0.partition_point(|stage| stage.end_call <= number))?;
        let within = (number + intervals - stage.first_call) as f64 / stage.rate;
        Some(Duration::from_secs_f64(stage.start_seconds + within))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_follow_each_stages_rate_and_none_is_due_in_a_pause() {
        let stages =
            [(2.0, 1.0), (0.0, 2.0), (4.0, 0.5)].map(|(rate, seconds)| Stage { rate, seconds });
        let schedule = Schedule::new(&stages);
        let times = [0, 1, 2, 3, 4].map(|number| schedule.time_of(number).as_millis());
        assert_eq!(times, [0, 500, 3000, 3250, 3500]);
        let due = [0, 499, 500, 1000, 2999, 3000, 9000]
            .map(|time| schedule.due_by(Duration::from_millis(time)));
        assert_eq!(due, [1, 1, 2, 2, 2, 3, 4]);
    }
}
