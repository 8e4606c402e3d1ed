//! The usual work on a file: its digests, or those of its parts.

mod bookmarks;
mod ranges;

use std::{cmp::Reverse, future::ready, io::ErrorKind, iter, mem, ops::Range, slice, sync::Arc};

use antidote::Mutex;
use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use hashlane_hashes::{Algorithm, Digest};
use hashlane_storage::{Facts, Object, Pieces};
use hashlane_types::{
    BackendStatus, Checkpoint, Hashed, Hasher, Message, ObjectDigests, Receipt, Request,
};
use tokio::{sync::Semaphore, task::yield_now};

use self::bookmarks::Bookmark;
pub use self::bookmarks::{BookmarkKey, Bookmarks};
use crate::{
    parts::{NEVER_COMPOSITE, Parts, combined_crc, usual_sizes},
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
        mut bookmark: Option<Bookmark>,
        reading: &Reading,
    ) -> Result<ObjectDigests, Error<H::Error>> {
        let (mut message, mut size_bytes) = match &bookmark {
            Some(Bookmark { start, .. }) => (self.resume(start).await?, start.size_bytes()),
            None => (self.begin().await.map_err(Error::Hasher)?, 0),
        };
        let mut last = None;
        while let Some(piece) = reading.next(&mut pieces).await? {
            size_bytes += piece.len() as u64;
            if pieces.has_ended() {
                last = Some(piece);
                break;
            }
            let written = message.write([piece]).await;
            written.map_err(|error| self.blame(error, size_bytes))?;
            if let Some(bookmark) = bookmark.as_mut().filter(|bookmark| bookmark.is_due()) {
                message = self.mark(bookmark, message).await?;
            }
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
    fn parts_side_by_side(
        self: &Arc<Self>,
        object: Object,
        ranges: Vec<Range<u64>>,
        reading: Arc<Reading>,
    ) -> BoxStream<'static, Result<Vec<Digest>, Error<H::Error>>> {
        let at_once = 2 * reading.readers.most;
        let lent = Arc::new(Semaphore::new(1));
        let work = self.clone();
        #[expect(
            clippy::async_yields_async,
            reason = "the next part starts before this one is awaited"
        )]
        let start_part = move |range: Range<u64>| {
            let work = work.clone();
            let reading = reading.clone();
            let lent = lent.clone();
            let pieces = object.read(range);
            async move {
                let reader = reading.readers.take_or(&lent).await;
                spawn(async move {
                    let _reader = reader;
                    Ok(work.stream(pieces, None, &reading).await?.digests)
                })
            }
        };
        stream::iter(ranges)
            .then(start_part)
            .buffered(at_once)
            .boxed()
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

    async fn whole(
        self: Arc<Self>,
        object: Object,
        reading: Arc<Reading>,
    ) -> Result<ObjectDigests, Error<H::Error>> {
        if let Some(bookmark) = self.bookmark(&object, &reading) {
            let rest =
                object.read(bookmark.start.size_bytes()..object.size_bytes().unwrap_or_default());
            return self.stream(rest, Some(bookmark), &reading).await;
        }
        match self.size_in_ranges(&object) {
            Some(size_bytes) => self.in_ranges(object, size_bytes, reading).await,
            None => self.stream(object.read_all(), None, &reading).await,
        }
    }

    /// Each file's digests, and how many parts they are of.
    async fn small_in_parts(
        &self,
        files: Vec<Bytes>,
    ) -> Result<(Vec<Vec<Digest>>, Vec<u32>), H::Error> {
        let mut all_parts = Vec::new();
        let mut counts = Vec::new();
        for mut file in files {
            let sizes = self
                .parts
                .sizes_in(file.len() as u64)
                .expect("even parts are larger than it");
            counts.push(sizes.len() as u32);
            all_parts.extend(sizes.iter().map(|&size| file.split_to(size as usize)));
        }
        let mut digests = self.batch(&self.request, all_parts).await?.into_iter();
        let parts_of = |&count: &u32| digests.by_ref().take(count as usize).collect();
        let files: Vec<_> = counts.iter().map(parts_of).collect();
        Ok((self.join_parts(&files).await?, counts))
    }

    /// A file's digests, from those of its parts of these sizes.
    async fn in_parts(
        self: &Arc<Self>,
        object: Object,
        sizes: &[u64],
        reading: Arc<Reading>,
    ) -> Result<Vec<Digest>, Error<H::Error>> {
        if let Some(bookmark) = self.bookmark(&object, &reading) {
            return self
                .clone()
                .parts_from(bookmark, object, sizes, reading)
                .await;
        }
        let parts: Vec<_> = self
            .parts_side_by_side(object, ranges_of(sizes), reading)
            .try_collect()
            .await?;
        let joined = self.join_parts(slice::from_ref(&parts)).await;
        let mut digests = joined.map_err(Error::Hasher)?.concat();
        let crc = self
            .request
            .algorithms
            .iter()
            .position(|&own| own == NEVER_COMPOSITE);
        if let (Parts::AsUploaded(_), Some(place)) = (&self.parts, crc) {
            let crcs = parts.iter().map(|part| part[place]);
            digests[place] = combined_crc(crcs.zip(sizes.iter().copied()));
        }
        Ok(digests)
    }

    /// For each file, by each algorithm, the digest of its parts' digests joined.
    async fn join_parts(&self, files: &[Vec<Vec<Digest>>]) -> Result<Vec<Vec<Digest>>, H::Error> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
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
        let (digests, part_counts) = match self.parts {
            // A part is larger than a small file.
            Parts::Whole | Parts::Head(_) | Parts::AsUploaded(_) => {
                (self.batch(&self.request, files).await?, Vec::new())
            }
            Parts::Of(_) | Parts::Uneven(_) | Parts::Counting(_) => {
                self.small_in_parts(files).await?
            }
        };
        let part_counts = part_counts.into_iter().chain(iter::repeat(0));
        let of_file = |((digests, facts), part_count): ((_, Facts), _)| ObjectDigests {
            size_bytes: facts.size_bytes,
            identity: facts.identity.filter(|_| self.head_bytes().is_some()),
            digests,
            part_count,
        };
        Ok(digests
            .into_iter()
            .zip(facts)
            .zip(part_counts)
            .map(of_file)
            .collect())
    }

    async fn of_large(
        self: Arc<Self>,
        object: Object,
        reading: Arc<Reading>,
    ) -> Result<ObjectDigests, Error<H::Error>> {
        if self.parts == Parts::Whole {
            return self.whole(object, reading).await;
        }
        let no_size = || of_file("it is not a regular file, and so has no parts".into());
        let size_bytes = object.size_bytes().ok_or_else(no_size)?;
        let (digests, part_count) = match self.parts {
            Parts::Head(head_bytes) => {
                let head = object.read(0..size_bytes.min(head_bytes));
                return Ok(ObjectDigests {
                    size_bytes,
                    identity: object.identity(),
                    ..self.stream(head, None, &reading).await?
                });
            }
            Parts::Counting(count) => {
                let sizes = usual_sizes(size_bytes, count);
                let cuts = self
                    .parts_of_each_size(object.read_all(), &sizes, &reading)
                    .await?;
                let part_count = cuts.first().map_or(0, Vec::len);
                let joined = self.join_parts(&cuts).await.map_err(Error::Hasher)?;
                (joined.concat(), part_count)
            }
            _ => {
                let sizes = self.parts.sizes_in(size_bytes).map_err(of_file)?;
                if sizes.is_empty() {
                    return self.whole(object, reading).await;
                }
                (self.in_parts(object, &sizes, reading).await?, sizes.len())
            }
        };
        Ok(ObjectDigests {
            size_bytes,
            digests,
            part_count: part_count as u32,
            identity: None,
        })
    }
}

/// Where parts of these sizes lie.
fn ranges_of(sizes: &[u64]) -> Vec<Range<u64>> {
    let mut end = 0;
    let range = |&size_bytes| {
        end += size_bytes;
        end - size_bytes..end
    };
    sizes.iter().map(range).collect()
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
