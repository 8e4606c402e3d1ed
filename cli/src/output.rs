//! What goes to standard error, and the exit code that goes with it.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use hashlane_client::ErrorKind;

/// A mistake in the command line that only shows once the command runs.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Unlike `eprintln!`, it survives a closed standard error.
pub fn remark(message: impl Display) {
    let _ = writeln!(io::stderr(), "hashlane: {message}");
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
        remark(format_args!("{error:#}"));
    }
    let is_invalid = |error: &hashlane_client::Error| error.kind() == ErrorKind::InvalidArgument;
    if error.is::<Usage>() || error.downcast_ref().is_some_and(is_invalid) {
        ExitCode::from(2)
    } else {
        ExitCode::FAILURE
    }
}

/// Names the file, and leaves out the "(os error 2)".
pub fn about_file(path: &Path, error: &io::Error) -> anyhow::Error {
    let text = error.to_string();
    let cause = text.split(" (os error").next().unwrap_or(&text);
    anyhow::anyhow!("{}: {cause}", path.display())
}

/// Prints rows in left-aligned columns.
pub fn table(rows: &[Vec<String>]) -> io::Result<()> {
    write_table(io::stdout().lock(), rows)
}

pub fn write_table(mut out: impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| {
        // A row's last cell can be as long as it likes.
        let padded = rows.iter().filter(|row| column + 1 < row.len());
        (padded.map(|row| row[column].chars().count()).max()).unwrap_or(0)
    };
    for row in rows {
        let cells = row.iter().enumerate();
        let cells = cells.map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        writeln!(out, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}
