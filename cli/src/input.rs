//! Reads a file or standard input, and hashes it.

use std::{
    fs::File,
    io,
    os::fd::AsFd,
    path::Path,
    time::{Duration, Instant},
};

use bytes::Bytes;
use hashlane_client::{Hashed, Options};
use rustix::{
    buffer::spare_capacity,
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, pread, read, retry_on_intr},
};

use crate::setup::Session;

/// Large enough to make system calls and wake-ups rare, small enough to stay in the cache.
const READ_BYTES: usize = 256 * 1024;
/// How long a pipe's bytes wait for more. A fast pipe fills the buffer well within it, and a slow
/// one must not look idle to the server.
const GATHER_TIME: Duration = Duration::from_millis(20);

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
        let is_stdin = path.as_os_str() == "-";
        let mut input = Self {
            file: if is_stdin {
                io::stdin().as_fd().try_clone_to_owned()?.into()
            } else {
                File::open(path)?
            },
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

    /// Whether reading it takes bytes away from other readers, as with a pipe.
    pub fn is_shared(&self) -> bool {
        self.offset.is_none()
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
        let mut buffer = Vec::with_capacity(READ_BYTES);
        while !self.ended && buffer.len() < buffer.capacity() {
            let at = offset + buffer.len() as u64;
            self.ended = retry_on_intr(|| pread(&self.file, spare_capacity(&mut buffer), at))? == 0;
        }
        self.offset = Some(offset + buffer.len() as u64);
        Ok(buffer.into())
    }

    fn read_arrived(&mut self) -> Result<Bytes, Errno> {
        let mut buffer = Vec::with_capacity(READ_BYTES);
        let mut deadline = None;
        while !self.ended && buffer.len() < buffer.capacity() {
            if deadline.is_some_and(|deadline| !self.is_readable_by(deadline)) {
                break;
            }
            self.ended = retry_on_intr(|| read(&self.file, spare_capacity(&mut buffer)))? == 0;
            deadline.get_or_insert_with(|| Instant::now() + GATHER_TIME);
        }
        Ok(buffer.into())
    }

    /// An error only ends the piece early; the next read reports it if it matters.
    fn is_readable_by(&self, deadline: Instant) -> bool {
        let left = deadline.saturating_duration_since(Instant::now());
        let left = Timespec::try_from(left).unwrap_or_default();
        poll(&mut [PollFd::new(&self.file, PollFlags::IN)], Some(&left)) == Ok(1)
    }
}

/// An unreadable file is the inner error, since the next file may well be readable.
pub type FileResult<T> = Result<io::Result<T>, hashlane_client::Error>;

/// Blocks the calling thread, so many files take many threads.
pub fn hash_input(session: &Session, options: &Options, mut input: Input) -> FileResult<Hashed> {
    macro_rules! or_unreadable {
        ($result:expr) => {
            match $result {
                Ok(value) => value,
                Err(error) => return Ok(Err(error)),
            }
        };
    }
    let mut piece = or_unreadable!(input.read());
    session.runtime.block_on(async {
        if input.ended {
            return session.client.hash(options, piece).await.map(Ok);
        }
        let mut upload = session.client.upload(options)?;
        while !piece.is_empty() {
            upload.write(piece).await?;
            piece = or_unreadable!(input.read());
        }
        upload.finish().await.map(Ok)
    })
}
