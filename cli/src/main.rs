//! The `hashlane` command. It is the only crate that names the concrete backends.

mod allocator;
mod backend_names;
mod closed_streams;
mod commands;
mod findings;
mod flags;
mod job;
mod models;
mod output;
mod progress;
mod same_file;
mod small_file;
mod table;
mod visible;

use std::{env, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

const NAME: &str = "hashlane";
const HELP_WIDTH: usize = 100;

/// SHA-2, SHA-3, BLAKE and other hashes, as a service or in process.
///
/// Exit codes: 0 success, 1 a mismatch or a failure, 2 wrong usage. For compare, report and --journal,
/// 1 is only for findings: 3 says that the job could not finish, and 4 that its journal had finished before.
#[derive(Parser)]
#[command(name = NAME, version, max_term_width = HELP_WIDTH)]
enum Command {
    /// Run the server
    Serve(commands::serve::Args),
    #[command(flatten)]
    Sum(SumCommand),
    /// Prove that a copy equals its original, in folders, buckets or a server's sources
    Compare(commands::compare::Args),
    /// Join the journals of a job's shards into one verdict
    Report(commands::report::Args),
    /// Print the bytes that a signer must sign for a file
    Prehash(commands::prehash::Args),
    /// Verify a signer's raw signature, and write the file that verifiers read
    Envelope(commands::envelope::Args),
    /// Store and restore files as deduplicated chunks
    #[command(subcommand)]
    Dedup(commands::dedup::Command),
    /// Load-test backends side by side, and check every digest
    Bench(commands::bench::Args),
    /// Build circuits, ours or your own, into backends
    #[command(subcommand)]
    Model(commands::model::Command),
    /// List the backends, and say why any is unavailable
    Backends(commands::backends::Args),
    /// Ask a server on this machine whether it is serving
    Health(commands::health::Args),
    /// Run the conformance suite on the backends
    Selftest(commands::selftest::Args),
    /// Print a shell's completion script
    Completions(commands::completions::Args),
}

/// It stands apart, since setting up the other commands' flags takes longer than hashing a small file.
#[derive(Subcommand)]
enum SumCommand {
    /// Print or check the digests of files, as sha512sum and shasum do
    Sum(commands::sum::Args),
}

fn main() -> ExitCode {
    let parser = match env::args_os().nth(1).is_some_and(|name| name == "sum") {
        true => {
            SumCommand::augment_subcommands(clap::Command::new(NAME).max_term_width(HELP_WIDTH))
        }
        false => Command::command(),
    };
    let matches = flags::without_empty_variables(parser).get_matches();
    flags::EngineArgs::warn_if_unused(&matches);
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match command {
        Command::Serve(args) => commands::serve::run(args),
        Command::Sum(SumCommand::Sum(args)) => commands::sum::run(args),
        Command::Compare(args) => Ok(commands::compare::run(&args)),
        Command::Report(args) => Ok(commands::report::run(&args)),
        Command::Prehash(args) => commands::prehash::run(args),
        Command::Envelope(args) => commands::envelope::run(args),
        Command::Dedup(command) => commands::dedup::run(command),
        Command::Bench(args) => commands::bench::run(args),
        Command::Model(command) => commands::model::run(command),
        Command::Backends(args) => commands::backends::run(args),
        Command::Health(args) => commands::health::run(args),
        Command::Selftest(args) => commands::selftest::run(args),
        Command::Completions(args) => commands::completions::run(args, Command::command()),
    };
    outcome.unwrap_or_else(|error| output::report_failure(&error))
}
