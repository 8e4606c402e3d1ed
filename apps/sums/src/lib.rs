//! Reads checksum lists, and says what files' digests mean for them. It hashes and prints nothing.
//!
//! [`list`] turns text into lines. [`verify`] plans the reading of their files and judges each line,
//! and [`audit`] compares them with whole folders.

pub mod audit;
mod dialect;
pub mod list;
pub mod verify;

pub use dialect::Dialect;

/// The most algorithms that a file is read for at once.
pub const MAX_ALGORITHMS: usize = hashlane_types::Checkpoint::MAX_ALGORITHMS;
