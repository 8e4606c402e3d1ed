//! Words of 32 or 64 bits whose arithmetic wraps, so that one function serves both sizes of a hash.

use core::{
    array,
    num::Wrapping,
    ops::{Add, BitXor, Shl, Shr, Sub},
};

pub(super) type W32 = Wrapping<u32>;
pub(super) type W64 = Wrapping<u64>;

pub(super) trait Word:
    Copy
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitXor<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const BYTES: usize;
    const BITS: usize = 8 * Self::BYTES;
    /// 0 for 32 bits and 1 for 64, to choose between two tables.
    const SIZE: usize = Self::BYTES / 8;

    /// Keeps the low bits.
    fn of(value: u64) -> Self;
    fn widened(self) -> u64;
    fn rotl(self, bits: usize) -> Self;
    fn little_endian(bytes: &[u8]) -> Self;
    fn big_endian(bytes: &[u8]) -> Self;
}

macro_rules! word {
    ($($integer:ty),*) => {$(
        impl Word for Wrapping<$integer> {
            const BYTES: usize = size_of::<$integer>();

            #[inline(always)]
            fn of(value: u64) -> Self {
                Self(value as $integer)
            }
            #[inline(always)]
            fn widened(self) -> u64 {
                self.0.into()
            }
            #[inline(always)]
            fn rotl(self, bits: usize) -> Self {
                Self(self.0.rotate_left(bits as u32))
            }
            #[inline(always)]
            fn little_endian(bytes: &[u8]) -> Self {
                Self(<$integer>::from_le_bytes(bytes.as_chunks().0[0]))
            }
            #[inline(always)]
            fn big_endian(bytes: &[u8]) -> Self {
                Self(<$integer>::from_be_bytes(bytes.as_chunks().0[0]))
            }
        }
    )*};
}

word!(u32, u64);

#[inline(always)]
pub(super) fn little_endian<W: Word, const N: usize>(bytes: &[u8]) -> [W; N] {
    array::from_fn(|i| W::little_endian(&bytes[i * W::BYTES..]))
}

pub(super) fn big_endian<W: Word, const N: usize>(bytes: &[u8]) -> [W; N] {
    array::from_fn(|i| W::big_endian(&bytes[i * W::BYTES..]))
}

/// Works on a state as an array of words. Those that the state lacks are zero.
#[inline(always)]
pub(super) fn as_words<W: Word, const N: usize>(state: &mut [u64], work: impl FnOnce(&mut [W; N])) {
    let mut words = array::from_fn(|i| state.get(i).map_or_else(W::default, |&word| W::of(word)));
    work(&mut words);
    for (place, word) in state.iter_mut().zip(words) {
        *place = word.widened();
    }
}

/// Applies a 4-bit S-box to each column of bits. The first word has the lowest bit of each.
#[inline(always)]
pub(super) fn substitute_columns(sbox: [u8; 16], words: [W32; 4]) -> [W32; 4] {
    let mut results = [Wrapping(0); 4];
    unrolled!(input in 0..16 {
        let literal = |bit: usize| if input >> bit & 1 == 1 { words[bit] } else { !words[bit] };
        let matching_columns = literal(0) & literal(1) & literal(2) & literal(3);
        for (bit, result) in results.iter_mut().enumerate() {
            if sbox[input] >> bit & 1 == 1 {
                *result |= matching_columns;
            }
        }
    });
    results
}

/// The first state of BMW and of Edon-R: words whose bytes count up from `first`.
pub(super) fn count_up<W: Word>(state: &mut [u64], first: u8) {
    let bytes: [u8; 128] = array::from_fn(|i| first + i as u8);
    as_words(state, |words: &mut [W; 16]| *words = big_endian(&bytes));
}
