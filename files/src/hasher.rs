//! Reads and hashes objects: small files in batches, others as streams, and parts side by side.

use std::{
    future::ready,
    iter, mem,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryStreamExt, future::BoxFuture, stream};
use hashlane_engine::{Checkpoint, Engine, ErrorKind, HashedBatch, Receipt};
use hashlane_hashes::{Algorithm, Digest};
use hashlane_storage::{Entry, Object, Source};
use hashlane_types::{Affixes, HashedObject, ObjectDigests, ObjectFailure, Objects};
use parking_lot::Mutex;
use tokio::{sync::Semaphore, task::yield_now, time::sleep};

use crate::{Error, readers::Readers, task::spawn};

/// How long to wait when a backend's backlog is full.
const BACKLOG_PAUSE: Duration = Duration::from_millis(20);

/// An object's result, which may still be in the making.
pub(crate) type Pending = BoxFuture<'static, Result<HashedObject, Error>>;

/// Hears the size of each piece that has been read, on any thread. Its reader waits for the future.
pub type OnRead = dyn Fn(usize) -> BoxFuture<'static, ()> + Send + Sync;

/// What the tasks of one job share.
pub(crate) struct Hasher {
    pub engine: Engine,
    pub source: Source,
    /// Where each message starts, which names the algorithms.
    pub start: Checkpoint,
    pub backend: String,
    pub part_bytes: u64,
    pub affixes: Affixes,
    /// The backends and cycles so far.
    pub work: Mutex<Receipt>,
    pub readers: Readers,
    pub read_bytes: AtomicU64,
    pub on_read: Box<OnRead>,
}

impl Hasher {
    /// Gives a result for each entry, in order.
    pub async fn group(self: Arc<Self>, entries: Vec<Entry>) -> Result<Vec<Pending>, Error> {
        let _reader = self.readers.take().await;
        let mut results = Vec::with_capacity(entries.len());
        while let rest @ [_, ..] = &entries[results.len()..] {
            let files = self.source.read_small(rest).await;
            let mut hashed = self
                .batch(files.iter().flatten().flatten().cloned().collect())
                .await?
                .into_iter();
            for (entry, file) in rest.iter().zip(files) {
                let outcome = match file {
                    Ok(Some(_)) => Ok(hashed.next().expect("each file was in the batch")),
                    Ok(None) => {
                        results.push(spawn(self.clone().object(entry.clone())).boxed());
                        continue;
                    }
                    Err(error) => Err(error.into()),
                };
                results.push(ready(result_of(entry.name.clone(), outcome)).boxed());
            }
        }
        Ok(results)
    }

