//! A digest that a message must have.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use hashlane_hashes::{Algorithm, Digest, Quoted};

use crate::error::Error;

/// Parse it from `sha256:HEX`, or from Subresource Integrity's `sha512-BASE64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExpectedDigest {
    algorithm: Algorithm,
    digest: Digest,
}

impl ExpectedDigest {
    /// Refuses a digest of another length than the algorithm's.
    pub fn new(algorithm: Algorithm, digest: &[u8]) -> Result<Self, Error> {
        let len = digest.len();
        let wanted = algorithm.digest_bytes();
        let digest = Digest::from_bytes(digest)
            .filter(|_| len == wanted)
            .ok_or_else(|| {
                Error::Invalid(format!(
                    "an expected {algorithm} digest has {len} bytes, and must have {wanted}"
                ))
            })?;
        Ok(Self { algorithm, digest })
    }

    /// The algorithm that gives it.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The digest itself.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// `None` stands for a digest that was never computed, which matches nothing.
    pub(crate) fn compare(&self, actual: Option<&Digest>) -> Result<(), Error> {
        let digest = actual
            .copied()
            .or(Digest::from_bytes(&[]))
            .expect("an empty digest is not too long");
        if digest == self.digest {
            return Ok(());
        }
        Err(Error::Mismatch {
            expected: self.to_string(),
            actual: Self { digest, ..*self }.to_string(),
        })
    }
}

impl FromStr for ExpectedDigest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let malformed = || {
            Error::Invalid(format!(
                "the expected digest {} is not ALGORITHM:HEX or ALGORITHM-BASE64; \
                 a colon comes before hex, and a hyphen before base64",
                Quoted(text)
            ))
        };
        let integrity = text.trim().rsplit_once('-');
        let (name, digest) = match (text.trim().split_once(':'), integrity) {
            (Some((name, digits)), _) => (name, hex::decode(digits).ok()),
            (_, Some((name, digits))) => (
                name,
                BASE64_STANDARD_NO_PAD
                    .decode(digits.trim_end_matches('='))
                    .ok(),
            ),
            _ => return Err(malformed()),
        };
        let digest = digest.ok_or_else(malformed)?;
        let algorithm = name
            .parse()
            .map_err(|why| Error::Invalid(format!("in an expected digest: {why}")))?;
        Self::new(algorithm, &digest)
    }
}

impl fmt::Display for ExpectedDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.algorithm, self.digest)
    }
}
