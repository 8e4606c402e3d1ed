//! Fugue. It takes one word at a time into a ring of columns, and mixes only the first four.

use core::array;

use super::{
    aes,
    blocks::{Padding, for_each_block, message_bits},
    rows::row,
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

const F256: Family = family!("fugue-256", 4, 30, BIG_32, |s, input| SMALL.run(s, input));
const F384: Family = family!("fugue-384", 4, 36, BIG_32, |s, input| MIDDLE.run(s, input));
const F512: Family = family!("fugue-512", 4, 36, BIG_32, |s, input| LARGE.run(s, input));

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("fugue-224", 224, F256, |s, bits| SMALL.start(s, bits)).taking(SMALL.output.split_at(7).0),
    row("fugue-256", 256, F256, |s, bits| SMALL.start(s, bits)).taking(SMALL.output),
    row("fugue-384", 384, F384, |s, bits| MIDDLE.start(s, bits)).taking(MIDDLE.output),
    row("fugue-512", 512, F512, |s, bits| LARGE.start(s, bits)).taking(LARGE.output),
];

struct Size {
    /// For each word of the message.
    mixes: usize,
    /// Before the thirteen closing rounds.
    blank_mixes: usize,
    output: &'static [u8],
}

const SMALL: Size = Size {
    mixes: 2,
    blank_mixes: 10,
    output: &[1, 2, 3, 4, 15, 16, 17, 18],
};
const MIDDLE: Size = Size {
    mixes: 3,
    blank_mixes: 18,
    output: &[1, 2, 3, 4, 12, 13, 14, 15, 24, 25, 26, 27],
};
const LARGE: Size = Size {
    mixes: 4,
    blank_mixes: 32,
    output: &[1, 2, 3, 4, 9, 10, 11, 12, 18, 19, 20, 21, 27, 28, 29, 30],
};

impl Size {
    /// The ring ends with the digest of one unpadded word, the digest's length, from zeros.
    fn start(&self, ring: &mut [u64], bits: u16) {
        self.absorb(ring, bits.into());
        self.close(ring);
        let closed = ring.to_vec();
        let words = usize::from(bits / 32);
        ring.fill(0);
        for (place, &column) in ring[closed.len() - words..].iter_mut().zip(self.output) {
            *place = closed[usize::from(column)];
        }
    }

    fn run(&self, ring: &mut [u64], input: ReferenceInput<'_>) {
        let padding = Padding {
            marker: &[],
            trailer: &message_bits(input).to_be_bytes(),
            least_bytes: 8,
        };
        for_each_block(input, 4, padding, |block| {
            self.absorb(ring, u32::from_be_bytes(block.bytes.as_chunks().0[0]));
        });
        if input.last {
            self.close(ring);
        }
    }

    fn absorb(&self, ring: &mut [u64], word: u32) {
        ring[6 * self.mixes - 2] ^= ring[0];
        ring[0] = word.into();
        ring[8] ^= ring[0];
        for i in 0..self.mixes - 1 {
            ring[1 + 3 * i] ^= ring[ring.len() - 3 * (self.mixes - i)];
        }
        (0..self.mixes).for_each(|_| mix(ring));
    }

    /// The ring has as many parts as a word has mixes. Column 0 goes into each of them in turn.
    fn close(&self, ring: &mut [u64]) {
        let parts = self.mixes;
        let part = ring.len() / self.mixes;
        let spread = |ring: &mut [u64], turn: usize| {
            ring[4] ^= ring[0];
            for i in 1..parts {
                ring[i * part + usize::from(i <= turn)] ^= ring[0];
            }
        };
        (0..self.blank_mixes).for_each(|_| mix(ring));
        for turn in (0..parts).cycle().take(13 * parts) {
            spread(ring, turn);
            ring.rotate_right(part - usize::from(turn == parts - 1));
            super_mix(ring);
        }
        spread(ring, 0);
    }
}

fn mix(ring: &mut [u64]) {
    ring.rotate_right(3);
    for i in 0..3 {
        ring[i] ^= ring[4 + i];
        ring[ring.len() / 2 + i] ^= ring[4 + i];
    }
    super_mix(ring);
}

/// Substitutes a square of bytes and mixes its columns. Each row then gets its own sum, without the
/// diagonal, times a row of the transposed matrix, and is rotated as in AES.
fn super_mix(ring: &mut [u64]) {
    const ROW: [u8; 4] = [1, 4, 7, 1];
    let substituted = |i: usize| {
        (ring[i] as u32)
            .to_be_bytes()
            .map(|x| aes::SBOX[usize::from(x)])
    };
    let columns: [[u8; 4]; 4] = array::from_fn(substituted);
    let mixed = columns.map(|column| aes::circulant(ROW, column));
    let sums: [u8; 4] =
        array::from_fn(|row| (1..4).fold(0, |sum, i| sum ^ columns[(row + i) % 4][row]));
    for (column, place) in ring[..4].iter_mut().enumerate() {
        let byte = |row: usize| {
            mixed[(column + row) % 4][row] ^ aes::times(ROW[(4 - column) % 4], sums[row])
        };
        *place = u32::from_be_bytes(array::from_fn(byte)).into();
    }
}
