//! Reads checksum lists, and says what files' digests mean for them. It prints nothing, and leaves
//! the hashing to its caller's [`Files`].
//!
//! [`list`] turns text into lines. [`check`] judges each line's file, and [`audit`] compares the
//! lines with whole folders. Both pass only by an account of every line and every file.

mod account;
pub mod audit;
mod check;
mod dialect;
mod finding;
pub mod list;
mod look_up;
mod unicode;

pub use account::{Policy, Purpose};
pub use check::check;
pub use dialect::Dialect;
pub use finding::{Finding, Progress, Verdict};
pub use look_up::{Files, LookOptions, OnDigests};

/// The most algorithms that a file is read for at once.
pub const MAX_ALGORITHMS: usize = hashlane_types::Checkpoint::MAX_ALGORITHMS;
