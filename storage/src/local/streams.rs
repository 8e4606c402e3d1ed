//! Standard input and output, pipes, and text files that the user names.

use std::{
    fs::{File, Metadata},
    io::{self, Cursor, IsTerminal, Read},
    os::fd::AsFd,
    path::{Path, PathBuf},
    time::Duration,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Whether the path is `-`.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether somebody is about to type one of these inputs.
pub fn reads_terminal(paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| is_standard_stream(path)) && io::stdin().is_terminal()
}

/// The regular file that standard output goes to, if it does.
pub fn output_file() -> Option<Metadata> {
    let output = File::from(io::stdout().as_fd().try_clone_to_owned().ok()?);
    output.metadata().ok().filter(Metadata::is_file)
}

/// `-` is standard input.
pub fn open_path(path: &Path) -> io::Result<File> {
    match is_standard_stream(path) {
        true => Ok(io::stdin().as_fd().try_clone_to_owned()?.into()),
        false => File::open(path),
    }
}

/// An error only ends the wait; the next read reports it if it matters.
pub fn is_readable_within(file: &File, time: Duration) -> bool {
    let time = Timespec::try_from(time).unwrap_or_default();
    poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&time)) == Ok(1)
}

/// The text of a file, whichever byte order mark it was saved with. `-` is standard input.
pub fn open_text(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(Text::of(open_path(path)?)?.bytes)
}

/// The text of a file that is open.
pub struct Text {
    /// As [`decode_text`] gives them.
    pub bytes: Box<dyn Read + Send>,
    /// Whether the file has the mark of UTF-16.
    pub was_utf16: bool,
}

impl Text {
    /// It waits for the first bytes of a pipe.
    pub fn of(mut file: File) -> io::Result<Self> {
        // The decoder reads again after an early end, and a terminal would wait for that.
        if file.is_terminal() {
            return Ok(Self {
                bytes: Box::new(file),
                was_utf16: false,
            });
        }
        let mut mark = Vec::new();
        (&mut file).take(2).read_to_end(&mut mark)?;
        Ok(Self {
            was_utf16: matches!(mark[..], [0xff, 0xfe] | [0xfe, 0xff]),
            bytes: Box::new(decode_text(Cursor::new(mark).chain(file))),
        })
    }
}

/// UTF-16 becomes UTF-8. Anything else only loses its mark, since names in it need not be UTF-8.
pub fn decode_text(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}
