//! The Keccak sponge, as FIPS 202 writes it. Its families differ in their rates and in the bits
//! that follow the message. No digest here is longer than its rate, so none needs squeezing.

use core::array;

use crate::family::{ByteOrder, Definition, Family, PaddedTail, ReferenceInput, StateEncoding};

// The first byte after the message: the domain's bits, and then the padding's first one.
const SHA3: u8 = 0x06;
const SHAKE: u8 = 0x1f;
/// The final submission to NIST had no domain bits. Ethereum kept to it.
const SUBMITTED: u8 = 0x01;

macro_rules! families {
    ($($constant:ident = $name:literal, $rate:literal, $suffix:ident;)*) => {$(
        #[doc = concat!("The family of `", $name, "`.")]
        pub const $constant: Family = {
            static DEFINITION: Definition = Definition {
                name: $name,
                block_bytes: $rate,
                holds_last_block: false,
                state_words: 25,
                encoding: StateEncoding { word_bytes: 8, order: ByteOrder::LittleEndian },
                max_message_bytes: u64::MAX,
                pad: |tail, rest, _| pad(tail, rest, $rate, $suffix),
                reference: |state, input| absorb(state, input, $rate, $suffix),
            };
            Family(&DEFINITION)
        };
    )*};
}

families! {
    SHA3_224 = "sha3-224", 144, SHA3;
    SHA3_256 = "sha3-256", 136, SHA3;
    SHA3_384 = "sha3-384", 104, SHA3;
    SHA3_512 = "sha3-512", 72, SHA3;
    SHAKE128 = "shake128", 168, SHAKE;
    SHAKE256 = "shake256", 136, SHAKE;
    KECCAK_256 = "keccak-256", 136, SUBMITTED;
    KECCAK_512 = "keccak-512", 72, SUBMITTED;
}

fn pad(tail: &mut PaddedTail, rest: &[u8], rate: usize, suffix: u8) {
    let block = tail.fill(rest, rate);
    block[rest.len()] = suffix;
    block[rate - 1] |= 0x80;
}

/// §4 and §5.1.
fn absorb(state: &mut [u64], input: ReferenceInput<'_>, rate: usize, suffix: u8) {
    let mut message = input.data.to_vec();
    if input.last {
        message.push(suffix);
        message.resize(message.len().next_multiple_of(rate), 0);
        *message.last_mut().expect("it has the suffix") ^= 0x80;
    }
    for block in message.chunks(rate) {
        absorb_block(state, block);
    }
}

pub(crate) fn absorb_block(state: &mut [u64], block: &[u8]) {
    for (lane, bytes) in state.iter_mut().zip(block.as_chunks().0) {
        *lane ^= u64::from_le_bytes(*bytes);
    }
    permute(state);
}

/// `Keccak-f[1600]`, §3.3. Lane (x, y) is `a[x + 5 * y]`.
fn permute(a: &mut [u64]) {
    for constant in ROUND_CONSTANTS {
        // θ
        let c: [u64; 5] = array::from_fn(|x| (0..5).fold(0, |sum, y| sum ^ a[x + 5 * y]));
        let d: [u64; 5] = array::from_fn(|x| c[(x + 4) % 5] ^ c[(x + 1) % 5].rotate_left(1));
        // ρ and π
        let mut b = [[0; 5]; 5];
        for y in 0..5 {
            for x in 0..5 {
                b[(2 * x + 3 * y) % 5][y] = (a[x + 5 * y] ^ d[x]).rotate_left(ROTATIONS[x + 5 * y]);
            }
        }
        // χ
        for (y, row) in b.iter().enumerate() {
            for x in 0..5 {
                a[x + 5 * y] = row[x] ^ (!row[(x + 1) % 5] & row[(x + 2) % 5]);
            }
        }
        // ι
        a[0] ^= constant;
    }
}

/// The offsets of ρ, by §3.2.2.
pub const ROTATIONS: [u32; 25] = {
    let mut offsets = [0; 25];
    let mut x = 1;
    let mut y = 0;
    let mut t = 0;
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y) = (y, (2 * x + 3 * y) % 5);
        t += 1;
    }
    offsets
};

/// The constants of ι, by §3.2.5. Each takes seven bits from a shift register.
pub const ROUND_CONSTANTS: [u64; 24] = {
    let mut constants = [0; 24];
    let mut register = 1u8;
    let mut t = 0;
    while t < 7 * 24 {
        constants[t / 7] |= (register as u64 & 1) << ((1 << (t % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        t += 1;
    }
    constants
};
