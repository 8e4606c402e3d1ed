//! `hashlane sum`.
//!
//! `compute` prints digests, `check` the verdict of each line, and `audit` those of whole folders.
//! `reader` has their files hashed, `lists` and `findings` word the results, and `printer` writes them.

mod args;
mod audit;
mod check;
mod compute;
mod encoding;
mod findings;
mod lists;
mod printer;
mod reader;
mod sources;

use std::process::ExitCode;

use anyhow::Result;

pub use self::args::Args;
use crate::output;

pub fn run(args: Args) -> Result<ExitCode> {
    let flags = args.settle()?;
    let run = match flags.check {
        true if flags.audit.is_empty() => check::run,
        true => audit::run,
        false => compute::run,
    };
    run(&flags).map(output::exit_code)
}
