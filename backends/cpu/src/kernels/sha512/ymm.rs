//! Four lanes in 256-bit registers. AVX2 has no rotate, so each one is two shifts.

use core::arch::x86_64::*;

use super::rounds::{Block, Lanes};

/// Used only below functions that enable AVX2, which is what makes its intrinsics sound.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Ymm(pub __m256i);

macro_rules! avx2 {
    ($value:expr) => {{
        // SAFETY: see `Ymm`.
        Ymm(unsafe { $value })
    }};
}

impl Ymm {
    #[inline(always)]
    pub fn xor(self, other: Self) -> Self {
        avx2!(_mm256_xor_si256(self.0, other.0))
    }

    #[inline(always)]
    fn left<const BITS: i32>(self) -> Self {
        avx2!(_mm256_slli_epi64::<BITS>(self.0))
    }

    #[inline(always)]
    pub fn right<const BITS: i32>(self) -> Self {
        avx2!(_mm256_srli_epi64::<BITS>(self.0))
    }

    /// Rearranges the bytes of each word: byte `i` of `order` says where byte `i` comes from.
    #[inline(always)]
    fn shuffle_bytes(self, order: u64) -> Self {
        let even = order as i64;
        let odd = (order + 0x0808_0808_0808_0808) as i64;
        avx2!(_mm256_shuffle_epi8(
            self.0,
            _mm256_setr_epi64x(even, odd, even, odd)
        ))
    }

    /// One pair of words from each of two blocks, in native byte order.
    #[inline(always)]
    fn load_halves(low: &Block, high: &Block, pair: usize) -> Self {
        let half = |block: &Block| block.as_chunks::<16>().0[pair].as_ptr().cast();
        avx2!(_mm256_loadu2_m128i(half(high), half(low))).shuffle_bytes(0x0001_0203_0405_0607)
    }
}

impl Lanes for Ymm {
    const WIDTH: usize = 4;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        avx2!(_mm256_set1_epi64x(word as i64))
    }

    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        avx2!(_mm256_loadu_si256(words[..4].as_ptr().cast()))
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        // SAFETY: see `Ymm`; the slice is checked to hold four words.
        unsafe { _mm256_storeu_si256(words[..4].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn load_word_pair(blocks: &[&Block], pair: usize) -> [Self; 2] {
        let even_lanes = Self::load_halves(blocks[0], blocks[2], pair).0;
        let odd_lanes = Self::load_halves(blocks[1], blocks[3], pair).0;
        [
            avx2!(_mm256_unpacklo_epi64(even_lanes, odd_lanes)),
            avx2!(_mm256_unpackhi_epi64(even_lanes, odd_lanes)),
        ]
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        avx2!(_mm256_add_epi64(self.0, other.0))
    }

    #[inline(always)]
    fn small_sigma0(self) -> Self {
        let rotated_by_eight = self.shuffle_bytes(0x0007_0605_0403_0201);
        self.right::<1>()
            .xor(self.left::<63>())
            .xor(self.right::<7>().xor(rotated_by_eight))
    }

    #[inline(always)]
    fn small_sigma1(self) -> Self {
        let rotations = self
            .right::<19>()
            .xor(self.left::<45>())
            .xor(self.right::<61>().xor(self.left::<3>()));
        rotations.xor(self.right::<6>())
    }
}
