//! Messages interleaved on the SHA instructions, so that one runs while another waits for a result.
//!
//! These instructions have only SSE encodings, and are slow next to AVX code, so none is enabled.

use core::{arch::x86_64::*, array};

use crate::{
    features::ShaNi,
    kernel::Wide,
    kernels::words32::{
        blocks::{Block, Blocks},
        lanes::unroll,
        sse::{in_order, load_quarter, pack, unpack},
    },
};

#[derive(Clone, Copy)]
pub(super) struct TwoLanes(pub ShaNi);

#[derive(Clone, Copy)]
pub(super) struct FourLanes(pub ShaNi);

impl Wide<u32, 2, 5, 64> for TwoLanes {
    fn compress(self, states: &mut [[u32; 2]; 5], blocks: [&[[u8; 64]]; 2]) {
        // SAFETY: `self` proves the features.
        unsafe { compress(states, blocks) }
    }
}

impl Wide<u32, 4, 5, 64> for FourLanes {
    fn compress(self, states: &mut [[u32; 4]; 5], blocks: [&[[u8; 64]]; 4]) {
        // SAFETY: `self` proves the features.
        unsafe { compress(states, blocks) }
    }
}

/// The instructions take the first word in the highest element, in the state and the schedule.
#[derive(Clone, Copy)]
struct State {
    abcd: __m128i,
    e: __m128i,
}

#[target_feature(enable = "sha,sse4.1,ssse3")]
fn compress<const N: usize>(words: &mut [[u32; N]; 5], blocks: [&[Block]; N]) {
    let blocks = Blocks::new(blocks);
    let reverse = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let mut states: [_; N] = array::from_fn(|lane| State {
        abcd: pack([3, 2, 1, 0].map(|index| words[index][lane])),
        e: pack([0, 0, 0, words[4][lane]]),
    });
    for index in 0..blocks.count() {
        let mut working = states;
        let mut schedules = [[_mm_setzero_si128(); 4]; N];
        for (lane, schedule) in schedules.iter_mut().enumerate() {
            blocks.prefetch_after(lane, index);
            let block = blocks.get(lane, index);
            unroll!(Q in [0 1 2 3] => {
                schedule[Q] = _mm_shuffle_epi8(load_quarter(block, Q), reverse)
            });
        }
        unroll!(GROUP in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19] => {
            for lane in 0..N {
                let words = next_words::<GROUP>(&mut schedules[lane]);
                working[lane] = four_rounds::<GROUP, { GROUP as i32 / 5 }>(working[lane], words);
            }
        });
        for (state, working) in states.iter_mut().zip(working) {
            state.abcd = _mm_add_epi32(state.abcd, working.abcd);
            state.e = _mm_sha1nexte_epu32(working.e, state.e);
        }
    }
    for (lane, state) in states.into_iter().enumerate() {
        let [d, c, b, a] = unpack(state.abcd);
        let [.., e] = unpack(state.e);
        for (row, word) in words.iter_mut().zip([a, b, c, d, e]) {
            row[lane] = word;
        }
    }
}

/// The words for a group of four rounds. `schedule` holds the last four groups, modulo 4.
#[inline]
#[target_feature(enable = "sha,sse4.1,ssse3")]
fn next_words<const GROUP: usize>(schedule: &mut [__m128i; 4]) -> __m128i {
    if GROUP >= 4 {
        let back = |groups: usize| schedule[(GROUP - groups) % 4];
        let partial = _mm_xor_si128(_mm_sha1msg1_epu32(back(4), back(3)), back(2));
        schedule[GROUP % 4] = _mm_sha1msg2_epu32(partial, back(1));
    }
    schedule[GROUP % 4]
}

/// After the first group, `e` holds the `abcd` of four rounds ago, from which E is derived.
#[inline]
#[target_feature(enable = "sha,sse4.1,ssse3")]
fn four_rounds<const GROUP: usize, const STAGE: i32>(state: State, words: __m128i) -> State {
    let sums = match GROUP {
        0 => _mm_add_epi32(state.e, words),
        _ => _mm_sha1nexte_epu32(state.e, words),
    };
    State {
        abcd: in_order(_mm_sha1rnds4_epu32::<STAGE>(state.abcd, sums)),
        e: state.abcd,
    }
}
