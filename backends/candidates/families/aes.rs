//! The parts of AES that ECHO, Fugue, Grøstl and SHAvite-3 use.

use core::array;

/// In GF(2^8), modulo x^8 + x^4 + x^3 + x + 1.
#[inline(always)]
pub(super) const fn times(mut factor: u8, mut byte: u8) -> u8 {
    let mut product = 0;
    while factor > 0 {
        product ^= (factor & 1) * byte;
        factor >>= 1;
        byte = (byte << 1) ^ ((byte >> 7) * 0x1b);
    }
    product
}

/// An affine map of each byte's inverse. The powers of 3 are all the bytes but zero, and 0xf6 is
/// the inverse of 3.
pub(super) static SBOX: [u8; 256] = {
    let mut table = [0x63; 256];
    let mut power = 1;
    let mut inverse = 1u8;
    loop {
        let mut rotation = 0;
        while rotation < 5 {
            table[power as usize] ^= inverse.rotate_left(rotation);
            rotation += 1;
        }
        power = times(3, power);
        inverse = times(0xf6, inverse);
        if power == 1 {
            break table;
        }
    }
};

/// Multiplies a column by the matrix whose rows are rotations of `row`.
#[inline(always)]
pub(super) fn circulant<const N: usize>(row: [u8; N], column: [u8; N]) -> [u8; N] {
    array::from_fn(|i| (0..N).fold(0, |sum, j| sum ^ times(row[j], column[(i + j) % N])))
}

pub(super) fn mix_column(column: [u8; 4]) -> [u8; 4] {
    circulant([2, 3, 1, 1], column)
}

/// One round without its key. The state's first byte is the number's lowest.
pub(super) fn round(state: u128) -> u128 {
    let bytes = state.to_le_bytes();
    let shifted = |column: usize, row: usize| bytes[4 * ((column + row) % 4) + row];
    let columns: [[u8; 4]; 4] = array::from_fn(|column| {
        mix_column(array::from_fn(|row| {
            SBOX[usize::from(shifted(column, row))]
        }))
    });
    u128::from_le_bytes(columns.as_flattened().as_chunks().0[0])
}

/// The AES states in some bytes. Those that the bytes lack are zero.
pub(super) fn states<const N: usize>(bytes: &[u8]) -> [u128; N] {
    array::from_fn(|i| {
        bytes
            .as_chunks()
            .0
            .get(i)
            .map_or(0, |&state| u128::from_le_bytes(state))
    })
}

/// Works on a hash's state, of little-endian 64-bit words, as AES states.
pub(super) fn as_states(state: &mut [u64], work: impl FnOnce(&mut [u128])) {
    let pairs = state.as_chunks_mut::<2>().0;
    let mut states = [0; 8];
    for (whole, [low, high]) in states.iter_mut().zip(&*pairs) {
        *whole = u128::from(*high) << 64 | u128::from(*low);
    }
    work(&mut states[..pairs.len()]);
    for (pair, whole) in pairs.iter_mut().zip(states) {
        *pair = [whole as u64, (whole >> 64) as u64];
    }
}
