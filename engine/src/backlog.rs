//! Counts the work that waits for one backend.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use bytes::Bytes;

#[derive(Default)]
pub(crate) struct Backlog {
    /// The work of tasks whose data is theirs alone.
    own: Counter,
    /// The work of tasks that share their data with those of other algorithms. Each counts its
    /// fraction.
    shared: Counter,
}

impl Backlog {
    /// A new, empty backlog, whose work also counts in this one.
    pub fn part(&self) -> Self {
        Self {
            own: self.own.part(),
            shared: self.shared.part(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.own.bytes() + self.shared.bytes()
    }

    /// Shared data stays until its last task is done with it, so it is counted where it is shared.
    pub fn unshared_bytes(&self) -> usize {
        self.own.bytes()
    }

    /// For one of `sharers` tasks that have the same data.
    pub fn share(&self, sharers: usize) -> BacklogShare {
        let counter = if sharers > 1 { &self.shared } else { &self.own };
        BacklogShare {
            total: counter.clone(),
            sharers,
            bytes: 0,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Counter(Arc<CounterState>);

#[derive(Default)]
struct CounterState {
    bytes: AtomicUsize,
    /// The counter that this one is a part of.
    whole: Option<Counter>,
}

impl Counter {
    /// A new, empty counter, whose bytes also count in this one.
    pub fn part(&self) -> Self {
        Self(Arc::new(CounterState {
            bytes: AtomicUsize::new(0),
            whole: Some(self.clone()),
        }))
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes.load(Relaxed)
    }

    /// The addition wraps, so it also subtracts.
    fn add(&self, bytes: usize) {
        self.0.bytes.fetch_add(bytes, Relaxed);
        if let Some(whole) = &self.0.whole {
            whole.add(bytes);
        }
    }

    /// Counts the data for as long as anything refers to it.
    pub fn count(&self, data: Bytes) -> Bytes {
        struct Counted(
            Bytes,
            #[expect(dead_code, reason = "it counts by existing")] BacklogShare,
        );

        impl AsRef<[u8]> for Counted {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        let mut share = BacklogShare {
            total: self.clone(),
            sharers: 1,
            bytes: 0,
        };
        share.set(data.len());
        Bytes::from_owner(Counted(data, share))
    }
}

/// One task's part of a backlog. Dropping it takes that part out.
pub(crate) struct BacklogShare {
    total: Counter,
    sharers: usize,
    bytes: usize,
}

impl BacklogShare {
    pub fn set(&mut self, bytes: usize) {
        let bytes = bytes / self.sharers;
        if bytes != self.bytes {
            self.total.add(bytes.wrapping_sub(self.bytes));
            self.bytes = bytes;
        }
    }
}

impl Drop for BacklogShare {
    fn drop(&mut self) {
        self.set(0);
    }
}
