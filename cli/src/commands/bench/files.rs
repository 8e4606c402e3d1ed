//! The files of a run. Each is tried before it, so that a mistake does not waste the run.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};
use hashlane_load::Report;
use hashlane_sums::is_standard_stream;

use crate::{output::about_file, text};

const MAX_REPORT_MIB: u64 = 64;

pub fn read_report(path: &Path) -> Result<Report> {
    Report::from_json(&text::read(path, MAX_REPORT_MIB)?)
        .with_context(|| path.display().to_string())
}

/// It leaves the file as it was. Opening a pipe would end its reader's input.
pub fn check_writable(path: &Path) -> Result<()> {
    let checked = match fs::metadata(path) {
        _ if is_standard_stream(path) => Ok(()),
        Ok(file) if file.is_file() || file.is_dir() => {
            File::options().append(true).open(path).map(drop)
        }
        Err(_) if !path.is_symlink() => File::create_new(path).and_then(|_| fs::remove_file(path)),
        _ => Ok(()),
    };
    checked.map_err(|error| about_file(path, &error))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_standard_stream(path) {
        return Ok(io::stdout().write_all(bytes)?);
    }
    fs::write(path, bytes).map_err(|error| about_file(path, &error))
}
