//! Cuts a file into chunks, and a large one on all cores.
//!
//! A cut depends on the one before it. But two chains of cuts that meet once stay together, and they
//! mostly meet within a few chunks. So each range is cut as if a chunk began at its start, and the
//! true chain is then continued until it meets that guess. No cut depends on the ranges.

use std::{future::ready, ops::Range, sync::Arc};

use futures_util::{StreamExt, TryStreamExt, stream};
use hashlane_storage::{Object, Pieces};
use hashlane_types::{BackendStatus, Chunk, ChunkSink, ChunkSummary, Cutter, Cutting, Receipt};
use tokio::task::yield_now;

use crate::pipeline::{Error, Reading, once_admitted, spawn};

/// Each range has a few of the greatest chunks cut twice, so it holds at least this many of them.
const LEAST_RANGE_CHUNKS: u64 = 128;
const LEAST_RANGE_BYTES: u64 = 16 << 20;
/// A range's chunks are held until their turn, so it has no more than about so many.
const MOST_RANGE_CHUNKS: u64 = 4096;
/// How many of the greatest chunks are first cut to meet a guess. It doubles while they do not.
const FIRST_REACH_CHUNKS: u64 = 3;

type Failure<H> = Error<<H as hashlane_types::Hasher>::Error>;

/// Applies one way of cutting to files.
pub struct FileCutter<H> {
    hasher: H,
    cutting: Cutting,
    ranges_at_once: usize,
}

/// The chunks that have been passed on.
struct Chain {
    end: u64,
    chunk_count: u64,
    receipt: Receipt,
}

impl<H: Cutter> FileCutter<H> {
    /// Up to so many ranges of one file are cut at once.
    pub fn new(hasher: H, cutting: Cutting, ranges_at_once: usize) -> Arc<Self> {
        Arc::new(Self {
            hasher,
            cutting,
            ranges_at_once,
        })
    }

    /// How many ranges keep the workers of these backends busy.
    pub fn useful_ranges(backends: &[BackendStatus]) -> usize {
        backends
            .iter()
            .map(|backend| backend.workers)
            .fold(1, usize::max)
    }

    /// Gives `on_page` the chunks from `start` on, which is where one begins. The summary's size is
    /// that of the whole file.
    pub async fn cut<F: Future<Output = ()>>(
        self: &Arc<Self>,
        object: &Object,
        start: u64,
        reading: &Arc<Reading>,
        on_page: impl FnMut(Vec<Chunk>) -> F,
    ) -> Result<ChunkSummary, Failure<H>> {
        let Some(size_bytes) = object.size_bytes().filter(|&size| size > 0) else {
            return self.stream(object.read_all(), 0, reading, on_page).await;
        };
        let rest = start..size_bytes;
        // Each range of a bucket's would cost requests, and a digest of the whole is serial.
        let may_split = object.is_local() && !self.cutting.whole_digest;
        match self.range_bytes(size_bytes - start).filter(|_| may_split) {
            Some(step) => self.in_ranges(object, rest, step, reading, on_page).await,
            None => {
                self.stream(object.read(rest), start, reading, on_page)
                    .await
            }
        }
    }

    /// A multiple of the greatest size, so that the guesses of the fixed chunker are right.
    fn range_bytes(&self, size_bytes: u64) -> Option<u64> {
        let [_, average, max] = self.cutting.chunker.sizes().map(|size| size as u64);
        let most = MOST_RANGE_CHUNKS * average;
        let least = (LEAST_RANGE_CHUNKS * max).max(LEAST_RANGE_BYTES.min(most));
        let at_once = (self.ranges_at_once as u64).min(size_bytes / least);
        (at_once > 1 && least <= most).then(|| {
            let count = size_bytes.div_ceil(most).next_multiple_of(at_once);
            size_bytes.div_ceil(count).next_multiple_of(max)
        })
    }

