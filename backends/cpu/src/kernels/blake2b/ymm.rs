//! Four words in a 256-bit register, for AVX2 and AVX-512, which differ only in how they rotate.

use core::{
    arch::{asm, x86_64::*},
    marker::PhantomData,
    mem::transmute,
};

use super::{rounds::Lanes, rows::Row, wide::Transfer};

/// How an instruction set does `Lanes::rotate_right`.
pub(super) trait Rotate: Copy {
    fn rotate_right(words: __m256i, bits: u32) -> __m256i;
}

/// Each `R` is private to a file that uses it only with AVX2, which makes the intrinsics sound.
#[derive(Clone, Copy)]
pub(super) struct Ymm<R>(__m256i, PhantomData<R>);

macro_rules! avx2 {
    ($value:expr) => {{
        // SAFETY: see `Ymm`.
        Ymm::<R>(unsafe { $value }, PhantomData)
    }};
}

impl<R: Rotate> Lanes for Ymm<R> {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        avx2!(_mm256_set1_epi64x(word as i64))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        avx2!(_mm256_add_epi64(self.0, other.0))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        avx2!(_mm256_xor_si256(self.0, other.0))
    }

    #[inline(always)]
    fn rotate_right(self, bits: u32) -> Self {
        Self(R::rotate_right(self.0, bits), PhantomData)
    }

    #[inline(always)]
    fn opaque(self) -> Self {
        avx2!(opaque(self.0))
    }
}

impl<R: Rotate> Transfer<4> for Ymm<R> {
    #[inline(always)]
    fn from_words(words: [u64; 4]) -> Self {
        // SAFETY: both types are 32 bytes, and any bits are valid in both.
        Self(
            unsafe { transmute::<[u64; 4], __m256i>(words) },
            PhantomData,
        )
    }

    #[inline(always)]
    fn to_words(self) -> [u64; 4] {
        // SAFETY: both types are 32 bytes, and any bits are valid in both.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn from_pairs(&[a, b, c, d]: &[&[u8; 128]; 4], pair: usize) -> [Self; 2] {
        let even_lanes = avx2!(load_pairs(a, c, pair));
        let odd_lanes = avx2!(load_pairs(b, d, pair));
        [
            avx2!(_mm256_unpacklo_epi64(even_lanes.0, odd_lanes.0)),
            avx2!(_mm256_unpackhi_epi64(even_lanes.0, odd_lanes.0)),
        ]
    }
}

impl<R: Rotate> Row for Ymm<R> {
    #[inline(always)]
    fn rotate_lanes(self, count: usize) -> Self {
        let [a, b, c, d] = self.to_words();
        Self::from_words(match count {
            1 => [b, c, d, a],
            2 => [c, d, a, b],
            _ => [d, a, b, c],
        })
    }

    /// A broadcast from memory is only a load, and a blend can run on any vector pipe.
    #[inline(always)]
    fn gather(block: &[u8; 128], [a, b, c, d]: [usize; 4]) -> Self {
        let low = avx2!(_mm256_blend_epi32::<0x0c>(
            broadcast(block, a),
            broadcast(block, b)
        ));
        let high = avx2!(_mm256_blend_epi32::<0xc0>(
            broadcast(block, c),
            broadcast(block, d)
        ));
        avx2!(_mm256_blend_epi32::<0xf0>(low.0, high.0))
    }
}

/// The result is hidden, or the compiler would turn the blends into slower shuffles.
#[inline]
#[target_feature(enable = "avx2")]
fn broadcast(block: &[u8; 128], index: usize) -> __m256i {
    opaque(_mm256_set1_epi64x(i64::from_le_bytes(
        block.as_chunks().0[index],
    )))
}

/// Rotates each word right by 16, 24 or 32 bits.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn rotate_bytes(words: __m256i, bits: u32) -> __m256i {
    if bits == 32 {
        return _mm256_shuffle_epi32::<0b10_11_00_01>(words);
    }
    let low = 0x0706_0504_0302_0100_i64.rotate_right(bits);
    let high = low + 0x0808_0808_0808_0808;
    // The pattern is hidden so that the compiler keeps this as one byte shuffle.
    _mm256_shuffle_epi8(words, opaque(_mm256_setr_epi64x(low, high, low, high)))
}

/// Words `2 * pair` and `2 * pair + 1` of one block, and then of the other.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn load_pairs(low: &[u8; 128], high: &[u8; 128], pair: usize) -> __m256i {
    let low = &low.as_chunks::<16>().0[pair];
    let high = &high.as_chunks::<16>().0[pair];
    // SAFETY: reads exactly the two arrays.
    unsafe { _mm256_loadu2_m128i(high.as_ptr().cast(), low.as_ptr().cast()) }
}

/// The same value, hidden from the compiler.
#[inline]
#[target_feature(enable = "avx2")]
fn opaque(mut words: __m256i) -> __m256i {
    // SAFETY: the assembly is empty.
    unsafe {
        asm!("/* {} */", inout(ymm_reg) words, options(pure, nomem, nostack, preserves_flags))
    };
    words
}
