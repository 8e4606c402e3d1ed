//! One module for each subcommand.

pub mod backends;
pub mod bench;
pub mod completions;
pub mod dedup;
pub mod health;
pub mod prehash;
pub mod selftest;
pub mod serve;
pub mod sum;
