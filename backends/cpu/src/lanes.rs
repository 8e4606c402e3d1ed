//! Keeps a kernel's lanes filled: advance all by the shortest, retire what is done, refill.

use alloc::vec::Vec;
use core::array;

use hashlane_hashes::{Job, PaddedTail};

use crate::kernel::{Single, Wide};

/// A word of a kernel's state. A job keeps each in a `u64`.
pub(crate) trait Word: Copy + Default + Into<u64> {
    fn from_low_bits(word: u64) -> Self;
}

impl Word for u64 {
    fn from_low_bits(word: u64) -> Self {
        word
    }
}

impl Word for u32 {
    fn from_low_bits(word: u64) -> Self {
        word as Self
    }
}

#[inline]
pub(crate) fn load<W: Word, const WORDS: usize>(job: &Job<'_>) -> [W; WORDS] {
    match job.state.first_chunk::<WORDS>() {
        Some(words) => words.map(W::from_low_bits),
        None => load_with_counts(job),
    }
}

/// See `kernel` for a state that is longer than its family's.
#[inline]
fn load_with_counts<W: Word, const WORDS: usize>(job: &Job<'_>) -> [W; WORDS] {
    let end = if job.last {
        job.bytes_before + job.data.len() as u64
    } else {
        u64::MAX
    };
    let mut words = job.state.iter().copied().chain([job.bytes_before, end]);
    array::from_fn(|_| W::from_low_bits(words.next().expect("it has two more words")))
}

#[inline]
pub(crate) fn store<W: Word, const WORDS: usize>(job: &mut Job<'_>, state: [W; WORDS]) {
    let state = state.map(W::into);
    match job.state.first_chunk_mut() {
        Some(words) => *words = state,
        None => job.state.copy_from_slice(&state[..WORDS - 2]),
    }
}

pub(crate) fn run_single<W: Word, const WORDS: usize, const BLOCK: usize>(
    kernel: impl Single<W, WORDS, BLOCK>,
    jobs: &mut [Job<'_>],
) {
    let mut tail = PaddedTail::EMPTY;
    for job in jobs {
        let mut state = load(job);
        let body = job.split_padded(&mut tail);
        for blocks in [body, tail.as_bytes()] {
            if !blocks.is_empty() {
                kernel.compress(&mut state, blocks.as_chunks().0);
            }
        }
        store(job, state);
    }
}

/// Once fewer than `fewest` jobs are left, `run_rest` finishes them.
pub(crate) fn run_wide<W: Word, const LANES: usize, const WORDS: usize, const BLOCK: usize>(
    kernel: impl Wide<W, LANES, WORDS, BLOCK>,
    jobs: &mut [Job<'_>],
    fewest: usize,
    run_rest: &dyn Fn(&mut [Job<'_>]),
) {
    let mut waiting = jobs
        .iter_mut()
        .filter(|job| job.last || !job.data.is_empty());
    let mut lanes = [const { Lane::<BLOCK>::EMPTY }; LANES];
    let mut states = [[W::default(); LANES]; WORDS];
    let column = |states: &[[W; LANES]; WORDS], index: usize| -> [W; WORDS] {
        array::from_fn(|word| states[word][index])
    };
    loop {
        for (index, lane) in lanes.iter_mut().enumerate() {
            if lane.next_blocks().is_empty() {
                if let Some(job) = lane.job.take() {
                    store(job, column(&states, index));
                }
                if let Some(job) = waiting.next() {
                    let state: [W; WORDS] = load(job);
                    (0..WORDS).for_each(|word| states[word][index] = state[word]);
                    lane.fill(job);
                }
            }
        }
        let busy = || {
            lanes
                .iter()
                .map(Lane::next_blocks)
                .filter(|blocks| !blocks.is_empty())
        };
        let Some(shortest) = busy().min_by_key(|blocks| blocks.len()) else {
            return;
        };
        if busy().count() < fewest {
            break;
        }
        let count = shortest.len();
        // An empty lane hashes a neighbour's blocks, and nobody reads its state.
        let blocks = array::from_fn(|i| lanes[i].next_blocks().get(..count).unwrap_or(shortest));
        kernel.compress(&mut states, blocks);
        lanes.iter_mut().for_each(|lane| lane.advance(count));
    }
    for (index, lane) in lanes.iter_mut().enumerate() {
        if let Some(job) = &mut lane.job {
            store(job, column(&states, index));
        }
    }
    finish_elsewhere(&mut lanes, run_rest);
    // Jobs still wait only if even full lanes are fewer than `fewest`.
    waiting.for_each(|job| run_rest(core::slice::from_mut(job)));
}

fn finish_elsewhere<const BLOCK: usize>(
    lanes: &mut [Lane<'_, '_, BLOCK>],
    run_rest: &dyn Fn(&mut [Job<'_>]),
) {
    let mut rests: Vec<_> = lanes.iter().filter_map(Lane::rest).collect();
    run_rest(&mut rests);
    let states: Vec<_> = rests.into_iter().map(|rest| rest.state).collect();
    for (job, state) in lanes
        .iter_mut()
        .filter_map(|lane| lane.job.take())
        .zip(states)
    {
        job.state = state;
    }
}

/// A job's place in its blocks: first those in the caller's buffer, then the padded ones.
struct Lane<'j, 'd, const BLOCK: usize> {
    job: Option<&'j mut Job<'d>>,
    body: &'d [[u8; BLOCK]],
    tail: PaddedTail,
    tail_blocks_done: usize,
}

impl<'j, 'd, const BLOCK: usize> Lane<'j, 'd, BLOCK> {
    const EMPTY: Self = Self {
        job: None,
        body: &[],
        tail: PaddedTail::EMPTY,
        tail_blocks_done: 0,
    };

    #[inline]
    fn fill(&mut self, job: &'j mut Job<'d>) {
        self.body = job.split_padded(&mut self.tail).as_chunks().0;
        self.tail_blocks_done = 0;
        self.job = Some(job);
    }

    #[inline]
    fn next_blocks(&self) -> &[[u8; BLOCK]] {
        if self.body.is_empty() {
            &self.tail.as_bytes().as_chunks().0[self.tail_blocks_done..]
        } else {
            self.body
        }
    }

    #[inline]
    fn advance(&mut self, blocks: usize) {
        if !self.body.is_empty() {
            self.body = &self.body[blocks..];
        } else if self.job.is_some() {
            self.tail_blocks_done += blocks;
        }
    }

    /// What is left of its job, whose state must be up to date.
    fn rest(&self) -> Option<Job<'_>> {
        let job = self.job.as_deref()?;
        let mut rest = job.clone();
        if self.tail_blocks_done > 0 {
            rest.data = self.next_blocks().as_flattened();
            rest.last = false;
            return Some(rest);
        }
        let held_bytes = match job.last {
            true => job.family.held_bytes(job.data.len() as u64),
            false => 0,
        };
        let done_bytes = job.data.len() - held_bytes - size_of_val(self.body);
        rest.data = &job.data[done_bytes..];
        rest.bytes_before += done_bytes as u64;
        Some(rest)
    }
}