    async fn stream<F: Future<Output = ()>>(
        &self,
        mut pieces: Pieces,
        start: u64,
        reading: &Reading,
        mut on_page: impl FnMut(Vec<Chunk>) -> F,
    ) -> Result<ChunkSummary, Failure<H>> {
        let mut pass_on = |mut page: Vec<Chunk>| {
            page.iter_mut().for_each(|chunk| chunk.offset += start);
            on_page(page)
        };
        let begin = || ready(self.hasher.chunk_sink(&self.cutting));
        let mut sink = once_admitted(&self.hasher, begin)
            .await
            .map_err(Error::Hasher)?;
        while let Some(piece) = reading.next(&mut pieces).await? {
            match sink.push(piece).await.map_err(Error::Hasher)? {
                // A cached file and a fast hash might never wait.
                page if page.is_empty() => yield_now().await,
                page => pass_on(page).await,
            }
        }
        let (page, mut summary) = sink.close().await.map_err(Error::Hasher)?;
        pass_on(page).await;
        summary.receipt.size_bytes += start;
        Ok(summary)
    }

    /// The chunks of a range that are the same whatever follows it.
    async fn sure_chunks(
        self: Arc<Self>,
        object: Object,
        range: Range<u64>,
        reading: Arc<Reading>,
    ) -> Result<(Vec<Chunk>, Receipt), Failure<H>> {
        let mut chunks = Vec::new();
        let keep = |page| {
            chunks.extend(page);
            ready(())
        };
        let pieces = object.read(range.clone());
        let summary = self.stream(pieces, range.start, &reading, keep).await?;
        if object.size_bytes() != Some(range.end) {
            chunks.retain(|chunk: &Chunk| chunk.offset + self.max_bytes() < range.end);
        }
        Ok((chunks, summary.receipt))
    }

    async fn in_ranges<F: Future<Output = ()>>(
        self: &Arc<Self>,
        object: &Object,
        all: Range<u64>,
        range_bytes: u64,
        reading: &Arc<Reading>,
        mut on_page: impl FnMut(Vec<Chunk>) -> F,
    ) -> Result<ChunkSummary, Failure<H>> {
        let cut_from = |start: u64, size_bytes: u64| {
            let range = start..all.end.min(start + size_bytes);
            self.clone()
                .sure_chunks(object.clone(), range, reading.clone())
        };
        let starts = all.clone().step_by(range_bytes as usize);
        let mut guesses = stream::iter(starts)
            .map(|start| spawn(cut_from(start, range_bytes)))
            .buffered(self.ranges_at_once)
            .boxed();
        let mut chain = Chain {
            end: all.start,
            chunk_count: 0,
            receipt: Receipt::default(),
        };
        while chain.end < all.end {
            // After the last guess, the chain goes on alone.
            let guessed = guesses.try_next().await?;
            let (guess, receipt) = match guessed {
                Some(guessed) => guessed,
                None => cut_from(chain.end, range_bytes).await?,
            };
            chain.count_work(receipt);
            let place_of = |offset| guess.binary_search_by_key(&offset, |chunk| chunk.offset);
            let mut reach = FIRST_REACH_CHUNKS * self.max_bytes();
            while place_of(chain.end).is_err_and(|place| place < guess.len()) {
                let (mut bridge, receipt) = cut_from(chain.end, reach).await?;
                chain.count_work(receipt);
                let meeting = bridge
                    .iter()
                    .position(|chunk| place_of(chunk.offset).is_ok());
                bridge.truncate(meeting.unwrap_or(bridge.len()));
                on_page(chain.extend(bridge)).await;
                reach = range_bytes.min(2 * reach);
            }
            if let Ok(place) = place_of(chain.end) {
                on_page(chain.extend(guess[place..].to_vec())).await;
            }
        }
        chain.receipt.size_bytes = all.end;
        Ok(ChunkSummary {
            chunk_count: chain.chunk_count,
            digest: None,
            receipt: chain.receipt,
        })
    }

    fn max_bytes(&self) -> u64 {
        self.cutting.chunker.sizes()[2] as u64
    }
}

impl Chain {
    fn extend(&mut self, chunks: Vec<Chunk>) -> Vec<Chunk> {
        self.chunk_count += chunks.len() as u64;
        self.end += chunks.iter().map(|chunk| chunk.size_bytes).sum::<u64>();
        chunks
    }

    fn count_work(&mut self, later: Receipt) {
        let earlier = std::mem::replace(&mut self.receipt, later);
        self.receipt.include(earlier);
    }
}
