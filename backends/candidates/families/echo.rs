//! ECHO, without a salt: AES's round again, on a square of sixteen AES states.

use core::array;

use super::{
    aes,
    blocks::{Block, Padding, for_each_block, message_bits},
    rows::row,
};
use crate::{family::ReferenceInput, row::Row};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("echo-224", 224, family!("echo-224", 192, 8, LITTLE_64, run::<224, 8>), start),
    row("echo-256", 256, family!("echo-256", 192, 8, LITTLE_64, run::<256, 8>), start),
    row("echo-384", 384, family!("echo-384", 128, 16, LITTLE_64, run::<384, 10>), start),
    row("echo-512", 512, family!("echo-512", 128, 16, LITTLE_64, run::<512, 10>), start),
];

fn start(state: &mut [u64], bits: u16) {
    aes::as_states(state, |chain| chain.fill(bits.into()));
}

fn run<const BITS: u16, const ROUNDS: usize>(state: &mut [u64], input: ReferenceInput<'_>) {
    let length = u128::from(message_bits(input)).to_le_bytes();
    let trailer = [&BITS.to_le_bytes()[..], &length].concat();
    aes::as_states(state, |chain| {
        let block_bytes = 16 * (16 - chain.len());
        for_each_block(input, block_bytes, Padding::usual(&trailer), |block| {
            compress(chain, block, ROUNDS);
        });
    });
}

fn compress(chain: &mut [u128], block: Block<'_>, rounds: usize) {
    let message = aes::states::<12>(block.bytes);
    let width = chain.len();
    let first: [u128; 16] =
        array::from_fn(|i| *chain.get(i).unwrap_or_else(|| &message[i - width]));
    let mut square = first;
    let mut keys = u128::from(block.counter)..;
    for _ in 0..rounds {
        for (word, key) in square.iter_mut().zip(&mut keys) {
            *word = aes::round(aes::round(*word) ^ key);
        }
        let shifted: [u128; 16] = array::from_fn(|i| square[(i + 4 * (i % 4)) % 16]);
        for (place, column) in square
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(shifted.as_chunks().0)
        {
            *place = mix_column(*column);
        }
    }
    chain.fill(0);
    for i in 0..16 {
        chain[i % width] ^= first[i] ^ square[i];
    }
}

/// Mixes the four words' first bytes, then their second bytes, and so on.
fn mix_column(words: [u128; 4]) -> [u128; 4] {
    let rows = words.map(u128::to_le_bytes);
    let mixed: [[u8; 4]; 16] = array::from_fn(|i| aes::mix_column(rows.map(|row| row[i])));
    array::from_fn(|row| u128::from_le_bytes(mixed.map(|column| column[row])))
}
