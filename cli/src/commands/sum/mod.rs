//! `hashlane sum`.
//!
//! `compute` makes its jobs from the arguments, `check` from each list, and `audit` from folders.
//! `report` has them hashed, and the results reach `printer` in order.

mod args;
mod audit;
mod check;
mod compute;
mod encoding;
mod lists;
mod printer;
mod report;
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
