//! Standard output in blocks of whole lines, in step with remarks and the progress bar.

use std::{
    fmt::Display,
    io::{self, Write},
    os::unix::ffi::OsStrExt,
    path::Path,
    sync::Arc,
};

use hashlane_sums::Dialect;
use serde_json::Value;

use crate::{output, progress::DelayedBar, visible};

/// A pipe takes this much in one piece, so the lines of `xargs -P` never mix.
const BLOCK_BYTES: usize = 4096;

pub struct Printer {
    bar: Arc<DelayedBar>,
    block: Vec<u8>,
    pub is_json: bool,
    /// Held back until it is known whether a comma follows, so that every write ends a line.
    last_object: Option<String>,
}

impl Printer {
    pub fn new(bar: Arc<DelayedBar>, is_json: bool) -> Self {
        Self {
            bar,
            block: if is_json { b"[\n".into() } else { Vec::new() },
            is_json,
            last_object: None,
        }
    }

    /// The parts include the line's ending.
    pub fn line(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        if self.block.len() + length > BLOCK_BYTES {
            self.flush()?;
        }
        let start = self.block.len();
        parts
            .iter()
            .for_each(|part| self.block.extend_from_slice(part));
        visible::for_output(&mut self.block, start);
        Ok(())
    }

    /// Adds an object about a file, whose name may be unknown, to the JSON array.
    pub fn object(&mut self, path: Option<&Path>, fields: Value) -> io::Result<()> {
        let object = output::with_path(path, fields);
        match self.last_object.replace(object.to_string()) {
            Some(earlier) => self.line(&[b"  ", earlier.as_bytes(), b",\n"]),
            None => Ok(()),
        }
    }

    /// The name, and what became of its file.
    pub fn verdict(
        &mut self,
        dialect: Dialect,
        path: &Path,
        [words, detail]: [&[u8]; 2],
    ) -> io::Result<()> {
        let name = path.as_os_str().as_bytes();
        match dialect.escape_in_verdict(name) {
            Some(escaped) => self.line(&[b"\\", &escaped, b": ", words, detail, b"\n"]),
            None => self.line(&[name, b": ", words, detail, b"\n"]),
        }
    }

    pub fn left_out_as_output(&mut self, path: &Path) -> io::Result<()> {
        self.remark(format_args!(
            "{}: left out, since the output goes there",
            path.display()
        ))
    }

    pub fn remark(&mut self, message: impl Display) -> io::Result<()> {
        self.flush()?;
        self.bar.aside(|| output::remark(message));
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if self.block.is_empty() {
            return Ok(());
        }
        let mut stdout = io::stdout();
        let write = || stdout.write_all(&self.block).and_then(|()| stdout.flush());
        let written = self.bar.aside(write);
        self.block.clear();
        written
    }

    /// Without this the array stays open, so a run that broke off is not valid JSON.
    pub fn finish(mut self) -> io::Result<()> {
        if let Some(last) = self.last_object.take() {
            self.line(&[b"  ", last.as_bytes(), b"\n"])?;
        }
        if self.is_json {
            self.line(&[b"]\n"])?;
        }
        self.flush()
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        // The lines before a failure are still right, and that failure is the one to report.
        let _ = self.flush();
        self.bar.close();
    }
}
