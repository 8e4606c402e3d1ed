use hashlane_hashes::Algorithm;
use hashlane_signing::Prehasher;
use hashlane_types::{Affixes, Chunker, Cutting, ExpectedDigest, Request};

use crate::{Error, error::refuse_if};

/// What to compute, and where. The default is SHA-512/256 on `auto`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The hash algorithm.
    pub algorithm: Algorithm,
    /// A backend's name. Empty means `auto`.
    pub backend: String,
    /// More algorithms for the same data, whose digests are in the receipt. Not for chunks.
    pub extra_algorithms: Vec<Algorithm>,
    /// Digests that the message must have. Not for batches or chunks.
    pub expected_digests: Vec<ExpectedDigest>,
    /// What is hashed before and after each message. Not for chunks.
    pub affixes: Affixes,
}

impl Options {
    /// This algorithm, on `auto`.
    pub fn new(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            ..Self::default()
        }
    }

    /// What this prehasher needs: its algorithm and affixes, on `auto`.
    pub fn for_signer(prehasher: &Prehasher) -> Self {
        Self::new(prehasher.algorithm()).between(prehasher.affixes().clone())
    }

    /// Has a prefix and a suffix hashed with each message.
    #[must_use]
    pub fn between(mut self, affixes: Affixes) -> Self {
        self.affixes = affixes;
        self
    }

    /// Names the backend, which then does the work or fails the call.
    #[must_use]
    pub fn on(mut self, backend: impl Into<String>) -> Self {
        self.backend = backend.into();
        self
    }

    /// Adds algorithms. The data is still sent once.
    #[must_use]
    pub fn with_extra(mut self, algorithms: impl IntoIterator<Item = Algorithm>) -> Self {
        self.extra_algorithms.extend(algorithms);
        self
    }

    /// Adds a digest that the message must have, or the call fails with
    /// [`DataLoss`](crate::ErrorKind::DataLoss).
    #[must_use]
    pub fn expecting(mut self, digest: ExpectedDigest) -> Self {
        self.expected_digests.push(digest);
        self
    }

    pub(crate) fn cutting(&self, chunker: Chunker, whole_digest: bool) -> Result<Cutting, Error> {
        refuse_if(
            self.request() != Request::new([self.algorithm], &self.backend),
            "chunks take no extra algorithms, expected digests or affixes",
        )?;
        Ok(Cutting {
            algorithm: self.algorithm,
            backend: self.backend.clone(),
            chunker,
            whole_digest,
        })
    }

    pub(crate) fn request(&self) -> Request {
        Request {
            algorithms: [&[self.algorithm], &self.extra_algorithms[..]].concat(),
            expected_digests: self.expected_digests.clone(),
            affixes: self.affixes.clone(),
            backend: self.backend.clone(),
        }
    }
}

#[doc(hidden)]
impl From<Request> for Options {
    fn from(mut request: Request) -> Self {
        Self {
            algorithm: request.algorithms.remove(0),
            backend: request.backend,
            extra_algorithms: request.algorithms,
            expected_digests: request.expected_digests,
            affixes: request.affixes,
        }
    }
}
