//! The files of a run. Each is tried before it, so that a mistake does not waste the run.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytes;
use hashlane_load::Report;

use crate::output::about_file;

const MAX_REPORT_BYTES: u64 = 64 << 20;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read_report(path: &Path) -> Result<Report> {
    let mut json = Vec::new();
    let mut read = || {
        let source: Box<dyn Read> = if is_standard(path) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        DecodeReaderBytes::new(source)
            .take(MAX_REPORT_BYTES + 1)
            .read_to_end(&mut json)
    };
    let len = read().map_err(|error| about_file(path, &error))?;
    ensure!(
        len as u64 <= MAX_REPORT_BYTES,
        "{}: it is larger than 64 MiB",
        path.display()
    );
    Report::from_json(&json).with_context(|| path.display().to_string())
}

/// It leaves the file as it was. Opening a pipe would end its reader's input.
pub fn check_writable(path: &Path) -> Result<()> {
    let checked = match fs::metadata(path) {
        _ if is_standard(path) => Ok(()),
        Ok(file) if file.is_file() || file.is_dir() => {
            File::options().append(true).open(path).map(drop)
        }
        Err(_) if !path.is_symlink() => File::create_new(path).and_then(|_| fs::remove_file(path)),
        _ => Ok(()),
    };
    checked.map_err(|error| about_file(path, &error))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    if is_standard(path) {
        return Ok(io::stdout().write_all(text.as_bytes())?);
    }
    fs::write(path, text).map_err(|error| about_file(path, &error))
}
