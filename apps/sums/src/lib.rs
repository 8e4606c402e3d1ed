//! Says whether files are what they should be. It prints nothing.
//!
//! [`list`] turns text into lines. [`check`] judges each line's file, [`audit`] compares the lines
//! with whole folders, and [`compare`] two folders or buckets with each other. Each passes only by an
//! account of every line and every file. As a [`job`], each can be split into shards and resumed.

mod account;
pub mod audit;
mod check;
pub mod compare;
mod contents;
mod dialect;
mod finding;
pub mod job;
pub mod list;
mod look_up;
mod pairing;
mod sorter;
mod stored_name;
mod totals;
mod unicode;
mod walk;

pub use account::{Policy, Purpose};
pub use check::{check, check_as_job};
pub use contents::{Difference, Sum};
pub use dialect::Dialect;
pub use finding::{Finding, Match, OnProgress, Progress, Proof, Respelled, Status, Verdict};
pub use look_up::{Files, LookOptions, OnDigests};
pub use totals::{Amount, Totals};
pub use walk::PassedOver;

/// The most algorithms that a file is read for at once.
pub const MAX_ALGORITHMS: usize = hashlane_types::Checkpoint::MAX_ALGORITHMS;
