//! CubeHash160+16/32+160: 160 rounds at the start and at the end, and 16 for each 32 bytes.

use core::{array, num::Wrapping};

use super::{
    blocks::{Padding, for_each_block},
    rows::row,
    words::{W32, Word, as_words, little_endian},
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

const CUBEHASH: Family = family!("cubehash", 32, 32, LITTLE_32, run);

pub(super) const ROWS: &[Row] = &[
    row("cubehash-224", 224, CUBEHASH, start),
    row("cubehash-256", 256, CUBEHASH, start),
    row("cubehash-384", 384, CUBEHASH, start),
    row("cubehash-512", 512, CUBEHASH, start),
];

fn start(state: &mut [u64], bits: u16) {
    state[..3].copy_from_slice(&[u64::from(bits / 8), 32, 16]);
    as_words(state, |x| rounds(x, 160));
}

fn run(state: &mut [u64], input: ReferenceInput<'_>) {
    as_words(state, |x: &mut [W32; 32]| {
        for_each_block(input, 32, Padding::usual(&[]), |block| {
            for (place, word) in x.iter_mut().zip(little_endian::<W32, 8>(block.bytes)) {
                *place ^= word;
            }
            rounds(x, 16);
        });
        if input.last {
            x[31] ^= Wrapping(1);
            rounds(x, 160);
        }
    });
}

/// A word's index is a corner of a cube, so each swap flips one bit of it.
fn rounds(x: &mut [W32; 32], count: usize) {
    let [low, high] = x.as_chunks_mut::<16>().0 else {
        unreachable!()
    };
    for _ in 0..count {
        for (rotation, low_swap, high_swap) in [(7, 8, 2), (11, 4, 1)] {
            let sums: [W32; 16] = array::from_fn(|i| low[i] + high[i]);
            *low = array::from_fn(|i| low[i ^ low_swap].rotl(rotation) ^ sums[i]);
            *high = array::from_fn(|i| sums[i ^ high_swap]);
        }
    }
}
