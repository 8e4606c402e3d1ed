//! Messages interleaved on the SHA instructions, so that one runs while another waits for a result.
//!
//! These instructions have only SSE encodings, and are slow next to AVX code, so none is enabled.

use core::{arch::x86_64::*, array};

use super::rounds::ROUND_CONSTANTS;
use crate::{
    features::ShaNi,
    kernel::Wide,
    kernels::words32::{
        blocks::{Block, Blocks},
        lanes::unroll,
        sse::{SWAP_BYTES, in_order, load_quarter, pack, unpack},
    },
};

/// More lanes are slower, because their schedules no longer fit in the registers.
#[derive(Clone, Copy)]
pub(super) struct TwoLanes(pub ShaNi);

impl Wide<u32, 2, 8, 64> for TwoLanes {
    fn compress(self, states: &mut [[u32; 2]; 8], blocks: [&[[u8; 64]]; 2]) {
        // SAFETY: `self` proves the features.
        unsafe { compress(states, blocks) }
    }
}

/// The words of the state in the two registers that the instructions take, lowest element first.
const LAYOUT: [[usize; 4]; 2] = [[5, 4, 1, 0], [7, 6, 3, 2]];

#[target_feature(enable = "sha,sse4.1,ssse3")]
fn compress<const N: usize>(words: &mut [[u32; N]; 8], blocks: [&[Block]; N]) {
    let blocks = Blocks::new(blocks);
    let mut states: [_; N] =
        array::from_fn(|lane| LAYOUT.map(|indices| pack(indices.map(|index| words[index][lane]))));
    for index in 0..blocks.count() {
        let mut working = states;
        let mut schedules = [[_mm_setzero_si128(); 4]; N];
        for (lane, schedule) in schedules.iter_mut().enumerate() {
            blocks.prefetch_after(lane, index);
            let block = blocks.get(lane, index);
            unroll!(Q in [0 1 2 3] => {
                schedule[Q] = _mm_shuffle_epi8(load_quarter(block, Q), SWAP_BYTES)
            });
        }
        unroll!(GROUP in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => {
            for lane in 0..N {
                four_rounds::<GROUP>(&mut working[lane], &mut schedules[lane]);
            }
        });
        for (register, addend) in states
            .as_flattened_mut()
            .iter_mut()
            .zip(working.as_flattened())
        {
            *register = _mm_add_epi32(*register, *addend);
        }
    }
    for (lane, state) in states.into_iter().enumerate() {
        for (indices, register) in LAYOUT.into_iter().zip(state) {
            for (index, word) in indices.into_iter().zip(unpack(register)) {
                words[index][lane] = word;
            }
        }
    }
}

/// `schedule` holds the words of this group of rounds and the next three, each at its group
/// modulo 4.
#[inline]
#[target_feature(enable = "sha,sse4.1,ssse3")]
fn four_rounds<const GROUP: usize>([abef, cdgh]: &mut [__m128i; 2], schedule: &mut [__m128i; 4]) {
    let words = schedule[GROUP % 4];
    let sums = _mm_add_epi32(words, pack(ROUND_CONSTANTS.as_chunks().0[GROUP]));
    // Two rounds turn ABEF into CDGH, so the registers swap roles and then swap back.
    *cdgh = _mm_sha256rnds2_epu32(*cdgh, *abef, sums);
    *abef = in_order(_mm_sha256rnds2_epu32(
        *abef,
        *cdgh,
        _mm_shuffle_epi32::<0b11_10>(sums),
    ));
    if GROUP < 12 {
        let newest = schedule[(GROUP + 3) % 4];
        let partial = _mm_sha256msg1_epu32(words, schedule[(GROUP + 1) % 4]);
        let seven_back = _mm_alignr_epi8::<4>(newest, schedule[(GROUP + 2) % 4]);
        schedule[GROUP % 4] =
            _mm_sha256msg2_epu32(in_order(_mm_add_epi32(partial, seven_back)), newest);
    }
}
