//! Hamsi. A linear code expands each short block, and Serpent's parts mix it with the state.

use core::{array, num::Wrapping};

use super::{
    blocks::{Block, Padding, for_each_block, message_bits},
    hamsi_code,
    rows::row,
    words::{W32, Word, as_words, substitute_columns},
};
use crate::{
    family::{Family, ReferenceInput},
    row::Row,
};

const SMALL: Family = family!("hamsi-256", 4, 8, BIG_32, |h, input| {
    run(h, input, &hamsi_code::SMALL)
});
const LARGE: Family = family!("hamsi-512", 8, 16, BIG_32, |h, input| {
    run(h, input, &hamsi_code::LARGE)
});

pub(super) const ROWS: &[Row] = &[
    row("hamsi-224", 224, SMALL, |h, _| start(h, 0)),
    row("hamsi-256", 256, SMALL, |h, _| start(h, 32)),
    row("hamsi-384", 384, LARGE, |h, _| start(h, 64))
        .taking(&[0, 1, 3, 4, 5, 6, 8, 9, 10, 12, 13, 15]),
    row("hamsi-512", 512, LARGE, |h, _| start(h, 128)),
];

/// The designer's address, whose UTF-8 is the four first states.
const ADDRESS: &str = "Özgül Küçük, Katholieke Universiteit Leuven, Departement Elektrotechniek, \
    Computer Security and Industrial Cryptography, Kasteelpark Arenberg 10, bus 2446, \
    B-3001 Leuven-Heverlee, Belgium";
/// Serpent's S2.
const SBOX: [u8; 16] = [8, 6, 7, 9, 3, 12, 10, 15, 13, 1, 14, 4, 0, 11, 5, 2];
/// Each constant is two of four halves. A digit of these numbers has the two indices.
const CONSTANTS: [u32; 4] = [0x1b63_b4e4, 0x6c8d_d293, 0xb136_4b4e, 0xc6d8_2d39];
/// For ordinary blocks, and for the last.
const HALVES: [[u32; 4]; 2] = [
    [0xff00, 0xf0f0, 0xcccc, 0xaaaa],
    [0xcaf9, 0x639c, 0x0ff0, 0xf9c0],
];
/// The wide state diffuses these words too, after its diagonals.
const ACROSS: [[usize; 4]; 4] = [
    [0, 2, 5, 7],
    [16, 19, 21, 22],
    [9, 11, 12, 14],
    [25, 26, 28, 31],
];

fn start(state: &mut [u64], offset: usize) {
    for (word, bytes) in state.iter_mut().zip(ADDRESS.as_bytes()[offset..].chunks(4)) {
        *word = W32::big_endian(bytes).widened();
    }
}

fn run<const WORDS: usize>(state: &mut [u64], input: ReferenceInput<'_>, code: &[[u32; WORDS]]) {
    let length = message_bits(input).to_be_bytes();
    as_words(state, |h| {
        for_each_block(input, WORDS / 2, Padding::usual(&length), |block| {
            compress(h, expand(block.bytes, code), block);
        });
    });
}

/// Each two bits are an element of GF(4), and so are the bits in one place of a codeword's halves.
fn expand<const WORDS: usize>(bytes: &[u8], code: &[[u32; WORDS]]) -> [W32; WORDS] {
    let mut sum = [Wrapping(0); WORDS];
    let half = WORDS / 2;
    for (i, row) in code.iter().enumerate() {
        let [one, omega] = [0, 1].map(|bit| u32::from(bytes[i / 4] >> (i % 4 * 2 + bit) & 1));
        for j in 0..half {
            let a = row[j];
            let b = row[half + j];
            sum[j] ^= (one * a) ^ (omega * b);
            sum[half + j] ^= (one * b) ^ (omega * (a ^ b));
        }
    }
    sum
}

/// The state has four rows, in which pairs of words of the codeword and of `h` alternate.
fn compress<const WORDS: usize>(h: &mut [W32; WORDS], codeword: [W32; WORDS], block: Block<'_>) {
    let width = WORDS / 2;
    let halves = HALVES[usize::from(block.is_last)];
    let mut s = [Wrapping(0); 32];
    for (i, word) in s[..2 * WORDS].iter_mut().enumerate() {
        let source = if (i / 2 + i / width).is_multiple_of(2) {
            &codeword
        } else {
            &*h
        };
        *word = source[i / 4 * 2 + i % 2];
    }
    for round in 0..3 * WORDS as u32 / 8 * (1 + u32::from(block.is_last)) {
        s[1] ^= round;
        for column in 0..width {
            let with_constant = |row: usize| {
                let digit = (CONSTANTS[row] >> (28 - 4 * column)) as usize;
                s[row * width + column] ^ Wrapping(halves[digit >> 2 & 3] << 16 | halves[digit & 3])
            };
            let words = substitute_columns(SBOX, array::from_fn(with_constant));
            (0..4).for_each(|row| s[row * width + column] = words[row]);
        }
        for column in 0..width {
            diffuse(
                &mut s,
                array::from_fn(|row| row * width + (column + row) % width),
            );
        }
        if width == 8 {
            ACROSS.iter().for_each(|&places| diffuse(&mut s, places));
        }
    }
    for (i, word) in h.iter_mut().enumerate() {
        *word ^= s[i + i / width * width];
    }
}

/// Serpent's linear transformation.
fn diffuse(s: &mut [W32; 32], [a, b, c, d]: [usize; 4]) {
    let x = s[a].rotl(13);
    let y = s[c].rotl(3);
    s[b] = (s[b] ^ x ^ y).rotl(1);
    s[d] = (s[d] ^ y ^ x << 3).rotl(7);
    s[a] = (x ^ s[b] ^ s[d]).rotl(5);
    s[c] = (y ^ s[d] ^ s[b] << 7).rotl(22);
}
