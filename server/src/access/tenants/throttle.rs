//! Slows a tenant to its byte rate.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{
    sync::Mutex,
    time::{Instant, sleep, sleep_until},
};

/// A tenant that was idle may use this much of its past rate at once. It also covers late timers.
const BURST: Duration = Duration::from_millis(50);
/// Calls take turns of this fraction of a second, so that a small one waits little behind large ones.
const TURNS_A_SECOND: u64 = 200;

pub(crate) struct Throttle {
    /// 0 means no limit.
    bytes_per_second: AtomicU64,
    /// When the bytes that have passed are paid for. Calls queue for its lock.
    paid_until: Mutex<Instant>,
    /// When what was read for calls that have gone is paid for.
    owed_until: parking_lot::Mutex<Instant>,
    /// Each job that has gone holds a clone until its readers have stopped and left their debts.
    stopping: Arc<()>,
    waited_micros: AtomicU64,
}

impl Throttle {
    pub fn new() -> Self {
        Self {
            bytes_per_second: AtomicU64::new(0),
            paid_until: Mutex::new(Instant::now()),
            owed_until: Instant::now().into(),
            stopping: Arc::default(),
            waited_micros: AtomicU64::new(0),
        }
    }

    /// It counts for the calls that already wait, too.
    pub fn set_rate(&self, bytes_per_second: Option<u64>) {
        self.bytes_per_second
            .store(bytes_per_second.unwrap_or(0), Relaxed);
    }

    pub fn rate(&self) -> Option<u64> {
        Some(self.bytes_per_second.load(Relaxed)).filter(|&rate| rate > 0)
    }

    /// The time in which any call was held back.
    pub fn waited(&self) -> Duration {
        Duration::from_micros(self.waited_micros.load(Relaxed))
    }

    /// Waits until these bytes may pass. If the future is dropped, `unpaid` says what is left, and a
    /// call that has gone leaves no debt.
    pub async fn pay(&self, unpaid: &mut usize) {
        while let Some(rate) = self.rate()
            && *unpaid > 0
        {
            let bytes = rate.div_ceil(TURNS_A_SECOND).min(*unpaid as u64);
            let mut paid_until = self.paid_until.lock().await;
            let now = Instant::now();
            let start = (*paid_until).max(now.checked_sub(BURST).unwrap_or(now));
            let end = start + Duration::from_secs_f64(bytes as f64 / rate as f64);
            if end > now {
                sleep_until(end).await;
                self.waited_micros
                    .fetch_add(now.elapsed().as_micros() as u64, Relaxed);
            }
            *paid_until = end;
            *unpaid -= bytes as usize;
        }
    }

    /// For bytes that were read from a source. Its work is done, so a call that goes leaves a debt.
    pub async fn pay_for_read(&self, bytes: usize) {
        let mut debt = Debt {
            throttle: self,
            bytes,
        };
        self.pay(&mut debt.bytes).await;
    }

    /// A job waits for this before it reads, so that cancelling and calling again gains nothing.
    pub async fn settle(&self) {
        while self.rate().is_some()
            && (Arc::strong_count(&self.stopping) > 1 || *self.owed_until.lock() > Instant::now())
        {
            sleep(BURST).await;
        }
    }

    pub fn begin_job(&self) -> OpenJob<'_> {
        OpenJob {
            throttle: self,
            readers: Arc::default(),
        }
    }
}

/// A job's readers stop a moment after it is dropped. The tenant's next job waits for them.
pub(crate) struct OpenJob<'a> {
    throttle: &'a Throttle,
    readers: ReadersGuard,
}

pub(crate) type ReadersGuard = Arc<OnceLock<Arc<()>>>;

impl OpenJob<'_> {
    /// What the readers must hold for as long as they run.
    pub fn readers_guard(&self) -> ReadersGuard {
        self.readers.clone()
    }
}

impl Drop for OpenJob<'_> {
    fn drop(&mut self) {
        self.readers.get_or_init(|| self.throttle.stopping.clone());
    }
}

/// Bytes that are not yet paid for. Dropping it leaves them to the tenant's next job.
struct Debt<'a> {
    throttle: &'a Throttle,
    bytes: usize,
}

impl Drop for Debt<'_> {
    fn drop(&mut self) {
        if let (Some(rate), bytes @ 1..) = (self.throttle.rate(), self.bytes) {
            let mut owed_until = self.throttle.owed_until.lock();
            *owed_until = (*owed_until).max(Instant::now())
                + Duration::from_secs_f64(bytes as f64 / rate as f64);
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::timeout;

    use super::*;

    fn throttle(rate: u64) -> Throttle {
        let throttle = Throttle::new();
        throttle.set_rate(Some(rate));
        throttle
    }

    async fn tenths_of_seconds(throttle: &Throttle, mut bytes: usize) -> u128 {
        let start = Instant::now();
        throttle.pay(&mut bytes).await;
        (start.elapsed().as_millis() + 25) / 100
    }

    #[tokio::test(start_paused = true)]
    async fn calls_share_the_rate_and_a_small_one_does_not_wait_for_a_large_one() {
        let throttle = throttle(1_000_000);
        let [large, other, small] =
            [3_000_000, 1_000_000, 100].map(|bytes| tenths_of_seconds(&throttle, bytes));
        assert_eq!(tokio::join!(large, other, small), (40, 20, 0));
        assert_eq!(throttle.waited().as_secs_f64().round(), 4.0);
    }

    #[tokio::test(start_paused = true)]
    async fn idle_time_earns_little_and_a_cancelled_call_costs_nothing_more() {
        let throttle = throttle(1000);
        sleep(Duration::from_secs(100)).await;
        assert_eq!(tenths_of_seconds(&throttle, 1050).await, 10);
        let mut unpaid = 1_000_000;
        timeout(Duration::from_secs(1), throttle.pay(&mut unpaid))
            .await
            .unwrap_err();
        assert_eq!(tenths_of_seconds(&throttle, 1000).await, 10);
    }

    #[tokio::test(start_paused = true)]
    async fn a_cancelled_read_delays_the_next_job_until_it_is_paid_for() {
        let throttle = throttle(1000);
        let start = Instant::now();
        timeout(Duration::from_secs(1), throttle.pay_for_read(5000))
            .await
            .unwrap_err();
        throttle.settle().await;
        assert_eq!(start.elapsed().as_secs_f64().round(), 5.0);
    }

    #[tokio::test(start_paused = true)]
    async fn the_next_job_waits_for_the_readers_of_one_that_has_gone() {
        let throttle = throttle(1000);
        let settles = async || timeout(BURST * 9, throttle.settle()).await.is_ok();
        let job = throttle.begin_job();
        let readers = job.readers_guard();
        assert!(settles().await);
        drop(job);
        assert!(!settles().await);
        drop(readers);
        assert!(settles().await);
    }

    #[tokio::test(start_paused = true)]
    async fn lifting_the_limit_frees_those_that_wait() {
        let throttle = throttle(1000);
        let lift = async {
            sleep(Duration::from_secs(1)).await;
            throttle.set_rate(None);
        };
        assert_eq!(
            tokio::join!(tenths_of_seconds(&throttle, 1 << 30), lift).0,
            10
        );
    }
}
