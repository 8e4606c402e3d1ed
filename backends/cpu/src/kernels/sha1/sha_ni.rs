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

#[target_feature(enable = "sha,sse4.1,ssse3")]
fn compress<const N: usize>(words: &mut [[u32; N]; 5], blocks: [&[Block]; N]) {
    let blocks = Blocks::new(blocks);
    let mut states: [_; N] = array::from_fn(|lane| State::of(words.map(|row| row[lane])));
    for index in 0..blocks.count() {
        let mut working = [Working::IDLE; N];
        for lane in 0..N {
            blocks.prefetch_after(lane, index);
            working[lane] = states[lane].begin(blocks.get(lane, index));
        }
        unroll!(GROUP in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19] => {
            for lane in &mut working {
                lane.four_rounds::<GROUP, { GROUP as i32 / 5 }>();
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

/// The instructions take the first word in the highest element, in the state and the schedule.
#[derive(Clone, Copy)]
pub(crate) struct State {
    abcd: __m128i,
    e: __m128i,
}

/// A block on its way.
#[derive(Clone, Copy)]
pub(crate) struct Working {
    /// After the first group of rounds, `e` holds the `abcd` of four rounds ago, which gives E.
    state: State,
    /// The words of the last four groups, each at its group modulo 4.
    schedule: [__m128i; 4],
}

impl State {
    #[inline(always)]
    pub const fn of([a, b, c, d, e]: [u32; 5]) -> Self {
        Self {
            abcd: pack([d, c, b, a]),
            e: pack([0, 0, 0, e]),
        }
    }

    #[inline(always)]
    pub fn words(self) -> [u32; 5] {
        let [d, c, b, a] = unpack(self.abcd);
        let [.., e] = unpack(self.e);
        [a, b, c, d, e]
    }

    #[inline]
    #[target_feature(enable = "sha,sse4.1,ssse3")]
    pub fn begin(self, block: &Block) -> Working {
        let reverse = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        let mut schedule = Working::IDLE.schedule;
        unroll!(Q in [0 1 2 3] => schedule[Q] = _mm_shuffle_epi8(load_quarter(block, Q), reverse));
        Working {
            state: self,
            schedule,
        }
    }

    #[inline]
    #[target_feature(enable = "sha,sse4.1,ssse3")]
    pub fn end(&mut self, working: Working) {
        self.abcd = _mm_add_epi32(self.abcd, working.state.abcd);
        self.e = _mm_sha1nexte_epu32(working.state.e, self.e);
    }
}

impl Working {
    pub const IDLE: Self = Self {
        state: State::of([0; 5]),
        schedule: [pack([0; 4]); 4],
    };

    /// `STAGE` is a fifth of `GROUP`.
    #[inline]
    #[target_feature(enable = "sha,sse4.1,ssse3")]
    pub fn four_rounds<const GROUP: usize, const STAGE: i32>(&mut self) {
        if GROUP >= 4 {
            let back = |groups: usize| self.schedule[(GROUP - groups) % 4];
            let partial = _mm_xor_si128(_mm_sha1msg1_epu32(back(4), back(3)), back(2));
            self.schedule[GROUP % 4] = _mm_sha1msg2_epu32(partial, back(1));
        }
        let words = self.schedule[GROUP % 4];
        let sums = match GROUP {
            0 => _mm_add_epi32(self.state.e, words),
            _ => _mm_sha1nexte_epu32(self.state.e, words),
        };
        self.state = State {
            abcd: in_order(_mm_sha1rnds4_epu32::<STAGE>(self.state.abcd, sums)),
            e: self.state.abcd,
        };
    }
}
