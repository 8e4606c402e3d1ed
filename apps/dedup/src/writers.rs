//! The threads that see to it that a store has each chunk.

use std::{
    iter,
    sync::{Arc, mpsc},
    thread::{Scope, ScopedJoinHandle},
};

use bytes::Bytes;
use parking_lot::Mutex;

use crate::{
    ChunkFlaw, Entry, Error, Store,
    compression::Codec,
    store::{Claims, threads_for},
};

/// Enough that the reader and a writer seldom wait for each other.
const QUEUE_BYTES: usize = 4 << 20;
/// A burst is shared out in this many groups for each writer. Each group costs a wake-up.
const GROUPS_PER_WRITER: usize = 2;
/// Chunks are queued in bursts. A reader that went on after each one would feed the lanes a
/// trickle, and wake a writer each time.
const BURST_BYTES: usize = 4 << 20;
const BURST_CHUNKS: usize = 1024;

/// What [`add`](crate::add) did.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Added {
    /// The size of the input.
    pub size_bytes: u64,
    /// The chunks in the index.
    pub chunks: u64,
    /// The chunks that were written.
    pub new_chunks: u64,
    /// Their size before compression.
    pub new_bytes: u64,
    /// Their size after it.
    pub stored_bytes: u64,
    /// Those of them that replaced a damaged one.
    pub repaired_chunks: u64,
}

impl Added {
    /// The bytes that the store had, or that came earlier in the input.
    pub fn reused_bytes(&self) -> u64 {
        self.size_bytes - self.new_bytes
    }
}

pub struct StoreWriters<'scope> {
    queue: mpsc::SyncSender<Vec<(Entry, Vec<Bytes>)>>,
    burst: Vec<(Entry, Vec<Bytes>)>,
    burst_bytes: usize,
    claims: &'scope mut dyn Claims,
    threads: Vec<ScopedJoinHandle<'scope, ()>>,
    outcome: Arc<Mutex<WriteOutcome>>,
}

#[derive(Default)]
struct WriteOutcome {
    added: Added,
    failure: Option<Error>,
    stopped: bool,
}

impl<'scope> StoreWriters<'scope> {
    pub fn start(
        scope: &'scope Scope<'scope, '_>,
        store: &'scope dyn Store,
        claims: &'scope mut dyn Claims,
        max_chunk_bytes: usize,
        compares: bool,
    ) -> Self {
        let count = threads_for(store.concurrency(), max_chunk_bytes);
        let groups = (QUEUE_BYTES / max_chunk_bytes).min(GROUPS_PER_WRITER * count);
        let (queue, jobs) = mpsc::sync_channel::<Vec<_>>(groups);
        let jobs = Arc::new(Mutex::new(jobs));
        let outcome = Arc::<Mutex<WriteOutcome>>::default();
        let spawn = |_| {
            let jobs = jobs.clone();
            let outcome = outcome.clone();
            scope.spawn(move || {
                let mut writer = StoreWriter {
                    store,
                    compares,
                    outcome: &outcome,
                    codec: Codec::default(),
                };
                let mut chunks = iter::from_fn(|| jobs.lock().recv().ok()).flatten();
                while let Some((entry, parts)) = chunks.next()
                    && !outcome.lock().stopped
                {
                    if let Err(error) = writer.write(entry, parts) {
                        let mut outcome = outcome.lock();
                        outcome.failure.get_or_insert(error);
                        outcome.stopped = true;
                    }
                }
            })
        };
        let threads = (0..count).map(spawn).collect();
        Self {
            queue,
            burst: Vec::new(),
            burst_bytes: 0,
            claims,
            threads,
            outcome,
        }
    }

    /// Waits while the queue is full. An error may be that of an earlier chunk.
    pub fn write(&mut self, entry: Entry, parts: Vec<Bytes>) -> Result<(), Error> {
        self.burst.push((entry, parts));
        self.pass_over(entry)
    }

    /// A chunk that came before counts towards a burst too. It shares buffers with its neighbours,
    /// so a burst holds as much memory as the stretch of input that it comes from.
    pub fn pass_over(&mut self, entry: Entry) -> Result<(), Error> {
        self.burst_bytes += entry.size_bytes;
        if self.burst_bytes < BURST_BYTES && self.burst.len() < BURST_CHUNKS {
            return Ok(());
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.burst_bytes = 0;
        if !self.burst.is_empty() {
            let ids: Vec<_> = self.burst.iter().map(|(entry, _)| entry.id).collect();
            self.claims.claim(&ids)?;
        }
        let each = self
            .burst
            .len()
            .div_ceil(GROUPS_PER_WRITER * self.threads.len());
        let mut chunks = self.burst.drain(..);
        let groups = iter::repeat_with(|| chunks.by_ref().take(each).collect::<Vec<_>>());
        let is_queued = groups
            .take_while(|group| !group.is_empty())
            .all(|group| self.queue.send(group).is_ok());
        let failure = self.outcome.lock().failure.take();
        assert!(is_queued || failure.is_some(), "the writers panicked");
        failure.map_or(Ok(()), Err)
    }

    pub fn finish(mut self) -> Result<Added, Error> {
        self.flush()?;
        drop(self.queue);
        for thread in self.threads {
            thread.join().expect("a writer panicked");
        }
        let mut outcome = self.outcome.lock();
        outcome.failure.take().map_or(Ok(outcome.added), Err)
    }
}

struct StoreWriter<'a> {
    store: &'a dyn Store,
    /// Whether a chunk that the store has is compared with the input.
    compares: bool,
    outcome: &'a Mutex<WriteOutcome>,
    codec: Codec,
}

impl StoreWriter<'_> {
    fn write(&mut self, entry: Entry, parts: Vec<Bytes>) -> Result<(), Error> {
        let is_damaged = match self.inspect(&entry, &parts)? {
            Ok(()) => return Ok(()),
            Err(flaw) => flaw != ChunkFlaw::Missing,
        };
        let frame = match &parts[..] {
            [whole] => self.codec.compress(whole),
            _ => self.codec.compress(&parts.concat()),
        };
        let stored_bytes = frame.len() as u64;
        self.store.put(&entry.id, frame, is_damaged)?;
        let added = &mut self.outcome.lock().added;
        added.new_chunks += 1;
        added.new_bytes += entry.size_bytes as u64;
        added.stored_bytes += stored_bytes;
        added.repaired_chunks += u64::from(is_damaged);
        Ok(())
    }

    fn inspect(&mut self, entry: &Entry, parts: &[Bytes]) -> Result<Result<(), ChunkFlaw>, Error> {
        if !self.compares {
            return self.store.has(entry);
        }
        // The source is at hand, so nothing needs to be hashed.
        Ok(self.store.frame(entry)?.and_then(|frame| {
            let data = self.codec.decompress(&frame, entry.size_bytes)?;
            let rest = parts
                .iter()
                .try_fold(&data[..], |rest, part| rest.strip_prefix(&part[..]));
            rest.map(drop).ok_or(ChunkFlaw::WrongDigest)
        }))
    }
}
