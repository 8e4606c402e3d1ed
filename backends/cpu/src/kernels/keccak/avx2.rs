//! Four lanes in 256-bit registers. AVX2 has no rotate, so most take two shifts.

use core::{arch::x86_64::*, mem::transmute};

use super::{
    absorb::{self, Blocks, Transfer, WordBytes},
    rounds::Lanes,
};
use crate::{features::Avx2, kernel::Wide};

#[derive(Clone, Copy)]
pub(super) struct FourLanes(pub Avx2);

impl<const RATE: usize> Wide<u64, 4, 25, RATE> for FourLanes {
    fn compress(self, states: &mut [[u64; 4]; 25], blocks: [&[[u8; RATE]]; 4]) {
        // SAFETY: `self` proves the feature.
        unsafe { absorb(states, Blocks::new(blocks)) }
    }
}

#[target_feature(enable = "avx2")]
fn absorb(states: &mut [[u64; 4]; 25], blocks: Blocks<4>) {
    absorb::wide::<Ymm, 4>(states, blocks);
}

/// Used only below `absorb`, which is what makes its intrinsics sound.
#[derive(Clone, Copy)]
struct Ymm(__m256i);

macro_rules! avx2 {
    ($value:expr) => {{
        // SAFETY: see `Ymm`.
        Ymm(unsafe { $value })
    }};
}

impl Lanes for Ymm {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        avx2!(_mm256_set1_epi64x(word as i64))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        avx2!(_mm256_xor_si256(self.0, other.0))
    }

    /// The compiler makes one shuffle of a rotation by whole bytes.
    #[inline(always)]
    fn rotate_left(self, bits: u32) -> Self {
        let left = avx2!(_mm256_sllv_epi64(self.0, Self::splat(bits.into()).0));
        let right = avx2!(_mm256_srlv_epi64(self.0, Self::splat((64 - bits).into()).0));
        avx2!(_mm256_or_si256(left.0, right.0))
    }

    #[inline(always)]
    fn chi(self, next: Self, after_next: Self) -> Self {
        self.xor(avx2!(_mm256_andnot_si256(next.0, after_next.0)))
    }
}

impl Transfer<4> for Ymm {
    #[inline(always)]
    fn from_words(words: [u64; 4]) -> Self {
        // SAFETY: both types are 32 bytes, and any bits are valid in both.
        Self(unsafe { transmute::<[u64; 4], __m256i>(words) })
    }

    #[inline(always)]
    fn to_words(self) -> [u64; 4] {
        // SAFETY: both types are 32 bytes, and any bits are valid in both.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn from_pairs(pairs: [&[WordBytes; 2]; 4]) -> [Self; 2] {
        // SAFETY: see `Ymm`.
        let [first, second] = unsafe { transpose_pairs(pairs) };
        [Self(first), Self(second)]
    }
}

/// The first words of the four pairs, and their second words.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn transpose_pairs([a, b, c, d]: [&[WordBytes; 2]; 4]) -> [__m256i; 2] {
    let even_lanes = _mm256_setr_m128i(load_pair(a), load_pair(c));
    let odd_lanes = _mm256_setr_m128i(load_pair(b), load_pair(d));
    [
        _mm256_unpacklo_epi64(even_lanes, odd_lanes),
        _mm256_unpackhi_epi64(even_lanes, odd_lanes),
    ]
}

#[inline(always)]
pub(super) fn load_pair(pair: &[WordBytes; 2]) -> __m128i {
    // SAFETY: reads exactly the array, and SSE2 is part of x86-64.
    unsafe { _mm_loadu_si128(pair.as_ptr().cast()) }
}
