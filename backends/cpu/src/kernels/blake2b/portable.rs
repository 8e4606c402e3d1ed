//! One message in general registers, on any processor.

use super::rounds::{self, COUNT, LENGTH, Lanes, count_block};
use crate::kernel::Single;

#[derive(Clone, Copy)]
pub(super) struct OneLane;

impl Single<u64, 10, 128> for OneLane {
    fn compress(self, state: &mut [u64; 10], blocks: &[[u8; 128]]) {
        let [mut chain @ .., _, _] = *state;
        let length = state[LENGTH];
        for block in blocks {
            let final_flag = count_block(&mut state[COUNT], length);
            let words = block.as_chunks().0;
            rounds::compress(
                &mut chain,
                |index| u64::from_le_bytes(words[index]),
                state[COUNT],
                final_flag,
            );
        }
        state[..8].copy_from_slice(&chain);
    }
}

impl Lanes for u64 {
    const INTERLEAVE: bool = false;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        word
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn rotate_right(self, bits: u32) -> Self {
        u64::rotate_right(self, bits)
    }

    /// Hiding the value gained nothing in general registers.
    #[inline(always)]
    fn opaque(self) -> Self {
        self
    }
}
