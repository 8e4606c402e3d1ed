//! SHA-2, as FIPS 180-4 writes it.

use alloc::format;
use core::array;

use crate::family::{ByteOrder, Definition, Family, ReferenceInput, StateEncoding};

/// The family of SHA-512, SHA-384 and every SHA-512/t.
pub const SHA512: Family = Family(&SHA512_DEFINITION);
/// The family of SHA-256 and SHA-224.
pub const SHA256: Family = Family(&SHA256_DEFINITION);

static SHA512_DEFINITION: Definition = Definition {
    name: "sha512",
    block_bytes: 128,
    holds_last_block: false,
    state_words: 8,
    encoding: StateEncoding {
        word_bytes: 8,
        order: ByteOrder::BigEndian,
    },
    max_message_bytes: u64::MAX,
    pad: |tail, rest, size| tail.fill_with_length(rest, 128, &(size << 3).to_be_bytes()),
    reference: |state, input| WIDE.run(state, input),
};

static SHA256_DEFINITION: Definition = Definition {
    name: "sha256",
    block_bytes: 64,
    holds_last_block: false,
    state_words: 8,
    encoding: StateEncoding {
        word_bytes: 4,
        order: ByteOrder::BigEndian,
    },
    max_message_bytes: u64::MAX / 8,
    pad: |tail, rest, size| tail.fill_with_length(rest, 64, &((size << 3) as u64).to_be_bytes()),
    reference: |state, input| NARROW.run(state, input),
};

/// All that differs between the two compression functions (§4.1.2, §4.1.3).
struct Variant {
    word_bits: u32,
    rounds: usize,
    /// Three rotations each, for Σ0 and Σ1.
    big_sigma: [[u32; 3]; 2],
    /// Two rotations and a shift each, for σ0 and σ1.
    small_sigma: [[u32; 3]; 2],
}

const NARROW: Variant = Variant {
    word_bits: 32,
    rounds: 64,
    big_sigma: [[2, 13, 22], [6, 11, 25]],
    small_sigma: [[7, 18, 3], [17, 19, 10]],
};

const WIDE: Variant = Variant {
    word_bits: 64,
    rounds: 80,
    big_sigma: [[28, 34, 39], [14, 18, 41]],
    small_sigma: [[1, 8, 7], [19, 61, 6]],
};

impl Variant {
    fn run(&self, state: &mut [u64], input: ReferenceInput<'_>) {
        let word_bytes = self.word_bits as usize / 8;
        let block_bytes = 16 * word_bytes;
        let length_bytes = 2 * word_bytes;
        let mut message = input.data.to_vec();
        if input.last {
            // §5.1.
            let bits = 8 * (u128::from(input.bytes_before) + input.data.len() as u128);
            message.push(0x80);
            while !(message.len() + length_bytes).is_multiple_of(block_bytes) {
                message.push(0);
            }
            message.extend(&bits.to_be_bytes()[16 - length_bytes..]);
        }
        for block in message.chunks(block_bytes) {
            self.compress(state, block);
        }
    }

    /// §6.2.2 and §6.4.2.
    fn compress(&self, state: &mut [u64], block: &[u8]) {
        let mut w = [0; 80];
        for (t, word) in block.chunks(block.len() / 16).enumerate() {
            w[t] = word.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        }
        for t in 16..self.rounds {
            let s0 = self.small_sigma(0, w[t - 15]);
            let s1 = self.small_sigma(1, w[t - 2]);
            w[t] = self.sum([s1, w[t - 7], s0, w[t - 16]]);
        }

        let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = array::from_fn(|i| state[i]);
        for t in 0..self.rounds {
            let k = ROUND_CONSTANTS[t] >> (64 - self.word_bits);
            let choose = (e & f) ^ (!e & g);
            let majority = (a & b) ^ (a & c) ^ (b & c);
            let t1 = self.sum([h, self.big_sigma(1, e), choose, k, w[t]]);
            let t2 = self.sum([self.big_sigma(0, a), majority]);
            h = g;
            g = f;
            f = e;
            e = self.sum([d, t1]);
            d = c;
            c = b;
            b = a;
            a = self.sum([t1, t2]);
        }

        for (word, worked) in state.iter_mut().zip([a, b, c, d, e, f, g, h]) {
            *word = self.sum([*word, worked]);
        }
    }

