//! One module for each subcommand.

pub mod backends;
pub mod bench;
pub mod compare;
pub mod completions;
pub mod dedup;
pub mod envelope;
pub mod health;
pub mod model;
pub mod prehash;
pub mod report;
pub mod selftest;
pub mod serve;
pub mod sum;

use rustix::process::{Resource, getrlimit, setrlimit};

/// The usual soft limit of 1,024 files is too few for as many connections.
fn raise_file_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    let _ = setrlimit(Resource::Nofile, limit);
}