    async fn batch(&self, files: Vec<Bytes>) -> Result<Vec<ObjectDigests>, Error> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        self.count(files.iter().map(Bytes::len).sum()).await;
        let wholes: Vec<_> = files
            .iter()
            .map(|it| self.affixes.around(it.clone()))
            .collect();
        let (main, extras) = (self.start.algorithm(), self.start.extra_algorithms());
        let mut batch = self.hash_batch(main, &extras, &wholes).await?;
        let extras = mem::take(&mut batch.receipt.extra_digests);
        self.add_work(batch.receipt);
        let extras = extras.into_iter().map(|extra| extra.digests);
        let mut by_algorithm: Vec<_> = iter::once(batch.digests).chain(extras).collect();
        // A small file is one part.
        if self.part_bytes > 0 {
            for (algorithm, digests) in self.algorithms().zip(&mut by_algorithm) {
                let parts: Vec<_> = digests
                    .iter()
                    .map(|it| Bytes::copy_from_slice(it))
                    .collect();
                *digests = self.hash_batch(algorithm, &[], &parts).await?.digests;
            }
        }
        let of_file = |(index, file): (usize, &Bytes)| ObjectDigests {
            size_bytes: file.len() as u64,
            digests: by_algorithm.iter().map(|digests| digests[index]).collect(),
            part_count: (self.part_bytes > 0).into(),
        };
        Ok(files.iter().enumerate().map(of_file).collect())
    }

    async fn object(self: Arc<Self>, entry: Entry) -> Result<HashedObject, Error> {
        let (_reader, name) = (self.readers.take().await, entry.name.clone());
        // Boxed, since most of these tasks only wait for a reader.
        let outcome = Box::pin(async {
            let object = self.source.open_object(entry).await?;
            let size_bytes = object.size_bytes();
            let (digests, part_count) = match self.part_bytes {
                0 => (self.range(&object, 0..size_bytes).await?, 0),
                _ => self.clone().parts(object.clone()).await?,
            };
            object.check_unchanged().await?;
            Ok(ObjectDigests {
                size_bytes,
                digests,
                part_count,
            })
        });
        result_of(name, outcome.await)
    }

    async fn parts(self: Arc<Self>, object: Object) -> Result<(Vec<Digest>, u32), Error> {
        let (size, each) = (object.size_bytes(), self.part_bytes);
        let count = size.div_ceil(each).max(1);
        if count > Objects::MAX_PARTS.into() {
            let least = size.div_ceil(Objects::MAX_PARTS.into());
            let cause = format!(
                "it has {count} parts, and the most is {}; part_bytes must be at least {least}",
                Objects::MAX_PARTS
            );
            return Err(hashlane_storage::Error::of_object(ObjectFailure::Other, cause).into());
        }
        let (lent, hasher) = (Arc::new(Semaphore::new(1)), self.clone());
        #[expect(
            clippy::async_yields_async,
            reason = "the next part starts before this one is awaited"
        )]
        let start_part = move |index: u64| {
            let (hasher, object, lent) = (hasher.clone(), object.clone(), lent.clone());
            let range = index * each..size.min((index * each).saturating_add(each));
            async move {
                let reader = hasher.readers.take_or(&lent).await;
                spawn(async move {
                    let _reader = reader;
                    hasher.range(&object, range).await
                })
            }
        };
        let mut parts = stream::iter(0..count)
            .then(start_part)
            .buffered(2 * self.readers.most)
            .boxed();
        let mut joined: Vec<_> = self.algorithms().map(|_| Vec::new()).collect();
        while let Some(digests) = parts.try_next().await? {
            (joined.iter_mut().zip(digests))
                .for_each(|(all, digest)| all.extend_from_slice(&digest));
        }
        let mut digests = Vec::new();
        for (algorithm, joined) in self.algorithms().zip(joined) {
            digests.extend(
                self.hash_batch(algorithm, &[], &[joined.into()])
                    .await?
                    .digests,
            );
        }
        Ok((digests, count as u32))
    }

    async fn range(&self, object: &Object, range: Range<u64>) -> Result<Vec<Digest>, Error> {
        let mut stream =
            once_admitted(|| ready(self.engine.resume(&self.start, &self.backend))).await?;
        if !self.affixes.is_empty() {
            stream.write([self.affixes.prefix()]).await?;
        }
        let (mut left, mut pieces, mut last) = (range.end - range.start, object.read(range), None);
        while let Some(piece) = pieces.next().await? {
            self.count(piece.len()).await;
            left -= piece.len() as u64;
            if left == 0 {
                last = Some(piece);
                break;
            }
            stream.write([piece]).await?;
            // A cached file and a fast hash might never wait.
            yield_now().await;
        }
        drop(pieces);
        let hashed = stream
            .finish_with(last.into_iter().chain([self.affixes.suffix()]))
            .await?;
        let extras = hashed
            .receipt
            .extra_digests
            .iter()
            .map(|extra| extra.digests[0]);
        let digests = iter::once(hashed.digest).chain(extras).collect();
        self.add_work(hashed.receipt);
        Ok(digests)
    }

    async fn hash_batch(
        &self,
        main: Algorithm,
        extras: &[Algorithm],
        items: &[Bytes],
    ) -> Result<HashedBatch, Error> {
        once_admitted(|| {
            self.engine
                .hash_batch_with(main, extras, &self.backend, items.to_vec())
        })
        .await
    }

    fn algorithms(&self) -> impl Iterator<Item = Algorithm> + use<> {
        iter::once(self.start.algorithm()).chain(self.start.extra_algorithms())
    }

    fn add_work(&self, receipt: Receipt) {
        let mut work = self.work.lock();
        work.backend.clone_from(&receipt.backend);
        work.add_work(receipt);
    }

    async fn count(&self, bytes: usize) {
        self.read_bytes.fetch_add(bytes as u64, Relaxed);
        (self.on_read)(bytes).await;
    }
}

/// A job that has begun slows down at a full backlog, as a stream does.
async fn once_admitted<T, F>(attempt: impl Fn() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, hashlane_engine::Error>>,
{
    loop {
        match attempt().await {
            Err(error) if error.kind() == ErrorKind::LimitExceeded => {}
            outcome => return Ok(outcome?),
        }
        sleep(BACKLOG_PAUSE).await;
    }
}

/// One object's failure is a result, and any other ends the job.
fn result_of(path: Vec<u8>, outcome: Result<ObjectDigests, Error>) -> Result<HashedObject, Error> {
    let outcome = match outcome {
        Err(Error::Source(hashlane_storage::Error::Object(error))) => Err(error),
        outcome => Ok(outcome?),
    };
    Ok(HashedObject { path, outcome })
}
