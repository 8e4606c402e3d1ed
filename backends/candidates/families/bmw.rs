//! Blue Midnight Wish, as it was changed for round two.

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

const SMALL: Family = family!("bmw-256", 64, 16, LITTLE_32, run::<W32>);
const LARGE: Family = family!("bmw-512", 128, 16, LITTLE_64, run::<W64>);

pub(super) const ROWS: &[Row] = &[
    row("bmw-224", 224, SMALL, |h, _| count_up::<W32>(h, 0)).taking_end(),
    row("bmw-256", 256, SMALL, |h, _| count_up::<W32>(h, 0x40)).taking_end(),
    row("bmw-384", 384, LARGE, |h, _| count_up::<W64>(h, 0)).taking_end(),
    row("bmw-512", 512, LARGE, |h, _| count_up::<W64>(h, 0x80)).taking_end(),
];

/// The matrix of f0. A row says which words of the block, XORed with the state, make one sum.
const SUMS: [&[u8; 16]; 16] = [
    b".....+.-..+..++.",
    b"......+.-..+..+-",
    b"+......+.+..-..+",
    b"+-......+.-..+..",
    b".++......+.-..-.",
    b"..-+......+.-..+",
    b"-..-+......-.+..",
    b".+..--......-.-.",
    b"..+..--......+.-",
    b"+..-..+-......+.",
    b".-..-..-+......+",
    b"-.-..-..++......",
    b".+.+..-..-+.....",
    b"..+.+..+..++....",
    b"...+.-..+..--...",
    b"....-.-..-..++..",
];
/// The shifts of s0 to s3, to the right and to the left, and their two rotations.
const SHIFTS: [[usize; 2]; 4] = [[1, 3], [1, 2], [2, 1], [2, 2]];
const ROTATIONS: [[[usize; 2]; 4]; 2] = [
    [[4, 19], [8, 23], [12, 25], [15, 29]],
    [[4, 37], [13, 43], [19, 53], [28, 59]],
];
/// r1 to r7, which the second kind of expansion applies to every other word.
const EXPANSION_ROTATIONS: [[usize; 7]; 2] =
    [[3, 7, 13, 16, 19, 23, 27], [5, 11, 27, 32, 37, 43, 53]];
/// The shifts of f2, to the left: of XH, of a word of the expansion, and of XL.
const FOLD_SHIFTS: [[isize; 8]; 3] = [
    [5, -7, -5, -1, -3, 6, -4, -11],
    [-5, 8, 5, 5, 0, -6, 6, 2],
    [8, -6, 6, 4, -3, -4, -7, -2],
];

fn run<W: Word>(state: &mut [u64], input: ReferenceInput<'_>) {
    let length = message_bits(input).to_le_bytes();
    as_words(state, |h: &mut [W; 16]| {
        for_each_block(input, 16 * W::BYTES, Padding::usual(&length), |block| {
            compress(h, &little_endian(block.bytes));
        });
        if input.last {
            let m = *h;
            *h = array::from_fn(|i| W::of(0xaaaa_aaaa_aaaa_aaa0 + i as u64));
            compress(h, &m);
        }
    });
}

#[inline(always)]
fn s<W: Word>(index: usize, x: W) -> W {
    if index > 3 {
        return x ^ x >> (index - 3);
    }
    let [right, left] = SHIFTS[index];
    let [first, second] = ROTATIONS[W::SIZE][index];
    x >> right ^ x << left ^ x.rotl(first) ^ x.rotl(second)
}

#[inline(never)]
fn compress<W: Word>(h: &mut [W; 16], m: &[W; 16]) {
    let mut q = [W::default(); 32];
    // f0
    unrolled!(j in 0..16 {
        let mut sum = W::default();
        unrolled!(i in 0..16 {
            match SUMS[j][i] {
                b'+' => sum = sum + (m[i] ^ h[i]),
                b'-' => sum = sum - (m[i] ^ h[i]),
                _ => {}
            }
        });
        q[j] = s(j % 5, sum) + h[(j + 1) % 16];
    });

    // f1. The words that it adds unchanged are kept as two running sums, of even and of odd places.
    let rotated = |i: usize| m[i % 16].rotl(i % 16 + 1);
    let mut unchanged = [W::default(); 2];
    unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13] {
        unchanged[i % 2] = unchanged[i % 2] + q[i];
    });
    unrolled!(j in 0..16 {
        let constant = W::of((16 + j as u64) * (0x0555_5555_5555_5555 >> (64 - W::BITS)));
        let mut sum = (rotated(j) + rotated(j + 3) - rotated(j + 10) + constant) ^ h[(j + 7) % 16];
        if j < 2 {
            unrolled!(i in 0..16 { sum = sum + s((i + 1) % 4, q[j + i]); });
        } else {
            unchanged[j % 2] = unchanged[j % 2] - q[j - 2] + q[j + 12];
            unrolled!(i in [0 1 2 3 4 5 6] {
                sum = sum + q[j + 2 * i + 1].rotl(EXPANSION_ROTATIONS[W::SIZE][i]);
            });
            sum = sum + unchanged[j % 2] + s(4, q[j + 14]) + s(5, q[j + 15]);
        }
        q[16 + j] = sum;
    });

    // f2
    let shifted = |x: W, by: isize| {
        if by < 0 {
            x >> by.unsigned_abs()
        } else {
            x << by as usize
        }
    };
    let low = q[16..24].iter().fold(W::default(), |sum, &x| sum ^ x);
    let high = q[24..].iter().fold(low, |sum, &x| sum ^ x);
    unrolled!(i in 0..8 {
        let mixed = shifted(high, FOLD_SHIFTS[0][i]) ^ shifted(q[16 + i], FOLD_SHIFTS[1][i]);
        h[i] = (mixed ^ m[i]) + (low ^ q[24 + i] ^ q[i]);
    });
    unrolled!(i in 0..8 {
        let mixed = shifted(low, FOLD_SHIFTS[2][i]) ^ q[16 + (i + 7) % 8] ^ q[8 + i];
        h[8 + i] = h[(i + 4) % 8].rotl(9 + i) + (high ^ q[24 + i] ^ m[8 + i]) + mixed;
    });
}
