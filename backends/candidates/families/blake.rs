//! BLAKE, without a salt. For the final round it went from 10 and 14 rounds to 14 and 16.

use core::array;

use super::{
    blocks::{Padding, for_each_block, message_bits},
    rows::row,
    words::{W32, W64, Word, as_words, big_endian},
};
use crate::{
    families::{
        blake2b::{COLUMNS_AND_DIAGONALS, SIGMA},
        sha2,
    },
    family::ReferenceInput,
    row::Row,
};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("blake-224", 224, family!("blake-224", 64, 8, BIG_32, run::<W32, 14, 0>), start),
    row("blake-256", 256, family!("blake-256", 64, 8, BIG_32, run::<W32, 14, 1>), start),
    row("blake-384", 384, family!("blake-384", 128, 8, BIG_64, run::<W64, 16, 0>), start),
    row("blake-512", 512, family!("blake-512", 128, 8, BIG_64, run::<W64, 16, 1>), start),
    row("blake-224-round2", 224, family!("blake-224-round2", 64, 8, BIG_32, run::<W32, 10, 0>), start),
    row("blake-256-round2", 256, family!("blake-256-round2", 64, 8, BIG_32, run::<W32, 10, 1>), start),
    row("blake-384-round2", 384, family!("blake-384-round2", 128, 8, BIG_64, run::<W64, 14, 0>), start),
    row("blake-512-round2", 512, family!("blake-512-round2", 128, 8, BIG_64, run::<W64, 14, 1>), start),
];

/// The first 1,024 bits of π's fraction.
#[rustfmt::skip]
const PI: [u64; 16] = [
    0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89,
    0x452821e638d01377, 0xbe5466cf34e90c6c, 0xc0ac29b7c97c50dd, 0x3f84d5b5b5470917,
    0x9216d5d98979fb1b, 0xd1310ba698dfb5ac, 0x2ffd72dbd01adfb7, 0xb8e1afed6a267e96,
    0xba7c9045f12c7f99, 0x24a19947b3916cf7, 0x0801f2e2858efc16, 0x636920d871574e69,
];
/// To the right, in each half of G.
const ROTATIONS: [[[usize; 2]; 2]; 2] = [[[16, 12], [8, 7]], [[32, 25], [16, 11]]];

fn start(state: &mut [u64], bits: u16) {
    state.copy_from_slice(match bits {
        224 => &sha2::SHA224_INITIAL,
        256 => &sha2::SHA256_INITIAL,
        384 => &sha2::SHA384_INITIAL,
        _ => &sha2::SHA512_INITIAL,
    });
}

/// `UNCUT` is the bit before the length, which is 1 if the digest is the whole state.
fn run<W: Word, const ROUNDS: usize, const UNCUT: u8>(
    state: &mut [u64],
    input: ReferenceInput<'_>,
) {
    let length = u128::from(message_bits(input)).to_be_bytes();
    let padding = Padding {
        marker: &[0x80],
        trailer: &[&[UNCUT], &length[16 - 2 * W::BYTES..]].concat(),
        least_bytes: 1 + 2 * W::BYTES,
    };
    let constants: [W; 16] = big_endian(PI.map(u64::to_be_bytes).as_flattened());
    as_words(state, |h| {
        for_each_block(input, 16 * W::BYTES, padding, |block| {
            compress::<W, ROUNDS>(h, big_endian(block.bytes), block.counter, &constants);
        });
    });
}

fn compress<W: Word, const ROUNDS: usize>(h: &mut [W; 8], m: [W; 16], counter: u64, pi: &[W; 16]) {
    let counter = [counter, (u128::from(counter) >> W::BITS) as u64].map(W::of);
    let mut v: [W; 16] = array::from_fn(|i| match i {
        0..8 => h[i],
        8..12 => pi[i - 8],
        _ => pi[i - 8] ^ counter[(i - 12) / 2],
    });
    for sigma in SIGMA.iter().cycle().take(ROUNDS) {
        unrolled!(g in 0..8 {
            let [a, b, c, d] = COLUMNS_AND_DIAGONALS[g];
            for (half, [first, second]) in ROTATIONS[W::SIZE].into_iter().enumerate() {
                v[a] = v[a] + v[b] + (m[sigma[2 * g + half]] ^ pi[sigma[2 * g + 1 - half]]);
                v[d] = (v[d] ^ v[a]).rotl(W::BITS - first);
                v[c] = v[c] + v[d];
                v[b] = (v[b] ^ v[c]).rotl(W::BITS - second);
            }
        });
    }
    *h = array::from_fn(|i| h[i] ^ v[i] ^ v[i + 8]);
}
