//! The parts of `make bench` that are written in Rust.

mod clock;
mod kernel;
mod plain;

use anyhow::Result;
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Command {
    /// Print a kernel's bytes per CPU second
    Kernel(kernel::Args),
    /// Print the core's cycles per CPU second
    Clock,
    /// Run a plain tonic server that hashes with ring
    PlainServer,
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Kernel(args) => println!("{:.0}", kernel::speed(&args)?),
        Command::Clock => println!("{:.0}", clock::hertz()),
        Command::PlainServer => plain::serve()?,
    }
    Ok(())
}
