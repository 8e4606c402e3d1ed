//! The parts of `make bench` that are written in Rust.

mod calls;
mod clock;
mod generated;
mod kernel;
mod plain;
mod tonic_codec;
#[cfg(feature = "candidates")]
mod verify;

use std::path::PathBuf;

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
    /// Make calls with the Rust client, and print their CPU seconds and digests
    Calls(calls::Args),
    /// Print the digests of files' chunks, by the fastcdc crate and ring
    LocalChunks { files: Vec<PathBuf> },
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
        Command::Calls(args) => calls::run(&args)?,
        Command::LocalChunks { files } => calls::print_local_chunks(&files)?,
        Command::Clock => println!("{:.0}", clock::hertz()),
        Command::PlainServer => plain::serve()?,
        Command::TonicServer => tonic_codec::serve()?,
    }
    Ok(())
}
