//! Bytes that a signer has hashed before and after the message.

use std::sync::Arc;

use bytes::Bytes;

use crate::error::Error;

/// A prefix and a suffix that go into a message's digest, and not into its size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Affixes(Option<Arc<[Bytes; 2]>>);

impl Affixes {
    /// The most that the two may have together.
    pub const MAX_BYTES: usize = 1024;

    /// Either may be empty.
    pub fn new(prefix: &[u8], suffix: &[u8]) -> Result<Self, Error> {
        match prefix.len() + suffix.len() {
            0 => Ok(Self::default()),
            1..=Self::MAX_BYTES => Ok(Self(Some(Arc::new(
                [prefix, suffix].map(Bytes::copy_from_slice),
            )))),
            len => Err(Error::Invalid(format!(
                "the data's prefix and suffix can have {} bytes together, not {len}",
                Self::MAX_BYTES
            ))),
        }
    }

    /// What is hashed before the message.
    pub fn prefix(&self) -> Bytes {
        self.0
            .as_ref()
            .map_or_else(Bytes::new, |both| both[0].clone())
    }

    /// What is hashed after it.
    pub fn suffix(&self) -> Bytes {
        self.0
            .as_ref()
            .map_or_else(Bytes::new, |both| both[1].clone())
    }

    /// The size of both.
    pub fn len(&self) -> usize {
        self.0
            .as_ref()
            .map_or(0, |both| both[0].len() + both[1].len())
    }

    /// Whether only the message is hashed.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }
}
