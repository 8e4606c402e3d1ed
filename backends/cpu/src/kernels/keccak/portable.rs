//! One message in general registers, on any processor.

use super::absorb::{self, Blocks};
use crate::kernel::Single;

#[derive(Clone, Copy)]
pub(super) struct OneLane;

impl<const RATE: usize> Single<u64, 25, RATE> for OneLane {
    fn compress(self, state: &mut [u64; 25], blocks: &[[u8; RATE]]) {
        absorb(state, Blocks::new([blocks]));
    }
}

// Inlined, the rounds would be copied for each rate.
#[inline(never)]
fn absorb(state: &mut [u64; 25], blocks: Blocks<1>) {
    absorb::single(state, blocks, |word: u64| word);
}
