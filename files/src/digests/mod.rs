//! The usual work on a file: its digests, or those of its parts.

mod ranges;

use std::{cmp::Reverse, future::ready, io::ErrorKind, mem, sync::Arc};

use antidote::Mutex;
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use hashlane_hashes::{Algorithm, Digest};
use hashlane_storage::{Facts, Object, Pieces};
use hashlane_types::{
    BackendStatus, Checkpoint, Hashed, Hasher, Message, ObjectDigests, Objects, Receipt, Request,
};
use tokio::{sync::Semaphore, task::yield_now};

use crate::{
    parts::{Parts, usual_sizes},
    pipeline::{Error, Reading, SmallFile, Work, once_admitted, spawn},
    readers::LEAST_READERS,
};

/// Applies one request to each file, which is read and sent once for all its algorithms.
pub struct Digests<H> {
    hasher: H,
    request: Request,
    parts: Parts,
    takes_only_whole_messages: bool,
    may_use_ranges: bool,
    receipt: Mutex<Receipt>,
}

/// A file on its way, cut into parts of one size.
struct Cut<S> {
    part_bytes: u64,
    /// What the part in hand can still take.
    room_bytes: u64,
    part: Message<S>,
    finished: Vec<Vec<Digest>>,
}

impl<H: Hasher> Digests<H> {
    pub(crate) fn new(
        hasher: H,
        request: Request,
        parts: Parts,
        backends: &[BackendStatus],
    ) -> Self {
        let mut receipt = Receipt::default();
        receipt.algorithm = request.algorithms[0];
        receipt.affixes = request.affixes.clone();
        Self {
            takes_only_whole_messages: backends.iter().any(|backend| {
                backend.whole_messages_only && backend.name.eq_ignore_ascii_case(&request.backend)
            }),
            may_use_ranges: false,
            hasher,
            request,
            parts,
            receipt: Mutex::new(receipt),
        }
    }

    /// Lets one large file take all the cores, if its algorithm and its backend can do that.
    pub(crate) fn on_all_cores(mut self) -> Self {
        self.may_use_ranges = Checkpoint::has_ranges(&self.request.algorithms)
            && self.request.affixes.is_empty()
            && !self.takes_only_whole_messages;
        self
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
        let batch =
            once_admitted(&self.hasher, || request.hash_each(&self.hasher, sorted())).await?;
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
        let mut message = self.begin().await.map_err(Error::Hasher)?;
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
        Ok(self.digests_of(hashed, size_bytes))
    }

