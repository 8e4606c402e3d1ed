//! Files that are read or written whole.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Result, ensure};
use hashlane_storage::is_standard_stream;

use crate::output::{Usage, about_file};

/// `-` is standard input. The limit stops a large file that was named by mistake.
pub fn read(path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    let bytes = match is_standard_stream(path) {
        true => read_past(max_bytes, path, Ok(io::stdin())),
        false => read_past(max_bytes, path, File::open(path)),
    }?;
    ensure!(bytes.len() <= max_bytes, Usage(too_large(path, max_bytes)));
    Ok(bytes)
}

/// As `read`, for text that may have a byte order mark. It gives UTF-8.
pub fn read_text(path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    let text = read_past(max_bytes, path, hashlane_storage::open_text(path))?;
    ensure!(text.len() <= max_bytes, too_large(path, max_bytes));
    Ok(text)
}

/// Reads up to one byte more than the limit, so that a longer file shows.
fn read_past(max_bytes: usize, path: &Path, opened: io::Result<impl Read>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    opened
        .and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| about_file(path, &error))?;
    Ok(bytes)
}

fn too_large(path: &Path, max_bytes: usize) -> String {
    format!(
        "{}: it has over {max_bytes} bytes, which is the limit",
        path.display()
    )
}

/// `-` is standard output.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if is_standard_stream(path) {
        let mut stdout = io::stdout();
        return Ok(stdout.write_all(contents).and_then(|()| stdout.flush())?);
    }
    fs::write(path, contents).map_err(|error| about_file(path, &error))
}

/// The second of two readers would take standard input to be empty.
pub fn check_one_stdin<'a>(inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    ensure!(
        inputs.filter(|path| is_standard_stream(path)).count() <= 1,
        Usage("only one file can be standard input".into())
    );
    Ok(())
}
