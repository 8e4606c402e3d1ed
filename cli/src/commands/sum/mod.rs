//! `hashlane sum`.
//!
//! `compute` prints digests, `check` the verdict of each line, and `job` those of audits and of checks
//! that have a shard or a journal. `reader` has their files hashed, and `lists` words what is said of a list.

mod args;
mod check;
mod compute;
mod encoding;
mod job;
mod lists;
mod reader;
mod sources;

use std::process::ExitCode;

use anyhow::Result;

pub use self::args::Args;
use crate::output;

pub fn run(args: Args) -> Result<ExitCode> {
    let flags = args.settle()?;
    let outcome = match flags.check {
        true if !flags.audit.is_empty() => job::audit(&flags),
        true if flags.journal.is_some() || flags.sources.shard.is_some() => job::check(&flags),
        true => check::run(&flags),
        false => compute::run(&flags),
    };
    match flags.journal {
        Some(_) => Ok(crate::job::exit_code(outcome)),
        None => outcome.map(output::exit_code),
    }
}
