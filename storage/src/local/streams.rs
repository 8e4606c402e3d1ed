//! Standard input and output, pipes, and text files that the user names.

use std::{
    fs::{File, Metadata},
    io::{self, IsTerminal, Read},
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
    open_path(path).map(text_of)
}

/// As `open_text`, for a file that is open.
pub fn text_of(file: File) -> Box<dyn Read + Send> {
    match file.is_terminal() {
        // The decoder reads again after an early end, and a terminal would wait for that.
        true => Box::new(file),
        false => Box::new(decode_text(file)),
    }
}

/// UTF-16 becomes UTF-8. Anything else only loses its mark, since names in it need not be UTF-8.
pub fn decode_text(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}
