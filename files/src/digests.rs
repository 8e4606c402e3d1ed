//! The usual work on a file: its digests, or those of its parts.

use std::{cmp::Reverse, future::ready, io::ErrorKind, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use hashlane_hashes::{Algorithm, Digest};
use hashlane_storage::{Object, Pieces};
use hashlane_types::{BackendStatus, Hasher, ObjectDigests, Objects, Receipt, Request};
use parking_lot::Mutex;
use tokio::{sync::Semaphore, task::yield_now, time::sleep};

use crate::{
    pipeline::{Error, Reading, Work, spawn},
    readers::LEAST_READERS,
};

/// How long to wait when a backend's backlog is full.
const BACKLOG_PAUSE: Duration = Duration::from_millis(20);

/// Applies one request to each file, which is read and sent once for all its algorithms.
pub struct Digests<H> {
    hasher: H,
    request: Request,
    /// 0 for digests of whole files.
    part_bytes: u64,
    takes_only_whole_messages: bool,
    receipt: Mutex<Receipt>,
}

impl<H: Hasher> Digests<H> {
    pub(crate) fn new(
        hasher: H,
        request: Request,
        part_bytes: u64,
        backends: &[BackendStatus],
    ) -> Self {
        let mut receipt = Receipt::default();
        receipt.algorithm = request.algorithms[0];
        receipt.affixes = request.affixes.clone();
        Self {
            takes_only_whole_messages: backends.iter().any(|backend| {
                backend.whole_messages_only && backend.name.eq_ignore_ascii_case(&request.backend)
            }),
            hasher,
            request,
            part_bytes,
            receipt: Mutex::new(receipt),
        }
    }

    /// What was asked for, and the backends and cycles so far.
    pub fn receipt(&self) -> Receipt {
        self.receipt.lock().clone()
    }

    /// Each item's digests.
    async fn batch(
        &self,
        request: &Request,
        items: Vec<Bytes>,
    ) -> Result<Vec<Vec<Digest>>, H::Error> {
        // Neighbours share the lanes, and those of like size leave none idle at the end.
        let mut order: Vec<_> = (0..items.len()).collect();
        order.sort_by_key(|&item| Reverse(items[item].len()));
        let sorted = || order.iter().map(|&item| items[item].clone()).collect();
        let batch = self
            .once_admitted(|| request.hash_each(&self.hasher, sorted()))
            .await?;
        let mut digests = vec![Vec::new(); items.len()];
        for (place, &item) in order.iter().enumerate() {
            digests[item] = batch.digests_of(place);
        }
        self.add_work(batch.receipt);
        Ok(digests)
    }

    async fn stream(
        &self,
        mut pieces: Pieces,
        reading: &Reading,
    ) -> Result<ObjectDigests, Error<H::Error>> {
        let begin = || ready(self.request.begin(&self.hasher));
        let mut message = self.once_admitted(begin).await.map_err(Error::Hasher)?;
        let mut size_bytes = 0;
        let mut last = None;
        while let Some(piece) = reading.next(&mut pieces).await? {
            size_bytes += piece.len() as u64;
            if pieces.has_ended() {
                last = Some(piece);
                break;
            }
            let written = message.write([piece]).await;
            written.map_err(|error| self.blame(error, size_bytes))?;
            // A cached file and a fast hash might never wait.
            yield_now().await;
        }
        drop(pieces);
        let hashed = message.finish(last).await;
        let hashed = hashed.map_err(|error| self.blame(error, size_bytes))?;
        let digests = hashed.digests();
        self.add_work(hashed.receipt);
        Ok(ObjectDigests {
            size_bytes,
            digests,
            part_count: 0,
        })
    }

    /// A file that is too large for its backend says nothing of the next.
    fn blame(&self, error: H::Error, size_bytes: u64) -> Error<H::Error> {
        let is_long = size_bytes > BackendStatus::MAX_WHOLE_MESSAGE_BYTES as u64;
        match self.takes_only_whole_messages && is_long {
            true => of_file(error.to_string()),
            false => Error::Hasher(error),
        }
    }

    /// The digests of each part, which are read side by side.
    async fn parts(
        self: &Arc<Self>,
        object: Object,
        size_bytes: u64,
        reading: Arc<Reading>,
    ) -> Result<Vec<Vec<Digest>>, Error<H::Error>> {
        let part_bytes = self.part_bytes;
        let count = size_bytes.div_ceil(part_bytes).max(1);
        if count > Objects::MAX_PARTS.into() {
            let least = size_bytes.div_ceil(Objects::MAX_PARTS.into());
            return Err(of_file(format!(
                "it has {count} parts, and the most is {}; part_bytes must be at least {least}",
                Objects::MAX_PARTS
            )));
        }
        let at_once = 2 * reading.readers.most;
        let lent = Arc::new(Semaphore::new(1));
        let work = self.clone();
        #[expect(
            clippy::async_yields_async,
            reason = "the next part starts before this one is awaited"
        )]
        let start_part = move |index: u64| {
            let work = work.clone();
            let reading = reading.clone();
            let lent = lent.clone();
            let start = index * part_bytes;
            let pieces = object.read(start..size_bytes.min(start.saturating_add(part_bytes)));
            async move {
                let reader = reading.readers.take_or(&lent).await;
                spawn(async move {
                    let _reader = reader;
                    Ok(work.stream(pieces, &reading).await?.digests)
                })
            }
        };
        let parts = stream::iter(0..count).then(start_part).buffered(at_once);
        parts.boxed().try_collect().await
    }

    /// For each file, by each algorithm, the digest of its parts' digests joined.
    async fn join_parts(&self, files: Vec<Vec<Vec<Digest>>>) -> Result<Vec<Vec<Digest>>, H::Error> {
        let mut results = vec![Vec::new(); files.len()];
        for (place, &algorithm) in self.request.algorithms.iter().enumerate() {
            let joined = files.iter().map(|parts| {
                parts
                    .iter()
                    .flat_map(|part| part[place].iter().copied())
                    .collect()
            });
            let joined = joined.collect();
            let digests = self.batch(&self.request.by(&[algorithm]), joined).await?;
            for (result, digest) in results.iter_mut().zip(digests) {
                result.extend(digest);
            }
        }
        Ok(results)
    }

    /// Work that has begun slows down at a full backlog, as a stream does.
    async fn once_admitted<T, F>(&self, attempt: impl Fn() -> F) -> Result<T, H::Error>
    where
        F: Future<Output = Result<T, H::Error>>,
    {
        loop {
            match attempt().await {
                Err(error) if self.hasher.is_busy(&error) => {}
                outcome => return outcome,
            }
            sleep(BACKLOG_PAUSE).await;
        }
    }

    fn add_work(&self, done: Receipt) {
        let mut receipt = self.receipt.lock();
        receipt.backend.clone_from(&done.backend);
        receipt.add_work(done);
    }
}

