//! Counts the streams that sent data lately. Open but idle streams are not worth waiting for.

use std::time::{Duration, Instant};

/// A stream counts during the period in which it last sent, and the one after.
const PERIOD: Duration = Duration::from_millis(20);

/// A stream's mark.
pub(crate) struct Uploader {
    /// The period in which it was last counted.
    period: Option<u64>,
    lanes: usize,
}

impl Default for Uploader {
    fn default() -> Self {
        Self {
            period: None,
            lanes: 1,
        }
    }
}

impl Uploader {
    /// For a stream of many messages, which can fill more lanes than there are.
    pub fn for_all_lanes() -> Self {
        Self {
            period: None,
            lanes: 1 << 16,
        }
    }

    pub fn is_counted(&self) -> bool {
        self.period.is_some()
    }
}

pub(super) struct Uploaders {
    origin: Instant,
    period: u64,
    /// Of this period, and of the one before.
    counts: [usize; 2],
}

impl Uploaders {
    pub fn new(origin: Instant) -> Self {
        Self {
            origin,
            period: 0,
            counts: [0, 0],
        }
    }

    pub fn saw(&mut self, uploader: &mut Uploader, now: Instant) {
        self.advance(now);
        self.forget(uploader);
        uploader.period = Some(self.period);
        self.counts[0] += uploader.lanes;
    }

    pub fn forget(&mut self, uploader: &mut Uploader) {
        if let Some(period) = uploader.period.take()
            && let Some(count) = self.counts.get_mut((self.period - period) as usize)
        {
            *count -= uploader.lanes;
        }
    }

    pub fn count(&mut self, now: Instant) -> usize {
        self.advance(now);
        self.counts[0] + self.counts[1]
    }

    fn advance(&mut self, now: Instant) {
        let period = (now - self.origin).div_duration_f64(PERIOD) as u64;
        match period.saturating_sub(self.period) {
            0 => return,
            1 => self.counts = [0, self.counts[0]],
            _ => self.counts = [0, 0],
        }
        self.period = period;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_counts_once_until_it_ends_or_goes_quiet() {
        let start = Instant::now();
        let mut uploaders = Uploaders::new(start);
        let [mut steady, mut quiet] = [Uploader::default(), Uploader::default()];
        uploaders.saw(&mut steady, start);
        uploaders.saw(&mut quiet, start);
        uploaders.saw(&mut steady, start + PERIOD);
        assert_eq!(uploaders.count(start + PERIOD), 2);
        assert_eq!(uploaders.count(start + 2 * PERIOD), 1);
        uploaders.forget(&mut quiet);
        assert_eq!(uploaders.count(start + 2 * PERIOD), 1);
        uploaders.forget(&mut steady);
        assert_eq!(uploaders.count(start + 2 * PERIOD), 0);
    }
}
