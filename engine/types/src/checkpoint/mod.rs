//! A stream's progress, as a token that any engine can continue from.

mod ranges;
mod token;

use std::fmt;

use bytes::Bytes;
use hashlane_hashes::{Algorithm, State, reference};

use crate::error::Error;

/// A checksum is the start of a SHA-512/256 digest. It finds damage, and is no defence against
/// forgery.
const CHECKSUM_BYTES: usize = 16;
/// Where a stream stopped. It holds the hash states and up to a block of the data in the clear.
#[derive(Clone)]
pub struct Checkpoint {
    /// The main algorithm's comes first.
    states: Vec<(Algorithm, State)>,
    size_bytes: u64,
    /// The end of the data: as much as any of the families holds back.
    tail: Bytes,
    /// If a signer's prefix was hashed before the message. `size_bytes` then counts it.
    prefix: Option<PrefixMark>,
}

/// Enough of a prefix to know it again.
#[derive(Clone, Copy, PartialEq)]
struct PrefixMark {
    size_bytes: u16,
    checksum: [u8; CHECKSUM_BYTES],
}

impl PrefixMark {
    fn of(prefix: &[u8]) -> Option<Self> {
        (!prefix.is_empty()).then(|| Self {
            size_bytes: prefix.len() as u16,
            checksum: checksum(prefix),
        })
    }
}

impl Checkpoint {
    /// The most algorithms that one message can have.
    pub const MAX_ALGORITHMS: usize = 8;

    /// Where every message starts.
    pub fn start(algorithm: Algorithm) -> Self {
        Self::from_parts(vec![(algorithm, algorithm.first_state())], 0, Bytes::new())
    }

    /// Where a message starts that gets several digests.
    pub fn start_with(algorithm: Algorithm, extra_algorithms: &[Algorithm]) -> Result<Self, Error> {
        let count = 1 + extra_algorithms.len();
        if count > Self::MAX_ALGORITHMS {
            return Err(Error::Invalid(format!(
                "a request can have {} algorithms, not {count}",
                Self::MAX_ALGORITHMS
            )));
        }
        let mut start = Self::start(algorithm);
        start.states.extend(
            extra_algorithms
                .iter()
                .map(|&extra| (extra, extra.first_state())),
        );
        Ok(start)
    }

    #[doc(hidden)]
    pub fn from_parts(states: Vec<(Algorithm, State)>, size_bytes: u64, tail: Bytes) -> Self {
        Self {
            states,
            size_bytes,
            tail,
            prefix: None,
        }
    }

    /// Marks an engine's checkpoint as that of a message with this prefix.
    #[doc(hidden)]
    #[must_use]
    pub fn tied_to(self, prefix: &[u8]) -> Self {
        let prefix = PrefixMark::of(prefix);
        Self { prefix, ..self }
    }

    /// Refuses to go on under another prefix, or under none.
    #[doc(hidden)]
    pub fn check_prefix(&self, prefix: &[u8]) -> Result<(), Error> {
        let problem = match (self.prefix, PrefixMark::of(prefix)) {
            (own, given) if own == given => return Ok(()),
            (Some(_), Some(_)) => "is tied to another public key or context",
            (Some(_), None) => {
                "is tied to a signer's key and context, and only such a prehash continues it"
            }
            (None, _) => {
                "was not made with this public key and context, which come before the message"
            }
        };
        Err(Error::Invalid(format!("the checkpoint {problem}")))
    }

    /// Whether nothing has been hashed, not even a prefix.
    #[doc(hidden)]
    pub fn is_start(&self) -> bool {
        self.size_bytes == 0
    }

    /// Each algorithm, its state, and the data that is not yet in that state.
    #[doc(hidden)]
    pub fn parts(&self) -> impl Iterator<Item = (Algorithm, &State, &[u8])> {
        self.states.iter().map(|(algorithm, state)| {
            let held_bytes = algorithm.family().held_bytes(self.size_bytes);
            (
                *algorithm,
                state,
                &self.tail[self.tail.len() - held_bytes..],
            )
        })
    }

    /// The stream's main algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.states[0].0
    }

    /// Its other algorithms, in order.
    pub fn extra_algorithms(&self) -> Vec<Algorithm> {
        self.states[1..].iter().map(|(extra, _)| *extra).collect()
    }

    /// How much of the message it covers.
    pub fn size_bytes(&self) -> u64 {
        self.size_bytes - self.prefix.map_or(0, |mark| mark.size_bytes.into())
    }

    /// Refuses to go on under another algorithm.
    pub fn check_algorithm(&self, wanted: Algorithm) -> Result<(), Error> {
        let own = self.algorithm();
        (own == wanted)
            .then_some(())
            .ok_or_else(|| Error::Invalid(format!("the checkpoint is for {own}, not {wanted}")))
    }
}

fn checksum(content: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let digest = reference::hash(Algorithm::SHA512_256, content);
    *digest.first_chunk().expect("the digest is longer")
}

/// It leaves out what must not reach a log.
impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Checkpoint({} after {} bytes)",
            self.algorithm(),
            self.size_bytes()
        )
    }
}
