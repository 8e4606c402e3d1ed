//! The files of a run. Each is tried before it, so that a mistake does not waste the run.

use std::{
    fs::{self, File},
    path::Path,
};

use anyhow::{Context, Result};
use hashlane_load::Report;
use hashlane_sums::is_standard_stream;

use crate::{output::about_file, small_file};

const MAX_REPORT_BYTES: usize = 64 << 20;

pub fn read_report(path: &Path) -> Result<Report> {
    Report::from_json(&small_file::read_text(path, MAX_REPORT_BYTES)?)
        .with_context(|| path.display().to_string())
}

/// Leaves the file as it was. A pipe is not tried, since opening it would end its reader's input.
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
