//! Gets spans of a pack's body in few requests, somewhat ahead of their use.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ops::Range,
};

use bytes::{Buf, Bytes, BytesMut};
use parking_lot::Mutex;

use super::{
    format::length,
    source::{PackSource, Pieces},
};

const REQUESTS_AT_ONCE: usize = 16;
/// To spare requests, up to one byte in so many is read in vain.
const BYTES_PER_WASTED_BYTE: u64 = 20;

/// What follows a pack's table.
pub struct Body {
    pub source: PackSource,
    pub start: u64,
    /// What has come with the table.
    pub first_bytes: Bytes,
    /// Once it has failed, the next read would only wait as long again.
    pub failure: Mutex<Option<String>>,
}

impl Body {
    /// Joins each span to the one before it, at the narrowest gaps first, while that wastes little.
    fn runs(&self, spans: &[Range<u64>]) -> VecDeque<VecDeque<Range<u64>>> {
        let gap_before = |at: usize| spans[at].start.checked_sub(spans[at - 1].end);
        let gaps = (1..spans.len()).filter_map(|at| Some((gap_before(at)?, at)));
        let mut gaps: Vec<_> = gaps.collect();
        gaps.sort_unstable();
        let wanted_bytes: u64 = spans.iter().map(length).sum();
        let mut spare_bytes = match self.source.ignores_ranges() {
            true => u64::MAX,
            false => wanted_bytes / BYTES_PER_WASTED_BYTE,
        };
        let mut is_joined = vec![false; spans.len()];
        for (gap, at) in gaps {
            let Some(left) = spare_bytes.checked_sub(gap) else {
                break;
            };
            spare_bytes = left;
            is_joined[at] = true;
        }
        let mut runs = VecDeque::<VecDeque<_>>::new();
        for (span, is_joined) in spans.iter().cloned().zip(is_joined) {
            match runs.back_mut().filter(|_| is_joined) {
                Some(run) => run.push_back(span),
                None => runs.push_back([span].into()),
            }
        }
        runs
    }

    /// What of the pack a run is requested as. It may be empty.
    fn request_for(&self, run: &VecDeque<Range<u64>>) -> Range<u64> {
        let start = run[0].start.max(self.first_bytes.len() as u64);
        self.start + start..self.start + run[run.len() - 1].end.max(start)
    }

    /// What a [`Feed`] of these spans reads.
    pub fn cost_bytes(&self, spans: &[Range<u64>]) -> u64 {
        let cost = |request: Range<u64>| match self.source.ignores_ranges() {
            true if !request.is_empty() => request.end,
            _ => length(&request),
        };
        let runs = self.runs(spans);
        runs.iter().map(|run| cost(self.request_for(run))).sum()
    }
}

/// Spans may be taken somewhat out of their order. Those that are passed over are held.
#[derive(Default)]
pub struct Feed {
    waiting: VecDeque<VecDeque<Range<u64>>>,
    open: VecDeque<OpenRun>,
    /// The starts of the spans that have yet to be read.
    due: HashSet<u64>,
    passed: HashMap<u64, Bytes>,
}

impl Feed {
    /// The spans are all different, and in the order of their use.
    pub fn new(body: &Body, spans: &[Range<u64>]) -> Self {
        let mut feed = Self {
            waiting: body.runs(spans),
            due: spans.iter().map(|span| span.start).collect(),
            ..Self::default()
        };
        feed.open_more(body);
        feed
    }

    /// `None` unless the span is among its own, and has not been taken.
    pub fn take(&mut self, body: &Body, span: &Range<u64>) -> Result<Option<Bytes>, String> {
        while self.due.contains(&span.start) {
            if let Some(failure) = body.failure.lock().clone() {
                return Err(failure);
            }
            let run = self.open.front_mut().expect("a span is due");
            let note = |failure: &String| *body.failure.lock() = Some(failure.clone());
            let (start, bytes) = run.next_span().inspect_err(note)?;
            self.due.remove(&start);
            self.passed.insert(start, bytes);
            if run.spans.is_empty() {
                self.open.pop_front();
                self.open_more(body);
            }
        }
        Ok(self.passed.remove(&span.start))
    }

    fn open_more(&mut self, body: &Body) {
        while self.open.len() < REQUESTS_AT_ONCE
            && let Some(spans) = self.waiting.pop_front()
        {
            let position = spans[0].start;
            let in_hand = body.first_bytes.len().min(position as usize);
            self.open.push_back(OpenRun {
                pieces: body.source.read(body.request_for(&spans)),
                in_hand: body.first_bytes.slice(in_hand..),
                position,
                spans,
            });
        }
    }
}

/// The spans of one request.
struct OpenRun {
    spans: VecDeque<Range<u64>>,
    pieces: Pieces,
    in_hand: Bytes,
    /// Where `in_hand` starts.
    position: u64,
}

impl OpenRun {
    fn next_span(&mut self) -> Result<(u64, Bytes), String> {
        let span = self.spans.pop_front().expect("an open run has a span");
        while self.position < span.start {
            let count = self.available(span.start)?;
            self.in_hand.advance(count);
        }
        // It is copied, since a part of a piece would keep all of that in memory.
        let mut bytes = BytesMut::with_capacity(length(&span) as usize);
        while self.position < span.end {
            let count = self.available(span.end)?;
            bytes.extend_from_slice(&self.in_hand.split_to(count));
        }
        Ok((span.start, bytes.freeze()))
    }

    /// How many bytes before `end` are in hand. The caller takes them.
    fn available(&mut self, end: u64) -> Result<usize, String> {
        if self.in_hand.is_empty() {
            self.in_hand = self.pieces.next().ok_or("the pack is truncated")??;
        }
        let count = (end - self.position).min(self.in_hand.len() as u64);
        self.position += count;
        Ok(count as usize)
    }
}
