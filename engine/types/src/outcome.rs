//! What a request gives back.

use hashlane_hashes::{Algorithm, Digest};

use crate::affixes::Affixes;

/// The result of hashing one message.
#[derive(Clone, Debug)]
pub struct Hashed {
    /// The message's digest.
    pub digest: Digest,
    /// How it came about.
    pub receipt: Receipt,
}

impl Hashed {
    /// The message's digest by this algorithm, whether it was the main one or an extra one.
    pub fn digest_by(&self, algorithm: Algorithm) -> Option<&Digest> {
        if algorithm == self.receipt.algorithm {
            return Some(&self.digest);
        }
        let mut extras = self.receipt.extra_digests.iter();
        extras
            .find(|extra| extra.algorithm == algorithm)?
            .digests
            .first()
    }

    /// One for each algorithm, in the order of the request.
    pub fn digests(&self) -> Vec<Digest> {
        self.receipt.digests_at(0, self.digest)
    }
}

/// The result of hashing many messages.
#[derive(Clone, Debug)]
pub struct HashedBatch {
    /// One digest for each item, in order.
    pub digests: Vec<Digest>,
    /// How they came about.
    pub receipt: Receipt,
}

impl HashedBatch {
    /// Those of one item: one for each algorithm, in the order of the request.
    pub fn digests_of(&self, item: usize) -> Vec<Digest> {
        self.receipt.digests_at(item, self.digests[item])
    }
}

/// The result of hashing many messages, with each algorithm's digests in one buffer.
#[derive(Clone, Debug)]
pub struct PackedBatch {
    /// For each algorithm in the order of the request, the items' digests one after another.
    pub digests: Vec<Vec<u8>>,
    /// How they came about. It has no extra digests of its own.
    pub receipt: Receipt,
}

impl From<HashedBatch> for PackedBatch {
    fn from(
        HashedBatch {
            digests,
            mut receipt,
        }: HashedBatch,
    ) -> Self {
        let extras = std::mem::take(&mut receipt.extra_digests);
        let lists = [digests]
            .into_iter()
            .chain(extras.into_iter().map(|extra| extra.digests));
        let pack = |list: Vec<Digest>| {
            let slices: Vec<&[u8]> = list.iter().map(|digest| &digest[..]).collect();
            slices.concat()
        };
        Self {
            digests: lists.map(pack).collect(),
            receipt,
        }
    }
}

/// What was hashed, and by what.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Receipt {
    /// The algorithm used.
    pub algorithm: Algorithm,
    /// The backend that finished the request. If several did, the last of them to join it.
    pub backend: String,
    /// Every backend that worked on it, in order of first use.
    pub backends_used: Vec<String>,
    /// The bytes of all its messages.
    pub size_bytes: u64,
    /// The clock cycles for which a simulated backend held its work.
    pub simulated_cycles: u64,
    /// The results of the other algorithms that were asked for, in order.
    pub extra_digests: Vec<ExtraDigests>,
    /// What was hashed around each message.
    pub affixes: Affixes,
}

/// What one more algorithm gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtraDigests {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// One for a message, or one for each item of a batch.
    pub digests: Vec<Digest>,
}

impl Receipt {
    fn digests_at(&self, item: usize, first: Digest) -> Vec<Digest> {
        let others = self.extra_digests.iter().map(|extra| extra.digests[item]);
        [first].into_iter().chain(others).collect()
    }

    /// Adds another algorithm's results for the same messages.
    #[doc(hidden)]
    pub fn add_extra(&mut self, HashedBatch { digests, receipt }: HashedBatch) {
        let algorithm = receipt.algorithm;
        self.extra_digests.push(ExtraDigests { algorithm, digests });
        self.add_work(receipt);
    }

    /// Adds the backends and cycles of another algorithm's work on the same messages.
    #[doc(hidden)]
    pub fn add_work(&mut self, mut other: Self) {
        self.simulated_cycles += other.simulated_cycles;
        other
            .backends_used
            .retain(|name| !self.backends_used.contains(name));
        self.backends_used.append(&mut other.backends_used);
    }

    /// Adds the backends and cycles of other work on the same request, which began no later.
    pub fn include(&mut self, earlier: Self) {
        self.simulated_cycles += earlier.simulated_cycles;
        self.backends_used
            .retain(|name| !earlier.backends_used.contains(name));
        self.backends_used.splice(..0, earlier.backends_used);
    }
}
