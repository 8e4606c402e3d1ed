//! Grøstl. Until the final round its two permutations differed only in one byte's constant.

use core::array;

use super::{
    aes,
    blocks::{Padding, for_each_block, message_bits},
    rows::row,
    words::{W64, as_words, big_endian},
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

const SMALL: Family = family!("groestl-256", 64, 8, BIG_64, run::<8, true>);
const LARGE: Family = family!("groestl-512", 128, 16, BIG_64, run::<16, true>);
const OLD_SMALL: Family = family!("groestl-256-round2", 64, 8, BIG_64, run::<8, false>);
const OLD_LARGE: Family = family!("groestl-512-round2", 128, 16, BIG_64, run::<16, false>);

pub(super) const ROWS: &[Row] = &[
    row("groestl-224", 224, SMALL, start).taking_end(),
    row("groestl-256", 256, SMALL, start).taking_end(),
    row("groestl-384", 384, LARGE, start).taking_end(),
    row("groestl-512", 512, LARGE, start).taking_end(),
    row("groestl-224-round2", 224, OLD_SMALL, start).taking_end(),
    row("groestl-256-round2", 256, OLD_SMALL, start).taking_end(),
    row("groestl-384-round2", 384, OLD_LARGE, start).taking_end(),
    row("groestl-512-round2", 512, OLD_LARGE, start).taking_end(),
];

#[derive(Clone, Copy)]
enum Permutation {
    P,
    Q,
}

fn start(state: &mut [u64], bits: u16) {
    state[state.len() - 1] = bits.into();
}

/// A word is a column of the state, with the first row in its high byte.
fn run<const COLUMNS: usize, const FINAL: bool>(state: &mut [u64], input: ReferenceInput<'_>) {
    let block_bytes = 8 * COLUMNS;
    let blocks = (message_bits(input) / 8 + 9).div_ceil(block_bytes as u64);
    let xor = |a: [W64; COLUMNS], b: [W64; COLUMNS]| array::from_fn(|i| a[i] ^ b[i]);
    let p = |x| permute::<COLUMNS, FINAL>(Permutation::P, x);
    let q = |x| permute::<COLUMNS, FINAL>(Permutation::Q, x);
    as_words(state, |h| {
        for_each_block(
            input,
            block_bytes,
            Padding::usual(&blocks.to_be_bytes()),
            |block| {
                let m = big_endian(block.bytes);
                *h = xor(*h, xor(p(xor(*h, m)), q(m)));
            },
        );
        if input.last {
            *h = xor(*h, p(*h));
        }
    });
}

fn permute<const COLUMNS: usize, const FINAL: bool>(
    which: Permutation,
    mut state: [W64; COLUMNS],
) -> [W64; COLUMNS] {
    let (rounds, longest) = if COLUMNS == 8 { (10, 7) } else { (14, 11) };
    let shifts = match (which, FINAL) {
        (Permutation::Q, true) => [1, 3, 5, longest, 0, 2, 4, 6],
        _ => [0, 1, 2, 3, 4, 5, 6, longest],
    };
    for round in 0..rounds {
        let constant = |column: usize| match (which, (column as u64) << 4 ^ round) {
            _ if !FINAL && column > 0 => 0,
            (Permutation::P, byte) => byte << 56,
            (Permutation::Q, byte) if FINAL => !byte,
            (Permutation::Q, byte) => byte ^ 0xff,
        };
        let bytes: [[u8; 8]; COLUMNS] =
            array::from_fn(|i| (state[i].0 ^ constant(i)).to_be_bytes());
        for (i, column) in state.iter_mut().enumerate() {
            let byte = |row: usize| aes::SBOX[usize::from(bytes[(i + shifts[row]) % COLUMNS][row])];
            let mixed = aes::circulant([2, 2, 3, 4, 5, 3, 5, 7], array::from_fn(byte));
            column.0 = u64::from_be_bytes(mixed);
        }
    }
    state
}
