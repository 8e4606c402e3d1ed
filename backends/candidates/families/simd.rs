//! SIMD, version 1.1: four or eight Feistel ladders, fed by a transform of the block modulo 257.

use alloc::{format, vec::Vec};
use core::{array, num::Wrapping};

use super::{
    blocks::{Padding, for_each_block, message_bits},
    rows::row,
    words::{W32, Word, as_words, little_endian},
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

const SMALL: Family = family!("simd-256", 64, 16, LITTLE_32, run::<4>);
const LARGE: Family = family!("simd-512", 128, 32, LITTLE_32, run::<8>);

pub(super) const ROWS: &[Row] = &[
    row("simd-224", 224, SMALL, start::<4>),
    row("simd-256", 256, SMALL, start::<4>),
    row("simd-384", 384, LARGE, start::<8>),
    row("simd-512", 512, LARGE, start::<8>),
];

/// The part of the expanded block that each step takes.
const ORDER: [usize; 32] = [
    4, 6, 0, 2, 7, 5, 3, 1, 15, 11, 12, 8, 9, 13, 10, 14, 17, 18, 23, 20, 22, 21, 16, 19, 30, 24,
    25, 31, 27, 29, 28, 26,
];
/// For each eight steps. The four steps of feed-forward go on with the last.
const ROTATIONS: [[usize; 4]; 4] = [
    [3, 23, 17, 27],
    [28, 19, 22, 7],
    [29, 9, 15, 5],
    [4, 13, 10, 25],
];
/// A ladder takes a word from the one whose number differs by these bits, in turn.
const PARTNERS: [&[usize]; 2] = [&[1, 2, 3], &[1, 6, 2, 3, 5, 7, 4]];

/// Zeros are compressed with the function's name.
fn start<const LADDERS: usize>(state: &mut [u64], bits: u16) {
    let mut block = format!("SIMD-{bits} v1.1").into_bytes();
    block.resize(16 * LADDERS, 0);
    as_words(state, |h| compress::<LADDERS>(h, &block, false));
}

/// The last block is only the length.
fn run<const LADDERS: usize>(state: &mut [u64], input: ReferenceInput<'_>) {
    let mut trailer = message_bits(input).to_le_bytes().to_vec();
    trailer.resize(16 * LADDERS, 0);
    let padding = Padding {
        marker: &[],
        trailer: &trailer,
        least_bytes: trailer.len(),
    };
    as_words(state, |h| {
        for_each_block(input, trailer.len(), padding, |block| {
            compress::<LADDERS>(h, block.bytes, block.is_last);
        });
    });
}

fn compress<const LADDERS: usize>(h: &mut [W32; 32], block: &[u8], is_last: bool) {
    let rows = h.as_chunks_mut::<LADDERS>().0;
    let values = expand(block, is_last);
    let partners = PARTNERS[LADDERS / 8];
    let [mut a, mut b, mut c, mut d]: [[W32; LADDERS]; 4] = array::from_fn(|row| {
        let words: [W32; LADDERS] = little_endian(&block[4 * LADDERS * row..]);
        array::from_fn(|i| rows[row][i] ^ words[i])
    });
    for step in 0..36 {
        let rotations = ROTATIONS[(step / 8).min(3)];
        let rotated = a.map(|word| word.rotl(rotations[step % 4]));
        let next = array::from_fn(|i| {
            let word = match ORDER.get(step) {
                Some(&part) => message_word(&values, part * LADDERS + i),
                None => rows[step - 32][i],
            };
            let mixed = match step % 8 {
                0..4 => a[i] & b[i] | !a[i] & c[i],
                _ => a[i] & b[i] | (a[i] | b[i]) & c[i],
            };
            (d[i] + word + mixed).rotl(rotations[(step + 1) % 4])
                + rotated[i ^ partners[step % partners.len()]]
        });
        d = c;
        c = b;
        b = rotated;
        a = next;
    }
    rows[..4].copy_from_slice(&[a, b, c, d]);
}

/// Two values, each between -128 and 128 and times a constant, make a word. The first half of the
/// words takes neighbours; the rest take the even values of both halves, and then the odd ones.
fn message_word(values: &[i32], index: usize) -> W32 {
    let count = values.len();
    let (factor, low, distance) = match 4 * index / count {
        0 | 1 => (185, 2 * index, 1),
        2 => (233, 2 * index - count, count / 2),
        _ => (233, 2 * index - count * 3 / 2 + 1, count / 2),
    };
    let half = |value: i32| (factor * if value > 128 { value - 257 } else { value }) as u16;
    Wrapping(u32::from(half(values[low + distance])) << 16 | u32::from(half(values[low])))
}

/// The block's bytes are the low half of a polynomial, whose top term is 1. A last block has the
/// term two below that too. The results are its values at the powers of a root of unity.
fn expand(block: &[u8], is_last: bool) -> Vec<i32> {
    let count = 2 * block.len();
    let mut values: Vec<i32> = block.iter().map(|&byte| byte.into()).collect();
    values.resize(count, 0);
    values[count - 3] = is_last.into();
    values[count - 1] = 1;
    // 41 has order 256, and 139 is its square.
    let root = if count == 256 { 41 } else { 139 };
    let powers: Vec<i32> = core::iter::successors(Some(1), |power| Some(power * root % 257))
        .take(count / 2)
        .collect();
    // Every stage has the same shape, which leaves the results in bit-reversed order.
    for stage in 0..count.ilog2() {
        let butterfly = |i: usize| {
            let x = values[i];
            let y = values[i + count / 2];
            [
                (x + y) % 257,
                (x + 257 - y) * powers[i >> stage << stage] % 257,
            ]
        };
        values = (0..count / 2).flat_map(butterfly).collect();
    }
    let reversed = |i: usize| i.reverse_bits() >> (usize::BITS - count.ilog2());
    (0..count).map(|i| values[reversed(i)]).collect()
}
