//! Luffa, version 2: three to five pipes of 256 bits, which each block mixes and then permutes.

use core::{array, num::Wrapping};

use super::{
    blocks::{Padding, for_each_block},
    rows::row,
    words::{W32, Word, as_words, big_endian, substitute_columns},
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

const THREE: Family = family!("luffa-256", 32, 24, BIG_32, run::<3>);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("luffa-224", 224, THREE, start),
    row("luffa-256", 256, THREE, start),
    row("luffa-384", 384, family!("luffa-384", 32, 32, BIG_32, run::<4>), start),
    row("luffa-512", 512, family!("luffa-512", 32, 40, BIG_32, run::<5>), start),
];

/// A polynomial whose coefficients are words, modulo x^8 + x^4 + x^3 + x + 1.
type Pipe = [W32; 8];

#[rustfmt::skip]
const FIRST_STATE: [u64; 40] = [
    0x6d251e69, 0x44b051e0, 0x4eaa6fb4, 0xdbf78465, 0x6e292011, 0x90152df4, 0xee058139, 0xdef610bb,
    0xc3b44b95, 0xd9d2f256, 0x70eee9a0, 0xde099fa3, 0x5d9b0557, 0x8fc944b3, 0xcf1ccf0e, 0x746cd581,
    0xf7efc89d, 0x5dba5781, 0x04016ce5, 0xad659c05, 0x0306194f, 0x666d1836, 0x24aa230a, 0x8b264ae7,
    0x858075d5, 0x36d79cce, 0xe571f7d7, 0x204b1f67, 0x35870c6a, 0x57e9e923, 0x14bcb808, 0x7cde72ce,
    0x6c68e9be, 0x5ec41e22, 0xc825b7c7, 0xaffb4363, 0xf5df3999, 0x0fc688f1, 0xb07224cc, 0x03e86cea,
];
/// Where each pipe's generator of constants starts.
const SEEDS: [u64; 5] = [
    0x181cca53_380cde06,
    0x5b6f0876_f16f8594,
    0x7e106ce9_38979cb0,
    0xbb62f364_92e93c29,
    0x9a025047_cff2a940,
];
const FEEDBACK: u64 = 0xc4d6496c_55c61c8d;
const SBOX: [u8; 16] = [13, 14, 0, 1, 5, 10, 7, 6, 11, 3, 9, 12, 15, 8, 2, 4];

fn start(state: &mut [u64], _: u16) {
    state.copy_from_slice(&FIRST_STATE[..state.len()]);
}

/// Each blank round gives 256 bits of the digest, which then replace one of the first pipes.
fn run<const PIPES: usize>(state: &mut [u64], input: ReferenceInput<'_>) {
    as_words(state, |words: &mut [W32; 40]| {
        let pipes = &mut words.as_chunks_mut().0[..PIPES];
        for_each_block(input, 32, Padding::usual(&[]), |block| {
            round(pipes, big_endian(block.bytes));
        });
        if input.last {
            let mut digest = [Pipe::default(); 2];
            let count = PIPES / 2;
            for part in &mut digest[..count] {
                round(pipes, Pipe::default());
                *part = sum(pipes);
            }
            pipes[..count].copy_from_slice(&digest[..count]);
        }
    });
}

fn sum(pipes: &[Pipe]) -> Pipe {
    array::from_fn(|i| pipes.iter().fold(Wrapping(0), |sum, pipe| sum ^ pipe[i]))
}

fn doubled([a, b, c, d, e, f, g, h]: Pipe) -> Pipe {
    [h, a ^ h, b, c ^ h, d ^ h, e, f, g]
}

fn round(pipes: &mut [Pipe], mut message: Pipe) {
    let count = pipes.len();
    let common = doubled(sum(pipes));
    for pipe in pipes.iter_mut() {
        *pipe = sum(&[*pipe, common]);
    }
    // Four pipes each add the one before. Five first add the one after, too.
    for distance in &[1, count - 1][5 - count..] {
        let before = pipes.to_vec();
        for (i, pipe) in pipes.iter_mut().enumerate() {
            *pipe = sum(&[doubled(*pipe), before[(i + distance) % count]]);
        }
    }
    for (index, pipe) in pipes.iter_mut().enumerate() {
        *pipe = sum(&[*pipe, message]);
        permute(pipe, index);
        message = doubled(message);
    }
}

fn permute(x: &mut Pipe, index: usize) {
    x[4..].iter_mut().for_each(|word| *word = word.rotl(index));
    let mut generator = SEEDS[index];
    for _ in 0..8 {
        [x[0], x[1], x[2], x[3]] = substitute_columns(SBOX, [x[0], x[1], x[2], x[3]]);
        [x[5], x[6], x[7], x[4]] = substitute_columns(SBOX, [x[5], x[6], x[7], x[4]]);
        for i in 0..4 {
            let a = x[i] ^ x[i + 4];
            let b = x[i].rotl(2) ^ a;
            let c = a.rotl(14) ^ b;
            x[i] = b.rotl(10) ^ c;
            x[i + 4] = c.rotl(1);
        }
        for i in [0, 4] {
            generator = ((generator << 1) ^ ((generator >> 63) * FEEDBACK)).rotate_left(32);
            x[i] ^= generator as u32;
        }
    }
}
