//! Finds where a stream's chunks end, in segments of any size and without keeping any.

use std::borrow::Cow;

use fastcdc::v2020::{Normalization, select_masks};
use mincdc::{Cdc, MinCdcHash4};

use crate::{
    buzhash::{Buzhash, WINDOW_BYTES},
    chunker::{Chunker, Rule},
    gear,
};

/// How far a stream has been searched. The cuts never depend on how its data arrives.
#[derive(Clone, Copy)]
pub struct Scanner {
    sizes: [usize; 3],
    search: Search,
    /// Of the chunk so far.
    size_bytes: usize,
}

#[derive(Clone, Copy)]
enum Search {
    FastCdc {
        /// For the bytes before the average size, and for those from it on.
        masks: (u64, u64),
        hash: u64,
    },
    Casync(Buzhash),
    MinCdc {
        /// Of the chunk in hand, once it is known.
        size_bytes: Option<usize>,
    },
    Fixed,
}

/// What a [`Scanner`] makes of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    /// The chunk ends after this many of its bytes. The rest has yet to be scanned.
    Cut(usize),
    /// All of it belongs to the chunk.
    NoCut,
    /// It has a cut only if the stream goes on. It must then be scanned again.
    Undecided,
}

impl Scanner {
    /// At the start of a stream.
    pub fn new(chunker: Chunker) -> Self {
        let sizes @ [_, average, _] = chunker.sizes();
        let search = match chunker.rule {
            Rule::FastCdc => Search::FastCdc {
                // Level 2 is what Bazel's remote execution API specifies. It is not the crate's default.
                masks: select_masks(average, Normalization::Level2),
                hash: 0,
            },
            Rule::Casync => Search::Casync(Buzhash::new(sizes)),
            Rule::MinCdc => Search::MinCdc { size_bytes: None },
            Rule::Fixed => Search::Fixed,
        };
        Self {
            sizes,
            search,
            size_bytes: 0,
        }
    }

    /// Comes before each [`scan`](Self::scan), and says whether that may go ahead. MinCDC cuts at the
    /// best place up to the greatest size, so it needs that much of what is unscanned, or all that is left.
    pub fn look_ahead<'a>(
        &mut self,
        unscanned: impl Iterator<Item = &'a [u8]>,
        unscanned_bytes: usize,
        has_ended: bool,
    ) -> bool {
        let Search::MinCdc {
            size_bytes: unknown @ None,
        } = &mut self.search
        else {
            return true;
        };
        let [min, _, max] = self.sizes;
        if unscanned_bytes < max && !has_ended {
            return false;
        }
        let rule = MinCdcHash4::new();
        let start = min - rule.window_size();
        *unknown = Some(match unscanned_bytes <= min {
            true => unscanned_bytes,
            false => start + rule.best_splitpoint(&joined(unscanned, start, max)),
        });
        true
    }

    /// `is_followed` says that the stream is known to have more after the segment.
    pub fn scan(&mut self, segment: &[u8], is_followed: bool) -> Scan {
        let [min, average, max] = self.sizes;
        let before = self.size_bytes;
        let index_of = |size: usize| size.saturating_sub(before).min(segment.len());
        // The segment's part of the chunk's bytes from one size up to another.
        let between = |from, to| &segment[index_of(from)..index_of(to)];
        let found = match &mut self.search {
            Search::FastCdc { masks, hash } => {
                let mut rolled = if before == 0 { 0 } else { *hash };
                let mut search = |from, to, mask| {
                    Some(index_of(from) + gear::find(&mut rolled, between(from, to), mask)?)
                };
                let found = search(min, average, masks.0).or_else(|| search(average, max, masks.1));
                // FastCDC takes bytes in pairs, so it never looks at an odd one at the stream's end.
                let is_odd_last =
                    |at: usize| at + 1 == segment.len() && (before + at).is_multiple_of(2);
                if found.is_some_and(is_odd_last) && !is_followed {
                    return Scan::Undecided;
                }
                *hash = rolled;
                found
            }
            Search::Casync(hash) => {
                hash.warm_up(between(min - WINDOW_BYTES, min - 1));
                hash.find(between(min - 1, max))
                    .map(|at| index_of(min - 1) + at + 1)
            }
            Search::MinCdc { size_bytes } => {
                let end = size_bytes.take_if(|size| *size <= before + segment.len());
                end.map(index_of)
            }
            Search::Fixed => None,
        };
        let cut = found.or((before + segment.len() >= max).then(|| max - before));
        self.size_bytes = cut.map_or(before + segment.len(), |_| 0);
        cut.map_or(Scan::NoCut, Scan::Cut)
    }
}

/// The bytes from one offset up to another, which are copied only if they lie in several segments.
fn joined<'a>(segments: impl Iterator<Item = &'a [u8]>, start: usize, end: usize) -> Cow<'a, [u8]> {
    let mut all = Cow::<[u8]>::default();
    let mut offset = 0;
    for segment in segments {
        let index_of = |place: usize| place.saturating_sub(offset).min(segment.len());
        let part = &segment[index_of(start)..index_of(end)];
        match all.is_empty() {
            true => all = Cow::Borrowed(part),
            false => all.to_mut().extend_from_slice(part),
        }
        offset += segment.len();
        if offset >= end {
            break;
        }
    }
    all
}
