//! The parts of `make bench` that are written in Rust.

mod clock;
mod generated;
mod kernel;
mod plain;
mod tonic_codec;
#[cfg(feature = "candidates")]
mod verify;

use anyhow::Result;
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Command {
    /// Print a kernel's bytes per CPU second
    Kernel(kernel::Args),
    /// Print the files that one core hashes and verifies in a CPU second
    #[cfg(feature = "candidates")]
    Verify(verify::Args),
    /// Print the core's cycles per CPU second
    Clock,
    /// Run a plain tonic server that hashes with ring
    PlainServer,
    /// Run our engine behind tonic's codec
    TonicServer,
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Kernel(args) => println!("{:.0}", kernel::speed(&args)?),
        #[cfg(feature = "candidates")]
        Command::Verify(args) => println!("{}", verify::rate(&args)?),
        Command::Clock => println!("{:.0}", clock::hertz()),
        Command::PlainServer => plain::serve()?,
        Command::TonicServer => tonic_codec::serve()?,
    }
    Ok(())
}
