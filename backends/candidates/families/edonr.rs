//! Edon-R as `rhash` has it. It left the competition after round one.

use core::array;

use super::{
    blocks::{Padding, for_each_block, message_bits},
    rows::row,
    words::{W32, W64, Word, as_words, count_up, little_endian},
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

const SMALL: Family = family!("edonr-256", 64, 16, LITTLE_32, run::<W32>);
const LARGE: Family = family!("edonr-512", 128, 16, LITTLE_64, run::<W64>);

pub(super) const ROWS: &[Row] = &[
    row("edonr-256", 256, SMALL, |h, _| count_up::<W32>(h, 0x40)).taking_end(),
    row("edonr-512", 512, LARGE, |h, _| count_up::<W64>(h, 0x80)).taking_end(),
];

/// Half of the quasigroup's operation. Each column of a Latin square names five words to add, and
/// three of those sums, rotated, to XOR. The terms are in an order that repeats partial results,
/// which the compiler then computes once.
struct Permutation {
    constant: u64,
    added: [[usize; 5]; 8],
    rotations: [[usize; 8]; 2],
    xored: [[usize; 3]; 8],
}

#[rustfmt::skip]
const LEFT: Permutation = Permutation {
    constant: 0xaaaa_aaaa_aaaa_aaaa,
    added: [
        [0, 4, 1, 7, 2], [0, 4, 1, 7, 3], [0, 4, 1, 7, 6], [2, 3, 5, 6, 7],
        [2, 3, 5, 6, 1], [0, 4, 2, 3, 5], [1, 7, 5, 6, 0], [2, 3, 5, 6, 4],
    ],
    rotations: [[0, 5, 11, 13, 17, 19, 29, 31], [0, 5, 19, 29, 31, 41, 57, 61]],
    xored: [[0, 4, 1], [0, 4, 7], [1, 7, 6], [2, 3, 4], [1, 7, 0], [5, 6, 3], [5, 6, 2], [2, 3, 5]],
};
#[rustfmt::skip]
const RIGHT: Permutation = Permutation {
    constant: 0x5555_5555_5555_5555,
    added: [
        [0, 1, 2, 5, 7], [0, 1, 3, 4, 6], [0, 1, 2, 5, 3], [3, 4, 6, 7, 2],
        [0, 1, 3, 4, 5], [2, 5, 6, 7, 4], [2, 5, 6, 7, 1], [3, 4, 6, 7, 0],
    ],
    rotations: [[0, 3, 7, 11, 17, 19, 23, 29], [0, 3, 17, 23, 31, 37, 45, 59]],
    xored: [[0, 1, 5], [6, 7, 2], [0, 1, 3], [3, 4, 0], [2, 5, 1], [3, 4, 6], [2, 5, 7], [6, 7, 4]],
};

impl Permutation {
    #[inline(always)]
    fn of<W: Word>(&self, x: [W; 8]) -> [W; 8] {
        let mut sums = x;
        let mut result = x;
        unrolled!(i in 0..8 {
            let [a, b, c, d, e] = self.added[i];
            sums[i] = ((x[a] + x[b]) + (x[c] + x[d]) + x[e]).rotl(self.rotations[W::SIZE][i]);
        });
        sums[0] = sums[0] + W::of(self.constant);
        unrolled!(i in 0..8 {
            let [a, b, c] = self.xored[i];
            result[i] = sums[a] ^ sums[b] ^ sums[c];
        });
        result
    }
}

#[inline(always)]
fn product<W: Word>(x: [W; 8], y: [W; 8]) -> [W; 8] {
    let x = LEFT.of(x);
    let y = RIGHT.of(y);
    array::from_fn(|i| x[i] + y[i])
}

fn run<W: Word>(state: &mut [u64], input: ReferenceInput<'_>) {
    let length = message_bits(input).to_le_bytes();
    let reversed = |x: [W; 8]| array::from_fn(|i| x[7 - i]);
    as_words(state, |h: &mut [W; 16]| {
        let [low, high] = h.as_chunks_mut().0 else {
            unreachable!()
        };
        for_each_block(input, 16 * W::BYTES, Padding::usual(&length), |block| {
            let first = little_endian(block.bytes);
            let second = little_endian(&block.bytes[8 * W::BYTES..]);
            // Four rows of two products, in each of which the second takes the first's result.
            let a = product(reversed(second), first);
            let b = product(a, second);
            let a = product(*high, a);
            let b = product(a, b);
            let a = product(a, *low);
            let b = product(b, a);
            *low = product(reversed(first), a);
            *high = product(*low, b);
        });
    });
}
