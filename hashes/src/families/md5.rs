//! MD5, as RFC 1321 describes it.

use core::array;

use crate::family::{ByteOrder, Definition, Family, ReferenceInput, StateEncoding};

/// The family of MD5.
pub const MD5: Family = Family(&DEFINITION);

static DEFINITION: Definition = Definition {
    name: "md5",
    block_bytes: 64,
    holds_last_block: false,
    state_words: 4,
    encoding: StateEncoding {
        word_bytes: 4,
        order: ByteOrder::LittleEndian,
    },
    max_message_bytes: u64::MAX,
    pad: |tail, rest, size| tail.fill_with_length(rest, 64, &((size << 3) as u64).to_le_bytes()),
    reference: run,
};

/// §3.3.
pub(crate) const INITIAL: [u64; 8] = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0, 0, 0, 0];

/// The rotations of each round, which repeat every four steps.
pub const SHIFTS: [[u32; 4]; 4] = [
    [7, 12, 17, 22],
    [5, 9, 14, 20],
    [4, 11, 16, 23],
    [6, 10, 15, 21],
];

/// The whole parts of 2^32 times the absolute sines of 1 to 64.
#[rustfmt::skip]
pub const SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];

fn run(state: &mut [u64], input: ReferenceInput<'_>) {
    let mut message = input.data.to_vec();
    if input.last {
        let bits = input
            .bytes_before
            .wrapping_add(input.data.len() as u64)
            .wrapping_mul(8);
        message.push(0x80);
        message.resize((message.len() + 8).next_multiple_of(64) - 8, 0);
        message.extend(bits.to_le_bytes());
    }
    for block in message.chunks(64) {
        compress(state, block);
    }
}

/// §3.4.
fn compress(state: &mut [u64], block: &[u8]) {
    let x: [u32; 16] = array::from_fn(|k| u32::from_le_bytes(block.as_chunks().0[k]));
    let [mut a, mut b, mut c, mut d] = array::from_fn(|i| state[i] as u32);
    for (i, sine) in SINES.into_iter().enumerate() {
        let (f, k) = match i / 16 {
            0 => ((b & c) | (!b & d), i),
            1 => ((b & d) | (c & !d), 5 * i + 1),
            2 => (b ^ c ^ d, 3 * i + 5),
            _ => (c ^ (b | !d), 7 * i),
        };
        let sum = [a, f, x[k % 16], sine]
            .into_iter()
            .fold(0, u32::wrapping_add);
        a = d;
        d = c;
        c = b;
        b = b.wrapping_add(sum.rotate_left(SHIFTS[i / 16][i % 4]));
    }
    for (word, worked) in state.iter_mut().zip([a, b, c, d]) {
        *word = (*word as u32).wrapping_add(worked).into();
    }
}
