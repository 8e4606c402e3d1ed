//! How the commands word errors and amounts.

use anyhow::anyhow;
use hashlane_dedup::Error;

use crate::output::{Usage, about_file, count};

/// Puts an error in the form that decides its wording and the exit code.
pub fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::File(path, cause) => about_file(&path, &cause),
        Error::Output(cause) => cause.into(),
        Error::Hash(cause) => cause.into(),
        Error::Source(cause) => cause.into(),
        Error::Settings(message) => Usage(message).into(),
        Error::IndexExists(_) => anyhow!("{error}; --force replaces it"),
        _ => error.into(),
    }
}

/// Exact for scripts, and rounded for people.
pub fn amount(bytes: u64) -> String {
    match bytes {
        ..1024 => count(bytes, "byte"),
        _ => format!("{bytes} bytes ({})", indicatif::HumanBytes(bytes)),
    }
}

/// A table's row for some chunks and their size.
pub fn chunk_row(name: &str, bytes: u64, chunks: u64) -> Vec<String> {
    vec![name.into(), amount(bytes), count(chunks, "chunk")]
}
