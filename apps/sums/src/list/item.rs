//! What a list says, whatever its layout.

use std::{io, path::PathBuf};

use hashlane_hashes::Algorithm;
use hashlane_types::ObjectDigests;

use super::{rules::is_weak, signed::Flaw};

/// One thing in a list.
pub enum Item {
    /// A file to check.
    Line(Line),
    /// Anything else.
    Note(Note),
}

/// What a list holds besides files. Each list starts with `Begin`, and stops with `End`.
pub enum Note {
    /// The list's path.
    Begin(PathBuf),
    /// The line of this number, from 1, claims nothing.
    Improper(u64),
    /// The line of this number is outside the signed part of a signed list.
    Unsigned(u64),
    /// A digest that cannot be checked.
    Skipped(Skipped),
    /// A PGP wrapper starts. Its signature is not checked.
    Signed,
    /// The wrapper is not as gpg writes it.
    Flawed(Flaw),
    /// With the error, if the list could not be read to its end.
    End(io::Result<()>),
}

/// A digest of an algorithm that is lacking, or that the user did not name.
pub struct Skipped {
    /// Its line's, from 1.
    pub number: u64,
    /// The file.
    pub path: PathBuf,
    /// As the list spells it.
    pub algorithm: String,
    /// Whether the line is also improper: no other line checks its file, or GNU would call it that.
    pub is_improper: bool,
}

/// What is claimed of one file, in one place of a list.
pub struct Line {
    /// From 1.
    pub number: u64,
    /// The name as written, and then what else it may mean. The first that exists is the file.
    pub paths: Vec<PathBuf>,
    /// All must match, unless it is a row.
    pub expectations: Vec<Expectation>,
    /// It has several digests without labels. Some may be of algorithms that are not tried, so one
    /// sound digest that matches is enough.
    pub is_row: bool,
    /// If the layout has it.
    pub size_bytes: Option<u64>,
    /// It may be prose that only looks like a claim, so without such a file it is improper.
    pub is_doubtful: bool,
}

/// One digest.
pub struct Expectation {
    /// Several, if the list does not tell which.
    pub algorithms: Vec<Algorithm>,
    /// In lower case.
    pub hex: String,
}

/// How a file matched its line.
#[derive(Clone, Copy)]
pub struct Match {
    /// A sound one, if the line has any.
    pub algorithm: Algorithm,
    /// Whether it could have been another.
    pub is_guess: bool,
}

impl Match {
    pub(crate) fn soundest(matches: Vec<Self>) -> Option<Self> {
        matches
            .into_iter()
            .min_by_key(|found| is_weak(found.algorithm))
    }
}

impl Line {
    /// All that its digests could be of.
    pub fn algorithms(&self) -> impl Iterator<Item = Algorithm> {
        self.expectations
            .iter()
            .flat_map(|expected| expected.algorithms.iter().copied())
    }

    /// `sums` has a digest for each of `algorithms`. `None` if the file differs.
    pub fn compare(&self, algorithms: &[Algorithm], sums: &ObjectDigests) -> Option<Match> {
        if self.size_bytes.is_some_and(|size| size != sums.size_bytes) {
            return None;
        }
        let matches = self.expectations.iter().map(|expected| {
            let (&algorithm, _) =
                algorithms
                    .iter()
                    .zip(&sums.digests)
                    .find(|(algorithm, digest)| {
                        expected.algorithms.contains(algorithm)
                            && hex::encode(&digest[..]) == expected.hex
                    })?;
            let is_guess = expected.algorithms.len() > 1;
            Some(Match {
                algorithm,
                is_guess,
            })
        });
        let matches: Vec<_> = matches.collect();
        let best = Match::soundest(matches.iter().flatten().copied().collect())?;
        (self.is_row && !is_weak(best.algorithm) || matches.iter().all(Option::is_some))
            .then_some(best)
    }
}
