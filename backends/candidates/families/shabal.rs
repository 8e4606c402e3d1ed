//! Shabal. Its state is three registers: A of twelve words, and B and C of sixteen.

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

const SHABAL: Family = family!("shabal", 64, 44, LITTLE_32, run);

pub(super) const ROWS: &[Row] = &[
    row("shabal-224", 224, SHABAL, start).taking_end(),
    row("shabal-256", 256, SHABAL, start).taking_end(),
    row("shabal-384", 384, SHABAL, start).taking_end(),
    row("shabal-512", 512, SHABAL, start).taking_end(),
];

/// Two blocks, numbered -1 and 0, whose words count up from the digest's length.
fn start(state: &mut [u64], bits: u16) {
    as_words(state, |words| {
        for (first, number) in [(bits, u64::MAX), (bits + 16, 0)] {
            let m = array::from_fn(|i| Wrapping(u32::from(first) + i as u32));
            compress(words, &m, number);
        }
    });
}

fn run(state: &mut [u64], input: ReferenceInput<'_>) {
    as_words(state, |words| {
        for_each_block(input, 64, Padding::usual(&[]), |block| {
            let number = block.message_bits / 512 + u64::from(block.is_last);
            let m = little_endian(block.bytes);
            for _ in 0..if block.is_last { 4 } else { 1 } {
                compress(words, &m, number);
            }
        });
    });
}

#[inline(never)]
fn compress(words: &mut [W32; 44], m: &[W32; 16], number: u64) {
    let mut a: [W32; 12] = array::from_fn(|i| words[i]);
    let mut b: [W32; 16] = array::from_fn(|i| (words[12 + i] + m[i]).rotl(17));
    let c: [W32; 16] = array::from_fn(|i| words[28 + i]);
    a[0] ^= W32::of(number);
    a[1] ^= W32::of(number >> 32);
    unrolled!(pass in [0 1 2] {
        unrolled!(i in 0..16 {
            let j = (16 * pass + i) % 12;
            let fed_back = a[(j + 11) % 12].rotl(15) * Wrapping(5);
            let others = b[(i + 13) % 16] ^ (b[(i + 9) % 16] & !b[(i + 6) % 16]) ^ m[i];
            a[j] = ((a[j] ^ c[(24 - i) % 16] ^ fed_back) * Wrapping(3)) ^ others;
            b[i] = !b[i].rotl(1) ^ a[j];
        });
    });
    for i in 0..12 {
        words[i] = a[i] + c[i + 3] + c[(i + 15) % 16] + c[(i + 11) % 16];
    }
    // B and C change places.
    for i in 0..16 {
        words[12 + i] = c[i] - m[i];
        words[28 + i] = b[i];
    }
}
