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

#[target_feature(enable = "sha,sse4.1,ssse3")]
fn compress<const N: usize>(words: &mut [[u32; N]; 8], blocks: [&[Block]; N]) {
    let blocks = Blocks::new(blocks);
    let mut states: [_; N] = array::from_fn(|lane| State::of(words.map(|row| row[lane])));
    for index in 0..blocks.count() {
        let mut working = [Working::IDLE; N];
        for lane in 0..N {
            blocks.prefetch_after(lane, index);
            working[lane] = states[lane].begin(blocks.get(lane, index));
        }
        unroll!(GROUP in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => {
            for lane in &mut working {
                lane.four_rounds::<GROUP>();
            }
        });
        for (state, working) in states.iter_mut().zip(working) {
            state.end(working);
        }
    }
    for (lane, state) in states.into_iter().enumerate() {
        for (row, word) in words.iter_mut().zip(state.words()) {
            row[lane] = word;
        }
    }
}

/// The words in the two registers that the instructions take, each with its first word highest.
#[derive(Clone, Copy)]
pub(crate) struct State {
    abef: __m128i,
    cdgh: __m128i,
}

/// A block on its way.
#[derive(Clone, Copy)]
pub(crate) struct Working {
    state: State,
    /// The words of the next four groups of rounds, each at its group modulo 4.
    schedule: [__m128i; 4],
}

impl State {
    #[inline(always)]
    pub const fn of([a, b, c, d, e, f, g, h]: [u32; 8]) -> Self {
        Self {
            abef: pack([f, e, b, a]),
            cdgh: pack([h, g, d, c]),
        }
    }

    #[inline(always)]
    pub fn words(self) -> [u32; 8] {
        let [f, e, b, a] = unpack(self.abef);
        let [h, g, d, c] = unpack(self.cdgh);
        [a, b, c, d, e, f, g, h]
    }

    #[inline]
    #[target_feature(enable = "sha,sse4.1,ssse3")]
    pub fn begin(self, block: &Block) -> Working {
        let mut schedule = Working::IDLE.schedule;
        unroll!(Q in [0 1 2 3] => schedule[Q] = _mm_shuffle_epi8(load_quarter(block, Q), SWAP_BYTES));
        Working {
            state: self,
            schedule,
        }
    }

    #[inline]
    #[target_feature(enable = "sha,sse4.1,ssse3")]
    pub fn end(&mut self, working: Working) {
        self.abef = _mm_add_epi32(self.abef, working.state.abef);
        self.cdgh = _mm_add_epi32(self.cdgh, working.state.cdgh);
    }
}

impl Working {
    pub const IDLE: Self = Self {
        state: State::of([0; 8]),
        schedule: [pack([0; 4]); 4],
    };

    #[inline]
    #[target_feature(enable = "sha,sse4.1,ssse3")]
    pub fn four_rounds<const GROUP: usize>(&mut self) {
        let State { abef, cdgh } = &mut self.state;
        let schedule = &mut self.schedule;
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
}
