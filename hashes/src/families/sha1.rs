//! SHA-1, as FIPS 180-4 writes it.

use core::array;

use crate::family::{ByteOrder, Definition, Family, ReferenceInput, StateEncoding};

/// The family of SHA-1.
pub const SHA1: Family = Family(&DEFINITION);

static DEFINITION: Definition = Definition {
    name: "sha1",
    block_bytes: 64,
    holds_last_block: false,
    state_words: 5,
    encoding: StateEncoding {
        word_bytes: 4,
        order: ByteOrder::BigEndian,
    },
    max_message_bytes: u64::MAX / 8,
    pad: |tail, rest, size| tail.fill_with_length(rest, 64, &((size << 3) as u64).to_be_bytes()),
    reference: run,
};

/// §5.3.1.
pub(crate) const INITIAL: [u64; 8] = [
    0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0, 0, 0, 0,
];

/// §4.2.1: 2^30 times the square roots of 2, 3, 5 and 10. Each serves twenty rounds.
pub const ROUND_CONSTANTS: [u32; 4] = [0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6];

fn run(state: &mut [u64], input: ReferenceInput<'_>) {
    let mut message = input.data.to_vec();
    if input.last {
        let bits = input
            .bytes_before
            .wrapping_add(input.data.len() as u64)
            .wrapping_mul(8);
        message.push(0x80);
        message.resize((message.len() + 8).next_multiple_of(64) - 8, 0);
        message.extend(bits.to_be_bytes());
    }
    for block in message.chunks(64) {
        compress(state, block);
    }
}

/// §6.1.2.
fn compress(state: &mut [u64], block: &[u8]) {
    let mut w = [0; 80];
    for (t, bytes) in block.as_chunks().0.iter().enumerate() {
        w[t] = u32::from_be_bytes(*bytes);
    }
    for t in 16..80 {
        w[t] = (w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16]).rotate_left(1);
    }
    let [mut a, mut b, mut c, mut d, mut e] = array::from_fn(|i| state[i] as u32);
    for t in 0..80 {
        let f = match t / 20 {
            0 => (b & c) ^ (!b & d),
            2 => (b & c) ^ (b & d) ^ (c & d),
            _ => b ^ c ^ d,
        };
        let terms = [a.rotate_left(5), f, e, ROUND_CONSTANTS[t / 20], w[t]];
        e = d;
        d = c;
        c = b.rotate_left(30);
        b = a;
        a = terms.into_iter().fold(0, u32::wrapping_add);
    }
    for (word, worked) in state.iter_mut().zip([a, b, c, d, e]) {
        *word = (*word as u32).wrapping_add(worked).into();
    }
}
