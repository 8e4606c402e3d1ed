//! Cuts a stream into chunks and hashes each. They are independent, so one stream fills the lanes.
//!
//! Data is hashed where it lies. A chunk that goes on in a later segment is a message of several
//! pieces, and its first are hashed before its end is known.

use std::{collections::VecDeque, mem};

use bytes::Bytes;
use hashlane_types::{Chunk, ChunkSummary, Chunker, Error, Scan, Scanner};

use crate::{
    Stream, batch,
    blocks::{BlockCutter, GATHER_BYTES},
    task::TaskKind,
    task_set::TaskSet,
};

/// A stream may always be this far ahead of its pages, and further while the backend is short of
/// work. So one stream keeps every lane busy, and many hold little each.
const LEAST_WINDOW_BYTES: u64 = 512 * 1024;
const WINDOW_BYTES: u64 = 4 << 20;
/// It also bounds a page, which at 80 bytes a chunk stays far below gRPC's limit.
const WINDOW_CHUNKS: usize = 4096;
/// A backend has enough work with this many chunks for each lane, of at least this size.
const CHUNKS_A_LANE: usize = 4;
const LEAST_CHUNK_BYTES: usize = 64 * 1024;

/// Data goes in, and pages of chunks come out. The owner writes while it is not
/// [full](Self::is_full), and takes pages while it is not [idle](Self::is_idle).
pub struct ChunkStream {
    request: TaskSet,
    whole: Option<Stream>,
    scanner: Scanner,
    average_bytes: usize,
    /// Empty, unless the window is full of chunks or the next cut needs more data.
    unscanned: VecDeque<Bytes>,
    written_bytes: u64,
    /// The chunk whose end has not come. Its task is the request's last.
    open: Option<OpenChunk>,
    ended: bool,
    /// The sizes of the chunks that are cut and not yet collected.
    hashing: VecDeque<usize>,
    cut_bytes: u64,
    collected_bytes: u64,
    chunk_count: u64,
}

struct OpenChunk {
    cutter: BlockCutter,
    /// Segments that its task has yet to get. They go together, to save hand-offs.
    unsubmitted: Vec<Bytes>,
    size_bytes: usize,
}

impl ChunkStream {
    pub(crate) fn new(request: TaskSet, whole: Option<Stream>, chunker: Chunker) -> Self {
        Self {
            request,
            whole,
            scanner: Scanner::new(chunker),
            average_bytes: chunker.sizes()[1],
            unscanned: VecDeque::new(),
            written_bytes: 0,
            open: None,
            ended: false,
            hashing: VecDeque::new(),
            cut_bytes: 0,
            collected_bytes: 0,
            chunk_count: 0,
        }
    }

    /// Appends segments to the stream. It waits only for the digest of the whole.
    pub async fn write(&mut self, segments: impl IntoIterator<Item = Bytes>) -> Result<(), Error> {
        // A short segment must not keep a whole network buffer alive.
        let detached = |segment: Bytes| match segment.len() {
            0 => None,
            1..GATHER_BYTES => Some(Bytes::copy_from_slice(&segment)),
            _ => Some(segment),
        };
        let segments: Vec<_> = segments.into_iter().filter_map(detached).collect();
        for segment in &segments {
            self.written_bytes += segment.len() as u64;
            match self.unscanned.back_mut() {
                // Thousands of tiny segments could otherwise wait for one cut.
                Some(last) if last.len() + segment.len() < GATHER_BYTES => {
                    *last = [&last[..], segment].concat().into();
                }
                _ => self.unscanned.push_back(segment.clone()),
            }
        }
        self.cut();
        // What waits for more data may do so for long, and must not keep a far larger buffer alive.
        if !self.request.may_keep_segments() {
            let newest = self.unscanned.iter_mut().rev().take(segments.len());
            for short in newest.filter(|segment| segment.len() < LEAST_CHUNK_BYTES) {
                *short = Bytes::copy_from_slice(short);
            }
        }
        if self.open.is_some() {
            // If its backend has failed, it must move now, since no page waits for it yet.
            self.request
                .drain(self.request.last_task(), usize::MAX)
                .await?;
        }
        match &mut self.whole {
            Some(whole) => whole.write(segments).await,
            None => Ok(()),
        }
    }

    /// Says that no more data will come.
    pub fn end(&mut self) {
        self.ended = true;
        self.cut();
    }

    /// Whether pages should be taken before more is written.
    pub fn is_full(&self) -> bool {
        match self.request.size_bytes - self.collected_bytes {
            _ if self.hashing.len() >= WINDOW_CHUNKS => true,
            _ if self.is_idle() => false,
            ..LEAST_WINDOW_BYTES => false,
            WINDOW_BYTES.. => true,
            _ => self.backend_has_enough(),
        }
    }

    fn backend_has_enough(&self) -> bool {
        let scheduler = self.request.scheduler();
        let algorithm = self.request.algorithm();
        let planner = scheduler.planner();
        let lanes = planner.workers * planner.lanes(scheduler.group_of(algorithm)).count;
        let chunk_bytes = self.average_bytes.max(LEAST_CHUNK_BYTES);
        self.request.backlog_bytes() >= lanes * CHUNKS_A_LANE * chunk_bytes
    }

