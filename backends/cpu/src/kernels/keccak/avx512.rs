//! One, four or eight lanes, with true rotates, three-input logic and 32 registers.

use core::{arch::x86_64::*, mem::transmute};

use super::{
    absorb::{self, Blocks, Transfer, WordBytes},
    avx2::{load_pair, transpose_pairs},
    rounds::Lanes,
};
use crate::{
    features::Avx512,
    kernel::{Single, Wide},
};

/// One message in 128-bit registers, where a round takes half the operations of scalar code.
#[derive(Clone, Copy)]
pub(super) struct OneLane(pub Avx512);

/// For up to four messages. On Zen 4, a 512-bit operation takes as long as two of 256 bits.
#[derive(Clone, Copy)]
pub(super) struct FourLanes(pub Avx512);

#[derive(Clone, Copy)]
pub(super) struct EightLanes(pub Avx512);

impl<const RATE: usize> Single<u64, 25, RATE> for OneLane {
    fn compress(self, state: &mut [u64; 25], blocks: &[[u8; RATE]]) {
        // SAFETY: `self` proves the features.
        unsafe { absorb_one(state, Blocks::new([blocks])) }
    }
}

impl<const RATE: usize> Wide<u64, 4, 25, RATE> for FourLanes {
    fn compress(self, states: &mut [[u64; 4]; 25], blocks: [&[[u8; RATE]]; 4]) {
        // SAFETY: `self` proves the features.
        unsafe { absorb_four(states, Blocks::new(blocks)) }
    }
}

impl<const RATE: usize> Wide<u64, 8, 25, RATE> for EightLanes {
    fn compress(self, states: &mut [[u64; 8]; 25], blocks: [&[[u8; RATE]]; 8]) {
        // SAFETY: `self` proves the features.
        unsafe { absorb_eight(states, Blocks::new(blocks)) }
    }
}

#[target_feature(enable = "avx512f,avx512vl")]
fn absorb_one(state: &mut [u64; 25], blocks: Blocks<1>) {
    absorb::single(state, blocks, |Xmm(word)| _mm_cvtsi128_si64(word) as u64);
    // The compiler adds this only where it happens to use a wider register.
    _mm256_zeroupper();
}

#[target_feature(enable = "avx512f,avx512vl")]
fn absorb_four(states: &mut [[u64; 4]; 25], blocks: Blocks<4>) {
    absorb::wide::<Ymm, 4>(states, blocks);
}

#[target_feature(enable = "avx512f,avx512vl")]
fn absorb_eight(states: &mut [[u64; 8]; 25], blocks: Blocks<8>) {
    absorb::wide::<Zmm, 8>(states, blocks);
}

// Truth tables, with the first input as the highest bit of the row number.
const XOR: i32 = 0x96;
const CHI: i32 = 0xd2;

/// Defines a lane type from the intrinsics of one register width.
macro_rules! lanes {
    ($name:ident($register:ty): $splat:ident, $xor:ident, $rotate:ident, $logic:ident) => {
        /// Used only below this file's `absorb_` functions, which makes its intrinsics sound.
        #[derive(Clone, Copy)]
        struct $name($register);

        impl Lanes for $name {
            #[inline(always)]
            fn splat(word: u64) -> Self {
                // SAFETY: see the type.
                Self(unsafe { $splat(word as i64) })
            }

            #[inline(always)]
            fn xor(self, other: Self) -> Self {
                // SAFETY: see the type.
                Self(unsafe { $xor(self.0, other.0) })
            }

            #[inline(always)]
            fn rotate_left(self, bits: u32) -> Self {
                // SAFETY: see the type.
                Self(unsafe { $rotate(self.0, Self::splat(bits.into()).0) })
            }

            #[inline(always)]
            fn chi(self, next: Self, after_next: Self) -> Self {
                // SAFETY: see the type.
                Self(unsafe { $logic::<CHI>(self.0, next.0, after_next.0) })
            }

            #[inline(always)]
            fn xor_both(self, second: Self, third: Self) -> Self {
                // SAFETY: see the type.
                Self(unsafe { $logic::<XOR>(self.0, second.0, third.0) })
            }
        }
    };
}

lanes!(Xmm(__m128i): _mm_set1_epi64x, _mm_xor_si128, _mm_rolv_epi64, _mm_ternarylogic_epi64);
lanes!(Ymm(__m256i): _mm256_set1_epi64x, _mm256_xor_si256, _mm256_rolv_epi64, _mm256_ternarylogic_epi64);
lanes!(Zmm(__m512i): _mm512_set1_epi64, _mm512_xor_si512, _mm512_rolv_epi64, _mm512_ternarylogic_epi64);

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
        // SAFETY: see `Ymm`; AVX-512 includes AVX2.
        let [first, second] = unsafe { transpose_pairs(pairs) };
        [Self(first), Self(second)]
    }
}

impl Transfer<8> for Zmm {
    #[inline(always)]
    fn from_words(words: [u64; 8]) -> Self {
        // SAFETY: both types are 64 bytes, and any bits are valid in both.
        Self(unsafe { transmute::<[u64; 8], __m512i>(words) })
    }

    #[inline(always)]
    fn to_words(self) -> [u64; 8] {
        // SAFETY: both types are 64 bytes, and any bits are valid in both.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn from_pairs([a, b, c, d, e, f, g, h]: [&[WordBytes; 2]; 8]) -> [Self; 2] {
        // SAFETY: see `Zmm`.
        unsafe {
            let even_lanes = load_four_pairs([a, c, e, g]);
            let odd_lanes = load_four_pairs([b, d, f, h]);
            [
                Self(_mm512_unpacklo_epi64(even_lanes, odd_lanes)),
                Self(_mm512_unpackhi_epi64(even_lanes, odd_lanes)),
            ]
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load_four_pairs([a, b, c, d]: [&[WordBytes; 2]; 4]) -> __m512i {
    let low = _mm256_setr_m128i(load_pair(a), load_pair(b));
    let high = _mm256_setr_m128i(load_pair(c), load_pair(d));
    _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
}
