//! Reads a file or standard input.

use std::{
    cell::Cell,
    fs::{File, Metadata},
    io::{self, IsTerminal},
    os::fd::AsFd,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use bytes::Bytes;
use rustix::{
    buffer::spare_capacity,
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, pread, read, retry_on_intr},
};

/// Large enough to make system calls and wake-ups rare, small enough to stay in the cache.
pub const READ_BYTES: usize = 256 * 1024;
/// How long a pipe's bytes wait for more. A fast pipe fills the buffer well within it, and a slow
/// one must not look idle to the server.
const GATHER_TIME: Duration = Duration::from_millis(20);

thread_local! {
    /// A buffer that a small file left mostly empty. It is still in the cache for the next.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Whether the path is `-`.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether somebody is about to type one of these inputs.
pub fn reads_terminal(paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| is_standard_stream(path)) && io::stdin().is_terminal()
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    match is_standard_stream(path) {
        true => Ok(io::stdin().as_fd().try_clone_to_owned()?.into()),
        false => File::open(path),
    }
}

/// An error only ends the wait; the next read reports it if it matters.
pub(crate) fn is_readable_within(file: &File, time: Duration) -> bool {
    let time = Timespec::try_from(time).unwrap_or_default();
    poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&time)) == Ok(1)
}

/// Files are read, never mapped: a mapped file that shrinks kills the process.
pub struct Input {
    file: File,
    /// Where the next read starts, unless the input is shared.
    offset: Option<u64>,
    /// The piece that `open` read.
    ahead: Option<Bytes>,
    ended: bool,
}

impl Input {
    /// Takes no bytes from a shared input.
    pub fn open(path: &Path) -> io::Result<Self> {
        let is_stdin = is_standard_stream(path);
        let mut input = Self {
            file: open(path)?,
            offset: None,
            ahead: None,
            ended: false,
        };
        if !is_stdin {
            // Pipes and terminals refuse a read at an offset, which tells them apart with no stat.
            match input.read_at(0) {
                Err(Errno::SPIPE) => {}
                piece => input.ahead = Some(piece?),
            }
        }
        Ok(input)
    }

    /// The metadata of the open file, whatever has become of its name.
    pub fn metadata(&self) -> io::Result<Metadata> {
        self.file.metadata()
    }

    /// Whether reading it takes bytes away from other readers, as with a pipe.
    pub fn is_shared(&self) -> bool {
        self.offset.is_none()
    }

    /// The whole file, if `open` read all of it. It is never more than 256 KiB.
    pub fn take_whole(&mut self) -> Option<Bytes> {
        self.ahead.take_if(|_| self.ended)
    }

    /// Whether the next piece is known to be empty.
    pub(crate) fn has_ended(&self) -> bool {
        self.ended && self.ahead.is_none()
    }

    /// The next piece. It is empty only at the end.
    pub fn read(&mut self) -> io::Result<Bytes> {
        Ok(match (self.ahead.take(), self.offset) {
            (Some(piece), _) => piece,
            (None, Some(offset)) => self.read_at(offset)?,
            (None, None) => self.read_arrived()?,
        })
    }

    fn read_at(&mut self, offset: u64) -> Result<Bytes, Errno> {
        let mut buffer = SPARE.take();
        buffer.reserve_exact(READ_BYTES);
        while !self.ended && buffer.len() < buffer.capacity() {
            let at = offset + buffer.len() as u64;
            self.ended = retry_on_intr(|| pread(&self.file, spare_capacity(&mut buffer), at))? == 0;
        }
        self.offset = Some(offset + buffer.len() as u64);
        if buffer.len() > READ_BYTES / 2 {
            return Ok(buffer.into());
        }
        let piece = Bytes::copy_from_slice(&buffer);
        buffer.clear();
        SPARE.set(buffer);
        Ok(piece)
    }

    fn read_arrived(&mut self) -> Result<Bytes, Errno> {
        let mut buffer = Vec::with_capacity(READ_BYTES);
        let mut deadline = None;
        while !self.ended && buffer.len() < buffer.capacity() {
            let left = deadline.map(|end: Instant| end.saturating_duration_since(Instant::now()));
            if left.is_some_and(|left| !is_readable_within(&self.file, left)) {
                break;
            }
            self.ended = retry_on_intr(|| read(&self.file, spare_capacity(&mut buffer)))? == 0;
            deadline.get_or_insert_with(|| Instant::now() + GATHER_TIME);
        }
        Ok(buffer.into())
    }
}
