//! What a file was found to hold, and how that differs from what it should.

use std::fmt;

use hashlane_hashes::Algorithm;
use hashlane_storage::Checksum;
use hashlane_types::ObjectDigests;
use serde::{Deserialize, Serialize};

/// One digest of a file. It displays as lists have it, with `-N` for one of parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sum {
    /// What computed it.
    pub algorithm: Algorithm,
    /// In lower case.
    pub hex: String,
    /// How many parts' digests it is of, or 0 if it is of the whole file.
    pub part_count: u32,
}

impl fmt::Display for Sum {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_digest(out, &self.hex, self.part_count)
    }
}

pub(crate) fn write_digest(
    out: &mut fmt::Formatter<'_>,
    hex: &str,
    part_count: u32,
) -> fmt::Result {
    match part_count {
        0 => write!(out, "{hex}"),
        _ => write!(out, "{hex}-{part_count}"),
    }
}

impl From<Checksum> for Sum {
    fn from(
        Checksum {
            algorithm,
            hex,
            part_count,
        }: Checksum,
    ) -> Self {
        Self {
            algorithm,
            hex,
            part_count,
        }
    }
}

/// All that is known of one file's bytes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub size_bytes: u64,
    pub sums: Vec<Sum>,
}

impl Contents {
    /// `read` has digests by the first of `algorithms`, or by all of them for each part size.
    pub fn of(algorithms: &[Algorithm], read: &ObjectDigests) -> Self {
        let digests = algorithms.iter().cycle().zip(&read.digests);
        let sums = digests.map(|(&algorithm, digest)| Sum {
            algorithm,
            hex: hex::encode(&digest[..]),
            part_count: read.part_count,
        });
        Self {
            size_bytes: read.size_bytes,
            sums: sums.collect(),
        }
    }

    /// Adds what another read of the file has found.
    pub fn add(&mut self, other: Self) {
        self.size_bytes = other.size_bytes;
        self.sums.extend(other.sums);
    }

    /// The first digest that both have, if their sizes agree too.
    pub fn common_sum(&self, other: &Self) -> Option<&Sum> {
        let mut common = self.sums.iter().filter(|sum| other.sums.contains(sum));
        common
            .next()
            .filter(|_| self.size_bytes == other.size_bytes)
    }
}

/// How a file differs from its line, or from its original.
#[derive(Debug, Serialize, Deserialize)]
pub struct Difference {
    /// The first digest that does not match, as a [`Sum`] displays.
    pub expected: String,
    /// The file's, by each algorithm and part size that was tried for it, with the likeliest first.
    pub actual: Vec<Sum>,
    /// If that is known.
    pub expected_size_bytes: Option<u64>,
    /// That of the expected digest.
    pub part_count: u32,
}
