//! One message in general registers, where `andn` and `rorx` save most copies and every `not`.

use super::absorb::{self, Blocks};
use crate::{features::Avx2, kernel::Single};

#[derive(Clone, Copy)]
pub(super) struct OneLane(pub Avx2);

impl<const RATE: usize> Single<u64, 25, RATE> for OneLane {
    fn compress(self, state: &mut [u64; 25], blocks: &[[u8; RATE]]) {
        // SAFETY: `self` proves the features.
        unsafe { absorb(state, Blocks::new([blocks])) }
    }
}

#[target_feature(enable = "bmi1,bmi2")]
fn absorb(state: &mut [u64; 25], blocks: Blocks<1>) {
    absorb::single(state, blocks, |word: u64| word);
}
