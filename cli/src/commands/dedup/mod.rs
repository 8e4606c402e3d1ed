//! `hashlane dedup`.

mod add;
mod chunks;
mod flags;
mod info;
mod pack;
mod paths;
mod prune;
mod restore;
mod scan;
mod shares;
mod verify;
mod wording;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store a file's new chunks, and write its index
    Add(add::Args),
    /// Rebuild a file from its index, checking every chunk
    Restore(restore::Args),
    /// Write one file from which any host can serve an index, with small updates from earlier versions
    Pack(pack::Args),
    /// Name the missing and damaged chunks of indexes, or of a pack
    Verify(verify::Args),
    /// Say what an index needs, and what a restore from given seeds would download
    Info(info::Args),
    /// Delete the chunks that no index needs; first stop casync and desync,
    /// if they write to the store
    Prune(prune::Args),
    /// Report identical files and what deduplication would save
    Scan(scan::Args),
    /// Print the offset, size and digest of each chunk of a file or an index
    Chunks(chunks::Args),
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Add(args) => add::run(args),
        Command::Restore(args) => restore::run(args),
        Command::Pack(args) => pack::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Info(args) => info::run(args),
        Command::Prune(args) => prune::run(args),
        Command::Scan(args) => scan::run(args),
        Command::Chunks(args) => chunks::run(args),
    }
}
