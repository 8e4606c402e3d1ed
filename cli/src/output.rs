//! How every command words its messages, and the exit code that goes with each.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use hashlane_client::ErrorKind;

const OS_ERROR: &str = " (os error ";

/// A mistake in the command line that only shows once the command runs.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Unlike `eprintln!`, it survives a closed standard error.
pub fn remark(message: impl Display) {
    let _ = writeln!(io::stderr(), "hashlane: {message}");
}

/// For what the user should know, although the command goes on and may succeed.
pub fn warn(message: &str) {
    remark(format_args!("warning: {}", without_error_numbers(message)));
}

pub fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

pub fn report_failure(error: &anyhow::Error) -> ExitCode {
    let reader_left = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    if !error.downcast_ref().is_some_and(reader_left) {
        remark(without_error_numbers(&format!("{error:#}")));
    }
    let is_invalid = |error: &hashlane_client::Error| error.kind() == ErrorKind::InvalidArgument;
    if error.is::<Usage>() || error.downcast_ref().is_some_and(is_invalid) {
        ExitCode::from(2)
    } else {
        ExitCode::FAILURE
    }
}

/// Every error about a file has this form: its name, and then the cause.
pub fn about_file(path: &Path, error: &io::Error) -> anyhow::Error {
    anyhow::anyhow!("{}: {}", path.display(), cause(error))
}

/// The system's words for the error, without the "(os error 2)" and what a library put after it.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(OS_ERROR).next().unwrap_or(&text).into()
}

/// Leaves out each "(os error 2)" of a message whose causes are text already.
fn without_error_numbers(message: &str) -> String {
    let mut parts = message.split(OS_ERROR);
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(')').map_or(part, |(_, after)| after));
    [first].into_iter().chain(rest).collect()
}

/// Such as "1 chunk" or "2 chunks".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
