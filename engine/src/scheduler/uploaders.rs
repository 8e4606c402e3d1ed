//! Counts the streams that sent data lately. Open but idle streams are not worth waiting for.

use std::time::{Duration, Instant};

/// A stream counts during the period in which it last sent, and the one after.
const PERIOD: Duration = Duration::from_millis(20);

/// A stream's mark: the period in which it was last counted.
#[derive(Default)]
pub(crate) struct Uploader(Option<u64>);

impl Uploader {
    pub fn is_counted(&self) -> bool {
        self.0.is_some()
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
        uploader.0 = Some(self.period);
        self.counts[0] += 1;
    }

    pub fn forget(&mut self, uploader: &mut Uploader) {
        if let Some(period) = uploader.0.take()
            && let Some(count) = self.counts.get_mut((self.period - period) as usize)
        {
            *count -= 1;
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
