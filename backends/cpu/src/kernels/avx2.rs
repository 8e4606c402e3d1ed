//! Four lanes in 256-bit registers. AVX2 has no rotate, so each one is two shifts.

use core::arch::{asm, x86_64::*};

use hashlane_core::State;

use super::{
    Block, Kernel,
    rounds::{self, Lanes},
    x86_single,
};

cpufeatures::new!(features, "avx2", "bmi1", "bmi2");

/// Proof that the CPU has AVX2, BMI1 and BMI2.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        features::get().then_some(Self(()))
    }
}

impl Kernel<4> for Avx2 {
    fn compress_wide(self, states: &mut [[u64; 4]; 8], blocks: [&[Block]; 4]) {
        // SAFETY: `self` proves the features.
        unsafe { compress(states, blocks) }
    }

    fn compress_single(self, state: &mut State, blocks: &[Block]) {
        // SAFETY: `self` proves the features.
        unsafe { x86_single::compress(state, blocks) }
    }
}

#[target_feature(enable = "avx2")]
fn compress(states: &mut [[u64; 4]; 8], blocks: [&[Block]; 4]) {
    rounds::compress::<Ymm, 4>(states, blocks);
}

/// Used only below functions that enable AVX2, which is what makes its intrinsics sound.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Ymm(__m256i);

macro_rules! avx2 {
    ($value:expr) => {{
        // SAFETY: see `Ymm`.
        Ymm(unsafe { $value })
    }};
}

impl Ymm {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        avx2!(_mm256_xor_si256(self.0, other.0))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        avx2!(_mm256_and_si256(self.0, other.0))
    }

    /// Rearranges the bytes of each word: byte `i` of `order` says where byte `i` comes from.
    #[inline(always)]
    fn shuffle_bytes(self, order: u64) -> Self {
        let (even, odd) = (order as i64, (order + 0x0808_0808_0808_0808) as i64);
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
        avx2!(add_in_order(self.0, other.0))
    }

    #[inline(always)]
    fn choose(e: Self, f: Self, g: Self) -> Self {
        f.xor(g).and(e).xor(g)
    }

    /// This round's `a ^ b` is the next round's `b ^ c`, so it costs three operations.
    #[inline(always)]
    fn majority(a: Self, b: Self, c: Self) -> Self {
        a.xor(b).and(b.xor(c)).xor(b)
    }

    #[inline(always)]
    fn big_sigma0(self) -> Self {
        avx2!(big_sigma0(self.0))
    }

    #[inline(always)]
    fn big_sigma1(self) -> Self {
        avx2!(big_sigma1(self.0))
    }

    #[inline(always)]
    fn small_sigma0(self) -> Self {
        let rotated_by_eight = self.shuffle_bytes(0x0007_0605_0403_0201);
        avx2!(small_sigma0_shifts(self.0)).xor(rotated_by_eight)
    }

    #[inline(always)]
    fn small_sigma1(self) -> Self {
        avx2!(small_sigma1(self.0))
    }
}

/// Defines a function whose instructions stay in the order written, among themselves and among
/// these functions. Given intrinsics, the compiler groups the shifts, which have the fewest ports,
/// and spills the state.
macro_rules! in_order {
    ($name:ident($input:ident) with $($scratch:ident)+: $($line:expr),+) => {
        #[inline]
        #[target_feature(enable = "avx2")]
        fn $name($input: __m256i) -> __m256i {
            let sum;
            // SAFETY: AVX2 instructions that touch only the registers named.
            unsafe {
                asm!(
                    $($line,)+
                    $input = in(ymm_reg) $input,
                    sum = out(ymm_reg) sum,
                    $($scratch = out(ymm_reg) _,)+
                    // Not `pure`, which would let the compiler reorder these blocks.
                    options(nomem, nostack, preserves_flags),
                );
            }
            sum
        }
    };
}

/// Three rotations, XORed as a tree, since the next round waits for the result.
macro_rules! big_sigma {
    ($name:ident: $first:literal $second:literal $third:literal) => {
        in_order!($name(x) with p q r:
            concat!("vpsrlq {sum}, {x}, ", $first),
            concat!("vpsllq {p}, {x}, 64 - ", $first),
            concat!("vpsrlq {q}, {x}, ", $second),
            concat!("vpsllq {r}, {x}, 64 - ", $second),
            "vpxor {sum}, {sum}, {p}",
            "vpxor {q}, {q}, {r}",
            concat!("vpsrlq {p}, {x}, ", $third),
            concat!("vpsllq {r}, {x}, 64 - ", $third),
            "vpxor {sum}, {sum}, {q}",
            "vpxor {p}, {p}, {r}",
            "vpxor {sum}, {sum}, {p}"
        );
    };
}

/// Shifts XORed in a chain, which needs fewer registers. Nothing waits for the schedule.
macro_rules! xor_of_shifts {
    ($name:ident: $first:ident $first_bits:literal $(, $shift:ident $bits:literal)+) => {
        in_order!($name(x) with term:
            concat!(stringify!($first), " {sum}, {x}, ", $first_bits)
            $(, concat!(stringify!($shift), " {term}, {x}, ", $bits), "vpxor {sum}, {sum}, {term}")+
        );
    };
}

big_sigma!(big_sigma0: 28 34 39);
big_sigma!(big_sigma1: 14 18 41);
xor_of_shifts!(small_sigma0_shifts: vpsrlq 1, vpsllq 63, vpsrlq 7);
xor_of_shifts!(small_sigma1: vpsrlq 19, vpsllq 45, vpsrlq 61, vpsllq 3, vpsrlq 6);

/// Otherwise the compiler reassociates a round's sums, and puts the latest operand first.
#[inline]
#[target_feature(enable = "avx2")]
fn add_in_order(x: __m256i, y: __m256i) -> __m256i {
    let sum;
    // SAFETY: an AVX2 instruction that touches only the registers named.
    unsafe {
        asm!(
            "vpaddq {sum}, {x}, {y}",
            x = in(ymm_reg) x,
            y = in(ymm_reg) y,
            sum = lateout(ymm_reg) sum,
            options(nomem, nostack, preserves_flags),
        );
    }
    sum
}
