//! What there is to hash, and what comes of it.

use std::path::PathBuf;

use hashlane_client::{Algorithm, Checkpoint, Digest};

/// The most algorithms that one job may have.
pub const MAX_ALGORITHMS: usize = Checkpoint::MAX_ALGORITHMS;

/// One file to hash.
pub struct Job<T> {
    /// `-` is standard input.
    pub path: PathBuf,
    /// Saves a stat, where a folder's listing has told already.
    pub known_regular: bool,
    /// The file is read once for them all.
    pub algorithms: Vec<Algorithm>,
    /// Whatever the caller wants back with the result.
    pub extra: T,
}

/// One item of the work.
pub enum Step<T, N> {
    /// A file.
    Hash(Job<T>),
    /// Passes through, and keeps its place among the files.
    Note(N),
}

/// The result for one file.
pub struct Sums {
    /// One for each of the job's algorithms.
    pub digests: Vec<Digest>,
    /// How much was read.
    pub size_bytes: u64,
    /// If the digests are those of parts, how many there were. Otherwise 0.
    pub part_count: u32,
}
