//! JH, on elements of four bits as it is defined. For the final round it went from 35 rounds and a
//! layer of S-boxes to 42 rounds.

use core::array;

use super::{
    blocks::{Padding, for_each_block, message_bits},
    rows::row,
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

const JH: Family = family!("jh", 64, 16, BIG_64, run::<42>);
const OLD: Family = family!("jh-round2", 64, 16, BIG_64, run::<35>);

pub(super) const ROWS: &[Row] = &[
    row("jh-224", 224, JH, start::<42>).taking_end(),
    row("jh-256", 256, JH, start::<42>).taking_end(),
    row("jh-384", 384, JH, start::<42>).taking_end(),
    row("jh-512", 512, JH, start::<42>).taking_end(),
    row("jh-224-round2", 224, OLD, start::<35>).taking_end(),
    row("jh-256-round2", 256, OLD, start::<35>).taking_end(),
    row("jh-384-round2", 384, OLD, start::<35>).taking_end(),
    row("jh-512-round2", 512, OLD, start::<35>).taking_end(),
];

const SBOXES: [[u8; 16]; 2] = [
    [9, 0, 4, 11, 13, 12, 3, 15, 1, 10, 2, 6, 7, 5, 8, 14],
    [3, 12, 6, 13, 5, 7, 1, 9, 15, 2, 0, 4, 11, 10, 14, 8],
];
/// The first round's constant: 256 bits of the fraction of √2.
const ROOT_OF_TWO: [u64; 4] = [
    0x6a09e667f3bcc908,
    0xb2fb1366ea957d3e,
    0x3adec17512775099,
    0xda2f590b0667322a,
];

fn start<const ROUNDS: usize>(h: &mut [u64], bits: u16) {
    h[0] = u64::from(bits) << 48;
    permute::<ROUNDS>(h);
}

fn run<const ROUNDS: usize>(h: &mut [u64], input: ReferenceInput<'_>) {
    let length = message_bits(input).to_be_bytes();
    let padding = Padding {
        least_bytes: 64,
        ..Padding::usual(&length)
    };
    for_each_block(input, 64, padding, |block| {
        let add_block = |half: &mut [u64]| {
            for (word, bytes) in half.iter_mut().zip(block.bytes.as_chunks().0) {
                *word ^= u64::from_be_bytes(*bytes);
            }
        };
        add_block(&mut h[..8]);
        permute::<ROUNDS>(h);
        add_block(&mut h[8..]);
    });
}

/// E8. An element has one bit from each quarter of `h`. A bit of the constant chooses its S-box,
/// and the next constant is a smaller round of this one.
fn permute<const ROUNDS: usize>(h: &mut [u64]) {
    let place = |element: usize, quarter: usize| {
        let bit = 256 * quarter + 128 * (element % 2) + element / 2;
        (bit / 64, 63 - bit % 64)
    };
    let mut elements: [u8; 256] = array::from_fn(|i| {
        let bits = (0..4).map(|quarter| place(i, quarter));
        bits.fold(0, |sum, (word, shift)| {
            sum << 1 | (h[word] >> shift & 1) as u8
        })
    });
    let mut constant: [u8; 64] =
        array::from_fn(|i| (ROOT_OF_TWO[i / 16] >> (60 - i % 16 * 4) & 15) as u8);
    let substitute = |elements: [u8; 256], constant: [u8; 64]| {
        let sbox = |i: usize| &SBOXES[usize::from(constant[i / 4] >> (3 - i % 4) & 1)];
        array::from_fn(|i| sbox(i)[usize::from(elements[i] & 15)])
    };
    for _ in 0..ROUNDS {
        elements = diffuse(substitute(elements, constant));
        constant = diffuse(constant.map(|element| SBOXES[0][usize::from(element)]));
    }
    if ROUNDS == 35 {
        elements = substitute(elements, constant);
    }
    h.fill(0);
    for (i, element) in elements.into_iter().enumerate() {
        for quarter in 0..4 {
            let (word, shift) = place(i, quarter);
            h[word] |= u64::from(element >> (3 - quarter) & 1) << shift;
        }
    }
}

/// Mixes each pair over GF(16), and sends its two elements to different halves.
fn diffuse<const N: usize>(elements: [u8; N]) -> [u8; N] {
    let doubled = |x: u8| (x << 1) ^ ((x >> 3) * 0x13);
    let mut result = [0; N];
    for (i, &[a, b]) in elements.as_chunks().0.iter().enumerate() {
        let b = b ^ doubled(a);
        let pair = [a ^ doubled(b), b];
        result[i] = pair[i % 2];
        result[N / 2 + (i ^ 1)] = pair[1 - i % 2];
    }
    result
}