    /// The memory that it holds beside its backend's backlog, at most. One unhashed chunk keeps its
    /// whole segment, so chunks count until they are collected.
    pub fn held_bytes(&self) -> usize {
        let unscanned = (self.written_bytes - self.request.size_bytes) as usize;
        let uncollected = (self.cut_bytes - self.collected_bytes) as usize;
        unscanned + uncollected + self.hashing.len() * size_of::<Chunk>()
    }

    /// Whether no page can come without more data.
    pub fn is_idle(&self) -> bool {
        self.hashing.is_empty()
    }

    /// Waits for the next chunks, and returns them with those after them that are ready.
    /// Dropping the future loses nothing.
    pub async fn next_page(&mut self) -> Result<Vec<Chunk>, Error> {
        let digests = self.request.collect_front().await?;
        let sizes = self.hashing.drain(..digests.len());
        let page: Vec<_> = sizes
            .zip(digests)
            .map(|(size, digest)| {
                let offset = self.collected_bytes;
                let size_bytes = size as u64;
                self.collected_bytes += size_bytes;
                Chunk {
                    offset,
                    size_bytes,
                    digest,
                }
            })
            .collect();
        self.chunk_count += page.len() as u64;
        self.cut();
        Ok(page)
    }

    /// # Panics
    /// Unless the stream has ended and is idle.
    pub async fn summary(self) -> Result<ChunkSummary, Error> {
        assert!(self.ended && self.is_idle(), "chunks are still to come");
        let mut receipt = self.request.collect().await?.receipt;
        let mut digest = None;
        if let Some(whole) = self.whole {
            let whole = whole.finish().await?;
            digest = Some(whole.digest);
            let of_chunks = mem::replace(&mut receipt, whole.receipt);
            receipt.include(of_chunks);
        }
        Ok(ChunkSummary {
            chunk_count: self.chunk_count,
            digest,
            receipt,
        })
    }

    /// Scans as much as the window has room for, and submits all of that.
    fn cut(&mut self) {
        if self.ended || !self.unscanned.is_empty() {
            self.request.expect_more_tasks(!self.ended);
        }
        // The chunks that lie within one segment. Small ones share a task.
        let mut chunks = Vec::new();
        while self.hashing.len() < WINDOW_CHUNKS
            && self.looks_ahead()
            && let Some(mut segment) = self.unscanned.pop_front()
        {
            match self.scanner.scan(&segment, !self.unscanned.is_empty()) {
                Scan::Cut(size) => {
                    let end = segment.split_to(size);
                    if self.open.is_some() {
                        self.extend_open(end);
                        self.close_open();
                    } else {
                        self.count_chunk(size);
                        chunks.push(end);
                    }
                    if !segment.is_empty() {
                        self.unscanned.push_front(segment);
                    }
                }
                Scan::Undecided if !self.ended => {
                    // It may wait for long, and must not keep a larger buffer alive.
                    self.unscanned.push_front(Bytes::copy_from_slice(&segment));
                    break;
                }
                Scan::NoCut | Scan::Undecided => {
                    batch::submit(&mut self.request, mem::take(&mut chunks));
                    self.extend_open(segment);
                }
            }
        }
        batch::submit(&mut self.request, chunks);
        if self.ended && self.unscanned.is_empty() {
            self.close_open();
        } else if let Some(open) = self
            .open
            .as_mut()
            .filter(|open| !open.unsubmitted.is_empty())
        {
            let pieces = open.cutter.cut(open.unsubmitted.drain(..));
            self.request.submit_some(self.request.last_task(), pieces);
        }
    }

    /// Whether there is something to scan, and as much after it as the scanner needs.
    fn looks_ahead(&mut self) -> bool {
        let open_bytes = self.open.as_ref().map_or(0, |open| open.size_bytes);
        let unscanned_bytes = (self.written_bytes - self.cut_bytes) as usize - open_bytes;
        let segments = self.unscanned.iter().map(|segment| &segment[..]);
        unscanned_bytes > 0
            && self
                .scanner
                .look_ahead(segments, unscanned_bytes, self.ended)
    }

    fn extend_open(&mut self, data: Bytes) {
        let algorithm = self.request.algorithm();
        let open = self.open.get_or_insert_with(|| {
            self.request
                .add_task(TaskKind::Message, algorithm.first_state(), 0);
            OpenChunk {
                cutter: BlockCutter::new(algorithm.family(), &[]),
                unsubmitted: Vec::new(),
                size_bytes: 0,
            }
        });
        open.size_bytes += data.len();
        self.request.size_bytes += data.len() as u64;
        open.unsubmitted.push(data);
    }

    fn close_open(&mut self) {
        if let Some(mut open) = self.open.take() {
            let mut pieces = open.cutter.cut(open.unsubmitted.into_iter());
            pieces.push(open.cutter.finish());
            self.request.submit_rest(self.request.last_task(), pieces);
            self.count_chunk(open.size_bytes);
        }
    }

    fn count_chunk(&mut self, size_bytes: usize) {
        self.hashing.push_back(size_bytes);
        self.cut_bytes += size_bytes as u64;
    }
}
