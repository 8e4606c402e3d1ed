//! The checksums of object stores. The state is the CRC of the data so far.
//!
//! All three shift to the right, start from all ones, and invert their result.

use crate::family::{ByteOrder, Definition, Family, ReferenceInput, StateEncoding};

macro_rules! families {
    ($($constant:ident = $name:literal, $bytes:literal, $polynomial:literal;)*) => {$(
        #[doc = concat!("The family of `", $name, "`.")]
        pub const $constant: Family = {
            static DEFINITION: Definition = Definition {
                name: $name,
                block_bytes: 1,
                holds_last_block: false,
                state_words: 1,
                encoding: StateEncoding { word_bytes: $bytes, order: ByteOrder::BigEndian },
                max_message_bytes: u64::MAX,
                pad: |tail, _, _| tail.clear(),
                reference: |state, input| divide(state, input, 8 * $bytes, $polynomial),
            };
            Family(&DEFINITION)
        };
    )*};
}

families! {
    CRC32 = "crc32", 4, 0x04c1_1db7;
    CRC32C = "crc32c", 4, 0x1edc_6f41;
    CRC64NVME = "crc64nvme", 8, 0xad93_d235_94c9_3659;
}

/// One bit at a time. The polynomial is as catalogues print it, without its highest term.
fn divide(state: &mut [u64], input: ReferenceInput<'_>, bits: u32, polynomial: u64) {
    let ones = u64::MAX >> (64 - bits);
    let reflected = polynomial.reverse_bits() >> (64 - bits);
    let mut remainder = state[0] ^ ones;
    for &byte in input.data {
        remainder ^= u64::from(byte);
        for _ in 0..8 {
            remainder = (remainder >> 1) ^ ((remainder & 1) * reflected);
        }
    }
    state[0] = remainder ^ ones;
}
