use core::{fmt, ops::Deref};

use crate::{row::Row, state::State};

/// A finished hash. It dereferences to its bytes and displays as lower-case hex.
#[derive(Clone, Copy)]
pub struct Digest {
    bytes: [u8; Self::MAX_BYTES],
    len: u8,
}

impl Digest {
    /// The length of the longest digest.
    pub const MAX_BYTES: usize = 128;

    /// One of no length, to be overwritten.
    pub(crate) const EMPTY: Self = Self {
        bytes: [0; Self::MAX_BYTES],
        len: 0,
    };

    /// Becomes `bits` of a final state, the last byte filled with zero bits.
    #[inline]
    pub(crate) fn set(&mut self, row: &Row, state: &State, bits: u16) {
        let encoding = row.family.0.encoding;
        // With a known count of words the loop becomes a few vector instructions.
        match <&[u64; State::INLINE_WORDS]>::try_from(&state[..]) {
            _ if !row.digest_words.is_empty() => self.take_words(row, state),
            Ok(words) => encoding.write(words, &mut self.bytes),
            Err(_) => encoding.write(state, &mut self.bytes),
        }
        let len = bits.div_ceil(8);
        // Writing one byte stalls whoever next copies them all.
        if !bits.is_multiple_of(8) {
            self.bytes[usize::from(len) - 1] &= 0xff << (8 * len - bits);
        }
        self.len = len as u8;
    }

    #[cold]
    fn take_words(&mut self, row: &Row, state: &State) {
        let encoded = row.family.encode(state);
        let places = self.bytes.as_chunks_mut::<4>().0;
        let words = encoded.as_chunks().0;
        for (place, &index) in places.iter_mut().zip(row.digest_words) {
            *place = words[usize::from(index)];
        }
    }

    /// Wraps digest bytes that came from elsewhere. `None` if no algorithm is that long.
    pub fn from_bytes(digest: &[u8]) -> Option<Self> {
        let mut bytes = [0; Self::MAX_BYTES];
        bytes.get_mut(..digest.len())?.copy_from_slice(digest);
        let len = digest.len() as u8;
        Some(Self { bytes, len })
    }
}

impl Deref for Digest {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

impl PartialEq for Digest {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Digest {}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [[0; 2]; Self::MAX_BYTES];
        for (pair, byte) in digits.iter_mut().zip(self.iter()) {
            *pair = [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        }
        f.write_str(str::from_utf8(digits[..self.len()].as_flattened()).expect("digits are ASCII"))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
