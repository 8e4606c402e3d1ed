//! `hashlane sum`.
//!
//! `compute` makes its jobs from the arguments and `walk`, and `check` from each `list`. Either
//! way `hasher` reads the files side by side, and the results reach `printer` in order.

mod args;
mod batch;
mod check;
mod compute;
mod dialect;
mod hasher;
mod line;
mod list;
mod meter;
mod printer;
mod walk;

use std::process::ExitCode;

use anyhow::Result;

pub use self::args::Args;
use crate::output;

pub fn run(args: Args) -> Result<ExitCode> {
    let flags = args.settle()?;
    let run = if flags.check {
        check::run
    } else {
        compute::run
    };
    run(&flags).map(output::exit_code)
}
