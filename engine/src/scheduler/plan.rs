//! The policy: how many lanes a free worker should fill now, or whether it should wait.

use std::time::Duration;

/// The longest that ready data waits for other streams to join it.
const PATIENCE: Duration = Duration::from_micros(750);

/// What is fixed about a scheduler.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub workers: usize,
    pub lanes: usize,
    /// The fewest jobs that are worth running together.
    pub break_even: usize,
    pub slice_bytes: usize,
}

/// What a free worker sees.
pub(super) struct Situation<'a> {
    /// The lanes that the queued tasks could fill.
    pub ready: usize,
    /// How long the oldest of them has had data.
    pub waited: Duration,
    /// The lanes that each worker has filled.
    pub loads: &'a [usize],
    /// The streams in mid-upload, whether or not they have data now.
    pub uploading: usize,
}

#[derive(Debug, PartialEq)]
pub(super) enum Plan {
    Fill(usize),
    /// Wait this long for company.
    Linger(Duration),
    /// There is nothing to do that another worker will not do better.
    Sleep,
}

impl Shape {
    pub fn plan(&self, now: &Situation<'_>) -> Plan {
        let present = now.ready + now.loads.iter().sum::<usize>();
        let joins_well = |&load: &usize| {
            load > 0 && (self.break_even..=self.lanes).contains(&(load + now.ready))
        };
        if now.ready == 0 {
            Plan::Sleep
        } else if present.max(now.uploading) <= self.workers || self.break_even > self.lanes {
            Plan::Fill(1)
        } else if now.ready >= self.lanes {
            Plan::Fill(self.lanes)
        } else if now.loads.iter().any(joins_well) {
            Plan::Sleep
        } else if now.uploading > present
            && now.uploading >= self.break_even
            && now.waited < PATIENCE
        {
            Plan::Linger(PATIENCE - now.waited)
        } else if now.ready >= self.break_even {
            Plan::Fill(now.ready)
        } else {
            Plan::Fill(1)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHAPE: Shape = Shape {
        workers: 2,
        lanes: 4,
        break_even: 3,
        slice_bytes: 1024,
    };

    fn plan(ready: usize, other_load: usize, uploading: usize, waited: Duration) -> Plan {
        let loads = &[0, other_load];
        SHAPE.plan(&Situation {
            ready,
            waited,
            loads,
            uploading,
        })
    }

    #[test]
    fn a_stream_with_a_worker_to_itself_never_waits() {
        assert_eq!(plan(1, 0, 1, Duration::ZERO), Plan::Fill(1));
        assert_eq!(plan(2, 0, 2, Duration::ZERO), Plan::Fill(1));
        assert_eq!(plan(1, 1, 2, Duration::ZERO), Plan::Fill(1));
    }

    #[test]
    fn one_worker_fills_before_the_next_starts() {
        assert_eq!(plan(1, 3, 4, PATIENCE), Plan::Sleep);
        assert_eq!(plan(2, 2, 4, PATIENCE), Plan::Sleep);
        assert_eq!(plan(5, 3, 8, Duration::ZERO), Plan::Fill(4));
        assert_eq!(plan(1, 4, 5, Duration::ZERO), Plan::Fill(1));
    }

    #[test]
    fn only_streams_in_mid_upload_are_waited_for_and_not_for_long() {
        assert_eq!(plan(2, 0, 16, Duration::ZERO), Plan::Linger(PATIENCE));
        assert_eq!(plan(3, 0, 16, PATIENCE), Plan::Fill(3));
        assert_eq!(plan(3, 0, 0, Duration::ZERO), Plan::Fill(3));
    }

    #[test]
    fn too_few_jobs_spread_over_the_workers() {
        assert_eq!(plan(2, 0, 16, PATIENCE), Plan::Fill(1));
    }
}