    fn digests_of(&self, hashed: Hashed, size_bytes: u64) -> ObjectDigests {
        let digests = hashed.digests();
        self.add_work(hashed.receipt);
        ObjectDigests {
            size_bytes,
            digests,
            part_count: 0,
            identity: None,
        }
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
    async fn parts_side_by_side(
        self: &Arc<Self>,
        object: Object,
        size_bytes: u64,
        part_bytes: u64,
        reading: Arc<Reading>,
    ) -> Result<Vec<Vec<Digest>>, Error<H::Error>> {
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

    /// For each part size, the digests of each part, all from one read.
    async fn parts_of_each_size(
        &self,
        mut pieces: Pieces,
        sizes: &[u64],
        reading: &Reading,
    ) -> Result<Vec<Vec<Vec<Digest>>>, Error<H::Error>> {
        let mut cuts = Vec::new();
        for &part_bytes in sizes {
            cuts.push(Cut {
                part_bytes,
                room_bytes: part_bytes,
                part: self.begin().await.map_err(Error::Hasher)?,
                finished: Vec::new(),
            });
        }
        while !cuts.is_empty()
            && let Some(piece) = reading.next(&mut pieces).await?
        {
            for cut in &mut cuts {
                self.feed(cut, piece.clone()).await.map_err(Error::Hasher)?;
            }
        }
        let mut all = Vec::new();
        for mut cut in cuts {
            let last = cut.part.finish([]).await.map_err(Error::Hasher)?;
            cut.finished.push(last.digests());
            all.push(cut.finished);
        }
        Ok(all)
    }

    async fn feed(&self, cut: &mut Cut<H::Sink>, mut piece: Bytes) -> Result<(), H::Error> {
        while !piece.is_empty() {
            if cut.room_bytes == 0 {
                let full = mem::replace(&mut cut.part, self.begin().await?);
                cut.finished.push(full.finish([]).await?.digests());
                cut.room_bytes = cut.part_bytes;
            }
            let length = cut.room_bytes.min(piece.len() as u64);
            cut.room_bytes -= length;
            cut.part.write([piece.split_to(length as usize)]).await?;
        }
        Ok(())
    }

    async fn begin(&self) -> Result<Message<H::Sink>, H::Error> {
        let begin = || ready(self.request.begin(&self.hasher));
        once_admitted(&self.hasher, begin).await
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

    fn add_work(&self, done: Receipt) {
        let mut receipt = self.receipt.lock();
        receipt.backend.clone_from(&done.backend);
        receipt.add_work(done);
    }
}

impl<H: Hasher> Work for Digests<H> {
    type Output = ObjectDigests;
    type Error = H::Error;

    fn head_bytes(&self) -> Option<u64> {
        match self.parts {
            Parts::Head(head_bytes) => Some(head_bytes),
            _ => None,
        }
    }

    async fn of_small(&self, files: Vec<SmallFile>) -> Result<Vec<ObjectDigests>, H::Error> {
        let facts: Vec<_> = files.iter().map(|file| file.facts).collect();
        let files = files.into_iter().map(|file| file.data).collect();
        let mut digests = self.batch(&self.request, files).await?;
        let has_parts = matches!(self.parts, Parts::Of(_) | Parts::Counting(_));
        if has_parts {
            // A small file is one part.
            let parts = digests.into_iter().map(|part| vec![part]).collect();
            digests = self.join_parts(parts).await?;
        }
        let of_file = |(digests, facts): (_, Facts)| ObjectDigests {
            size_bytes: facts.size_bytes,
            identity: facts.identity.filter(|_| self.head_bytes().is_some()),
            digests,
            part_count: has_parts.into(),
        };
        Ok(digests.into_iter().zip(facts).map(of_file).collect())
    }

    async fn of_large(
        self: Arc<Self>,
        object: Object,
        reading: Arc<Reading>,
    ) -> Result<ObjectDigests, Error<H::Error>> {
        let no_size = || of_file("it is not a regular file, and so has no parts".into());
        let size = object.size_bytes().ok_or_else(no_size);
        let (size_bytes, cuts) = match self.parts {
            Parts::Whole => {
                return match self.size_in_ranges(&object) {
                    Some(size_bytes) => self.in_ranges(object, size_bytes, reading).await,
                    None => self.stream(object.read_all(), &reading).await,
                };
            }
            Parts::Head(head_bytes) => {
                let size_bytes = size?;
                let head = object.read(0..size_bytes.min(head_bytes));
                return Ok(ObjectDigests {
                    size_bytes,
                    identity: object.identity(),
                    ..self.stream(head, &reading).await?
                });
            }
            Parts::Of(part_bytes) => {
                let size_bytes = size?;
                let parts = self.parts_side_by_side(object, size_bytes, part_bytes, reading);
                (size_bytes, vec![parts.await?])
            }
            Parts::Counting(count) => {
                let size_bytes = size?;
                let sizes = usual_sizes(size_bytes, count);
                let cuts = self.parts_of_each_size(object.read_all(), &sizes, &reading);
                (size_bytes, cuts.await?)
            }
        };
        let Some(part_count) = cuts.first().map(|parts| parts.len() as u32) else {
            return Ok(ObjectDigests {
                size_bytes,
                digests: Vec::new(),
                part_count: 0,
                identity: None,
            });
        };
        let joined = self.join_parts(cuts).await.map_err(Error::Hasher)?;
        Ok(ObjectDigests {
            size_bytes,
            digests: joined.concat(),
            part_count,
            identity: None,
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
