//! The rules for extra algorithms and expectations, which a server and a client share.

use hashlane_hashes::Algorithm;

use crate::{
    checkpoint::Checkpoint,
    error::Error,
    expected::{ExpectedDigest, Mismatch},
    outcome::Hashed,
};

const MAX_EXPECTED_DIGESTS: usize = 64;

/// What a request wants of a message, beyond the digest of its main algorithm.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wanted {
    /// More algorithms, whose digests come in this order.
    pub extra_algorithms: Vec<Algorithm>,
    /// All must match.
    pub expected_digests: Vec<ExpectedDigest>,
}

impl Wanted {
    /// From the fields of a request.
    pub fn parse(extra_algorithms: &[String], expected_digests: &[String]) -> Result<Self, Error> {
        let algorithm =
            |name: &String| (name.parse()).map_err(|why| Error::Invalid(format!("{why}")));
        Ok(Self {
            extra_algorithms: extra_algorithms
                .iter()
                .map(algorithm)
                .collect::<Result<_, _>>()?,
            expected_digests: (expected_digests.iter().map(|text| text.parse()))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Where a new message starts. Algorithms that only an expectation names come last.
    pub fn start(&self, algorithm: Algorithm) -> Result<Checkpoint, Error> {
        self.check_count()?;
        let mut extras = self.extra_algorithms.clone();
        for needed in self.expected_digests.iter().map(ExpectedDigest::algorithm) {
            if needed != algorithm && !extras.contains(&needed) {
                extras.push(needed);
            }
        }
        Checkpoint::start_with(algorithm, &extras)
    }

    /// A resumed stream has exactly its checkpoint's algorithms, since no other saw the earlier data.
    pub fn check_checkpoint(&self, from: &Checkpoint) -> Result<(), Error> {
        self.check_count()?;
        let (main, extras) = (from.algorithm(), from.extra_algorithms());
        let expected = self.expected_digests.iter().map(ExpectedDigest::algorithm);
        let mut needed =
            (self.extra_algorithms.iter().copied()).chain(expected.filter(|&it| it != main));
        let Some(lacking) = needed.find(|algorithm| !extras.contains(algorithm)) else {
            return Ok(());
        };
        let extras: Vec<_> = extras.iter().map(ToString::to_string).collect();
        Err(Error::Invalid(format!(
            "the checkpoint lacks {lacking} as an extra algorithm: it has [{}] beside {main}; \
             name every algorithm when the message starts",
            extras.join(", ")
        )))
    }

    /// Compares a finished message with each expectation.
    pub fn verify(&self, hashed: &Hashed) -> Result<(), Mismatch> {
        (self.expected_digests.iter())
            .try_for_each(|expected| expected.compare(hashed.digest_by(expected.algorithm())))
    }

    fn check_count(&self) -> Result<(), Error> {
        let count = self.expected_digests.len();
        (count <= MAX_EXPECTED_DIGESTS)
            .then_some(())
            .ok_or_else(|| {
                Error::Invalid(format!(
                    "a request can have {MAX_EXPECTED_DIGESTS} expected digests, not {count}"
                ))
            })
    }
}
