use core::{fmt, ops::Deref};

use crate::{Family, State};

/// A finished hash. It dereferences to its bytes and displays as lower-case hex.
#[derive(Clone, Copy)]
pub struct Digest {
    bytes: [u8; 64],
    len: u8,
}

impl Digest {
    /// The leftmost `bits` of a final state, the last byte filled with zero bits.
    pub(crate) fn truncate(family: Family, state: &State, bits: u16) -> Self {
        let mut bytes = [0; 64];
        for (index, word) in state.iter().enumerate() {
            match family {
                Family::Sha512 => bytes.as_chunks_mut().0[index] = word.to_be_bytes(),
                Family::Sha256 => bytes.as_chunks_mut().0[index] = (*word as u32).to_be_bytes(),
            }
        }
        let len = bits.div_ceil(8);
        bytes[usize::from(len) - 1] &= 0xff << (8 * len - bits);
        let len = len as u8;
        Self { bytes, len }
    }

    /// Wraps digest bytes that came from elsewhere. `None` if no algorithm is that long.
    pub fn from_bytes(digest: &[u8]) -> Option<Self> {
        let mut bytes = [0; 64];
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
        self.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