    fn big_sigma(&self, which: usize, x: u64) -> u64 {
        let [first, second, third] = self.big_sigma[which];
        self.rotate(x, first) ^ self.rotate(x, second) ^ self.rotate(x, third)
    }

    fn small_sigma(&self, which: usize, x: u64) -> u64 {
        let [first, second, shift] = self.small_sigma[which];
        self.rotate(x, first) ^ self.rotate(x, second) ^ (x >> shift)
    }

    fn rotate(&self, x: u64, bits: u32) -> u64 {
        self.word(x >> bits | x << (self.word_bits - bits))
    }

    fn sum<const N: usize>(&self, terms: [u64; N]) -> u64 {
        self.word(terms.into_iter().fold(0, u64::wrapping_add))
    }

    fn word(&self, x: u64) -> u64 {
        x & (u64::MAX >> (64 - self.word_bits))
    }
}

/// The IV generation function of §5.3.6.
pub(crate) fn generated_initial_state(bits: u16) -> [u64; 8] {
    let name = format!("SHA-512/{bits}");
    let mut state = SHA512_INITIAL.map(|word| word ^ 0xa5a5_a5a5_a5a5_a5a5);
    WIDE.run(
        &mut state,
        ReferenceInput {
            bytes_before: 0,
            data: name.as_bytes(),
            last: true,
        },
    );
    state
}

/// Gueron 2010, section 5. Its text says big-endian, but its tables come out only with a
/// little-endian t.
pub(crate) fn draft_initial_state(bits: u16) -> [u64; 8] {
    let mut state = SHA512_INITIAL;
    let mut block = [0; 128];
    block[..2].copy_from_slice(&bits.to_le_bytes());
    WIDE.compress(&mut state, &block);
    state
}

/// §4.2.3: the fractional parts of the cube roots of the first 80 primes.
/// The upper halves of the first 64 are SHA-256's constants.
#[rustfmt::skip]
pub const ROUND_CONSTANTS: [u64; 80] = [
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
];

/// §5.3.5: the square roots of the first eight primes.
#[rustfmt::skip]
pub(crate) const SHA512_INITIAL: [u64; 8] = [
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
];

/// §5.3.4: the square roots of the ninth to sixteenth primes.
#[rustfmt::skip]
pub(crate) const SHA384_INITIAL: [u64; 8] = [
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4,
];

/// §5.3.6.2.
#[rustfmt::skip]
pub(crate) const SHA512_256_INITIAL: [u64; 8] = [
    0x22312194fc2bf72c, 0x9f555fa3c84c64c2, 0x2393b86b6f53b151, 0x963877195940eabd,
    0x96283ee2a88effe3, 0xbe5e1e2553863992, 0x2b0199fc2c85b8aa, 0x0eb72ddc81c52ca2,
];

/// §5.3.6.1.
#[rustfmt::skip]
pub(crate) const SHA512_224_INITIAL: [u64; 8] = [
    0x8c3d37c819544da2, 0x73e1996689dcd4d6, 0x1dfab7ae32ff9c82, 0x679dd514582f9fcf,
    0x0f6d2b697bd44da8, 0x77e36f7304c48942, 0x3f9d85a86a1d36c8, 0x1112e6ad91d692a1,
];

/// §5.3.3.
#[rustfmt::skip]
pub(crate) const SHA256_INITIAL: [u64; 8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];

/// §5.3.2.
#[rustfmt::skip]
pub(crate) const SHA224_INITIAL: [u64; 8] = [
    0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939,
    0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4,
];

/// Gueron 2010, Table 3: the square roots of the 17th to 24th primes.
#[rustfmt::skip]
pub(crate) const DRAFT_PRIMES_INITIAL: [u64; 8] = [
    0xae5f9156e7b6d99b, 0xcf6c85d39d1a1e15, 0x2f73477d6a4563ca, 0x6d1826cafd82e1ed,
    0x8b43d4570a51b936, 0xe360b596dc380c3f, 0x1c456002ce13e9f8, 0x6f19633143a0af0e,
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_initial_values_follow_from_the_generation_function() {
        assert_eq!(generated_initial_state(224), SHA512_224_INITIAL);
        assert_eq!(generated_initial_state(256), SHA512_256_INITIAL);
    }

    #[test]
    fn draft_initial_value_is_table_4_of_the_paper() {
        let state = draft_initial_state(256);
        assert_eq!(state[0], 0x2b2b0a74439fba29);
        assert_eq!(state[7], 0x68b7beb95a22e694);
    }
}
