//! Skein, with a state of 512 bits. For the final round the constant in its key schedule changed.

use core::{array, num::Wrapping};

use super::{
    blocks::{Padding, for_each_block},
    rows::row,
    words::{W64, Word, as_words, little_endian},
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

/// Of versions 1.3 and 1.2.
const PARITY: u64 = 0x1bd1_1bda_a9fc_1a22;
const OLD_PARITY: u64 = 0x5555_5555_5555_5555;

#[rustfmt::skip]
const SKEIN: Family = family!("skein", 64, 8, LITTLE_64, run::<8, PARITY>, holds_last_block: true);
#[rustfmt::skip]
const OLD: Family = family!("skein-round2", 64, 8, LITTLE_64, run::<8, OLD_PARITY>, holds_last_block: true);
#[rustfmt::skip]
const NARROW: Family = family!("skein-256-256-round2", 32, 4, LITTLE_64, run::<4, OLD_PARITY>, holds_last_block: true);

pub(super) const ROWS: &[Row] = &[
    row("skein-224", 224, SKEIN, start::<8, PARITY>),
    row("skein-256", 256, SKEIN, start::<8, PARITY>),
    row("skein-384", 384, SKEIN, start::<8, PARITY>),
    row("skein-512", 512, SKEIN, start::<8, PARITY>),
    row("skein-224-round2", 224, OLD, start::<8, OLD_PARITY>),
    row("skein-256-round2", 256, OLD, start::<8, OLD_PARITY>),
    row("skein-384-round2", 384, OLD, start::<8, OLD_PARITY>),
    row("skein-512-round2", 512, OLD, start::<8, OLD_PARITY>),
    // With a state of 256 bits, for which NIST's answers of round two were made.
    row("skein-256-256-round2", 256, NARROW, start::<4, OLD_PARITY>),
];

// The second word of a tweak: the kind of block, and whether it is the first or last of its kind.
const CONFIGURATION: u64 = 4 << 56;
const MESSAGE: u64 = 48 << 56;
const OUTPUT: u64 = 63 << 56;
const FIRST: u64 = 1 << 62;
const LAST: u64 = 1 << 63;

/// For four words and for eight: the word that each takes after a round, and each pair's rotation
/// in eight rounds.
const PERMUTATIONS: [&[usize]; 2] = [&[0, 3, 2, 1], &[2, 1, 4, 7, 6, 5, 0, 3]];
#[rustfmt::skip]
const ROTATIONS: [&[[usize; 8]]; 2] = [
    &[[14, 52, 23, 5, 25, 46, 58, 32], [16, 57, 40, 37, 33, 12, 22, 32]],
    &[
        [46, 33, 17, 44, 39, 13, 25, 8], [36, 27, 49, 9, 30, 50, 29, 35],
        [19, 14, 36, 54, 34, 10, 39, 56], [37, 42, 39, 56, 24, 17, 43, 22],
    ],
];

fn start<const WORDS: usize, const PARITY: u64>(state: &mut [u64], bits: u16) {
    let mut block = [Wrapping(0); WORDS];
    block[0] = W64::little_endian(b"SHA3\x01\0\0\0");
    block[1] = Wrapping(bits.into());
    as_words(state, |h| {
        compress::<WORDS, PARITY>(h, &block, [32, CONFIGURATION | FIRST | LAST])
    });
}

fn run<const WORDS: usize, const PARITY: u64>(state: &mut [u64], input: ReferenceInput<'_>) {
    let padding = Padding {
        marker: &[],
        trailer: &[],
        least_bytes: input.data.is_empty().into(),
    };
    as_words(state, |h| {
        for_each_block(input, 8 * WORDS, padding, |block| {
            let position = block.message_bits / 8;
            let first = FIRST * u64::from(position <= 8 * WORDS as u64);
            let flags = MESSAGE | first | (LAST * u64::from(block.is_last));
            compress::<WORDS, PARITY>(h, &little_endian(block.bytes), [position, flags]);
        });
        if input.last {
            compress::<WORDS, PARITY>(h, &[Wrapping(0); WORDS], [8, OUTPUT | FIRST | LAST]);
        }
    });
}

/// Threefish encrypts the block under the state: 72 rounds, with a subkey before each four.
#[inline(never)]
fn compress<const WORDS: usize, const PARITY: u64>(
    h: &mut [W64; WORDS],
    block: &[W64; WORDS],
    [position, flags]: [u64; 2],
) {
    let parity = h.iter().fold(Wrapping(PARITY), |sum, word| sum ^ word);
    let key: [W64; 9] = array::from_fn(|i| if i < WORDS { h[i] } else { parity });
    let tweak = [position, flags, position ^ flags].map(Wrapping);
    let mut x = *block;
    unrolled!(subkey in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17] {
        add_subkey(&mut x, &key, &tweak, subkey);
        unrolled!(round in [0 1 2 3] { x = mixed(x, subkey % 2 * 4 + round); });
    });
    add_subkey(&mut x, &key, &tweak, 18);
    *h = array::from_fn(|i| x[i] ^ block[i]);
}

#[inline(always)]
fn add_subkey<const WORDS: usize>(
    x: &mut [W64; WORDS],
    key: &[W64; 9],
    tweak: &[W64; 3],
    number: usize,
) {
    for (i, word) in x.iter_mut().enumerate() {
        *word += key[(number + i) % (WORDS + 1)];
    }
    x[WORDS - 3] += tweak[number % 3];
    x[WORDS - 2] += tweak[(number + 1) % 3];
    x[WORDS - 1] += number as u64;
}

#[inline(always)]
fn mixed<const WORDS: usize>(mut x: [W64; WORDS], round: usize) -> [W64; WORDS] {
    for (i, [a, b]) in x.as_chunks_mut().0.iter_mut().enumerate() {
        *a += *b;
        *b = b.rotl(ROTATIONS[WORDS / 8][i][round]) ^ *a;
    }
    let before = x;
    for (i, word) in x.iter_mut().enumerate() {
        *word = before[PERMUTATIONS[WORDS / 8][i]];
    }
    x
}
