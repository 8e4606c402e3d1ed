//! SHAvite-3 without a salt, as its specification for round two has it: a Feistel cipher of AES
//! rounds, whose keys are the expanded block.

use core::array;

use super::{
    aes,
    blocks::{Padding, for_each_block, message_bits},
    rows::row,
};
use crate::{family::ReferenceInput, row::Row};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("shavite-224", 224, family!("shavite-224", 64, 4, LITTLE_64, run::<224>), start),
    row("shavite-256", 256, family!("shavite-256", 64, 4, LITTLE_64, run::<256>), start),
    row("shavite-384", 384, family!("shavite-384", 128, 8, LITTLE_64, run::<384>), start),
    row("shavite-512", 512, family!("shavite-512", 128, 8, LITTLE_64, run::<512>), start),
];

/// Zeros are compressed with a block of zeros, and then with one that has the digest's length.
fn start(state: &mut [u64], bits: u16) {
    aes::as_states(state, |chain| {
        compress(chain, &[], 0);
        compress(chain, &u128::from(bits).to_le_bytes(), 0);
    });
}

fn run<const BITS: u16>(state: &mut [u64], input: ReferenceInput<'_>) {
    let length = u128::from(message_bits(input)).to_le_bytes();
    aes::as_states(state, |chain| {
        let trailer = [&length[..4 * chain.len()], &BITS.to_le_bytes()].concat();
        for_each_block(input, 32 * chain.len(), Padding::usual(&trailer), |block| {
            compress(chain, block.bytes, block.counter);
        });
    });
}

/// Each odd branch goes through AES rounds into the branch before it, and then all of them rotate.
fn compress(chain: &mut [u128], block: &[u8], counter: u64) {
    let (rounds, depth) = if chain.len() == 2 { (12, 3) } else { (14, 4) };
    let keys = expand(block, 2 * chain.len(), counter);
    let mut branches = chain.to_vec();
    let mut keys = keys.chunks(depth);
    for _ in 0..rounds {
        for ([left, right], keys) in branches.as_chunks_mut().0.iter_mut().zip(&mut keys) {
            *left ^= keys.iter().fold(*right, |x, key| aes::round(x ^ key));
        }
        branches.rotate_right(1);
    }
    for (word, branch) in chain.iter_mut().zip(branches) {
        *word ^= branch;
    }
}

/// The block is the first `width` keys. As many then come from AES, as many from XORs, and so on.
fn expand(block: &[u8], width: usize, counter: u64) -> [u128; 112] {
    let mut keys = aes::states(block);
    for i in width..if width == 4 { 36 } else { 112 } {
        let oldest = keys[i - width];
        let newest = keys[i - 1];
        keys[i] = match (i / width % 2, width) {
            (1, _) => aes::round(oldest.rotate_right(32)) ^ newest ^ counter_key(width, i, counter),
            // Each word gets the one three places before it, which for the last is of this key.
            (_, 4) => {
                let key = oldest ^ newest >> 32;
                key ^ key << 96
            }
            // Each word gets the one seven places before it.
            _ => oldest ^ keys[i - 2] >> 32 ^ newest << 96,
        };
    }
    keys
}

/// Four of the keys take the counter's words, each time in another order and with one inverted.
fn counter_key(width: usize, index: usize, counter: u64) -> u128 {
    const ONES: u32 = u32::MAX;
    let [low, high] = array::from_fn(|i| (counter >> (32 * i)) as u32);
    let words = match (width, index) {
        (4, 4) => [low, !high, 0, 0],
        (4, 14) => [0, high, !low, 0],
        (4, 21) => [0, 0, high, !low],
        (4, 31) => [low, 0, 0, !high],
        (8, 8) => [low, high, 0, ONES],
        (8, 41) => [0, 0, high, !low],
        (8, 79) => [0, 0, low, !high],
        (8, 110) => [high, low, 0, ONES],
        _ => [0; 4],
    };
    words
        .iter()
        .rev()
        .fold(0, |key, &word| key << 32 | u128::from(word))
}