impl<H: Hasher> Work for Digests<H> {
    type Output = ObjectDigests;
    type Error = H::Error;

    async fn of_small(&self, files: Vec<Bytes>) -> Result<Vec<ObjectDigests>, H::Error> {
        let sizes: Vec<_> = files.iter().map(|file| file.len() as u64).collect();
        let mut digests = self.batch(&self.request, files).await?;
        let has_parts = self.part_bytes > 0;
        if has_parts {
            // A small file is one part.
            let parts = digests.into_iter().map(|part| vec![part]).collect();
            digests = self.join_parts(parts).await?;
        }
        let of_file = |(digests, size_bytes)| ObjectDigests {
            size_bytes,
            digests,
            part_count: has_parts.into(),
        };
        Ok(digests.into_iter().zip(sizes).map(of_file).collect())
    }

    async fn of_large(
        self: Arc<Self>,
        object: Object,
        reading: Arc<Reading>,
    ) -> Result<ObjectDigests, Error<H::Error>> {
        if self.part_bytes == 0 {
            return self.stream(object.read_all(), &reading).await;
        }
        let no_size = || of_file("it is not a regular file, and so has no parts".into());
        let size_bytes = object.size_bytes().ok_or_else(no_size)?;
        let parts = self.parts(object, size_bytes, reading).await?;
        let part_count = parts.len() as u32;
        let mut joined = self.join_parts(vec![parts]).await.map_err(Error::Hasher)?;
        Ok(ObjectDigests {
            size_bytes,
            digests: joined.remove(0),
            part_count,
        })
    }
}

fn of_file<E>(cause: String) -> Error<E> {
    hashlane_storage::Error::of_file(ErrorKind::Other, cause).into()
}

/// Two for each lane: while one file is being read, the other has data waiting.
pub(crate) fn useful_readers(backends: &[BackendStatus], algorithms: &[Algorithm]) -> usize {
    let lanes = backends.iter().flat_map(|backend| {
        let used = backend.families.iter().filter(|family| {
            algorithms
                .iter()
                .any(|algorithm| algorithm.family().name() == family.name)
        });
        used.map(|family| family.lanes * backend.workers)
    });
    LEAST_READERS.max(2 * lanes.max().unwrap_or(0))
}
