//! BLAKE2b without a key, as RFC 7693 describes it.

use core::array;

use super::sha2::SHA512_INITIAL;
use crate::family::{ByteOrder, Definition, Family, ReferenceInput, StateEncoding};

/// The family of BLAKE2b at every length.
pub const BLAKE2B: Family = Family(&DEFINITION);

static DEFINITION: Definition = Definition {
    name: "blake2b",
    block_bytes: 128,
    holds_last_block: true,
    state_words: 8,
    encoding: StateEncoding {
        word_bytes: 8,
        order: ByteOrder::LittleEndian,
    },
    max_message_bytes: u64::MAX,
    pad: |tail, rest, _| _ = tail.fill(rest, 128),
    reference: run,
};

/// §2.6.
pub const IV: [u64; 8] = SHA512_INITIAL;

/// §2.7: the order in which each round takes the message's words.
pub const SIGMA: [[usize; 16]; 10] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
    [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
    [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
    [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
    [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
    [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
    [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
    [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
    [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
];

/// §3.2: the words that each G of a round mixes.
pub(crate) const COLUMNS_AND_DIAGONALS: [[usize; 4]; 8] = [
    [0, 4, 8, 12],
    [1, 5, 9, 13],
    [2, 6, 10, 14],
    [3, 7, 11, 15],
    [0, 5, 10, 15],
    [1, 6, 11, 12],
    [2, 7, 8, 13],
    [3, 4, 9, 14],
];

/// §2.5: a fanout and a depth of 1, no key, and the digest's length.
pub(crate) fn initial_state(bits: u16) -> [u64; 8] {
    let mut state = IV;
    state[0] ^= 0x0101_0000 ^ u64::from(bits / 8);
    state
}

/// §3.3. An empty message has one block of zeros.
fn run(state: &mut [u64], input: ReferenceInput<'_>) {
    let count = input.data.len().div_ceil(128).max(input.last.into());
    let mut message = input.data.to_vec();
    message.resize(128 * count, 0);
    for (number, block) in (1..).zip(message.chunks(128)) {
        let offset = input.bytes_before + input.data.len().min(128 * number) as u64;
        compress(state, block, offset, input.last && number == count);
    }
}

/// §3.2.
fn compress(h: &mut [u64], block: &[u8], offset: u64, is_final: bool) {
    let m: [u64; 16] = array::from_fn(|i| u64::from_le_bytes(block.as_chunks().0[i]));
    let mut v: [u64; 16] = array::from_fn(|i| if i < 8 { h[i] } else { IV[i - 8] });
    v[12] ^= offset;
    if is_final {
        v[14] = !v[14];
    }
    for s in SIGMA.iter().cycle().take(12) {
        for (i, places) in COLUMNS_AND_DIAGONALS.into_iter().enumerate() {
            mix(&mut v, places, [m[s[2 * i]], m[s[2 * i + 1]]]);
        }
    }
    for i in 0..8 {
        h[i] ^= v[i] ^ v[i + 8];
    }
}

/// G, of §3.1.
fn mix(v: &mut [u64; 16], [a, b, c, d]: [usize; 4], [x, y]: [u64; 2]) {
    for (word, first, second) in [(x, 32, 24), (y, 16, 63)] {
        v[a] = v[a].wrapping_add(v[b]).wrapping_add(word);
        v[d] = (v[d] ^ v[a]).rotate_right(first);
        v[c] = v[c].wrapping_add(v[d]);
        v[b] = (v[b] ^ v[c]).rotate_right(second);
    }
}
