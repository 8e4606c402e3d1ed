//! Reads a file or standard input, and hashes it.

use std::{fs::File, io, os::fd::AsFd, path::Path};

use bytes::Bytes;
use hashlane_client::{Hashed, Options};
use rustix::buffer::spare_capacity;

use crate::setup::Session;

/// Large enough to make system calls and wake-ups rare, small enough to stay in the cache.
const READ_BYTES: usize = 256 * 1024;

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Files are read, never mapped: a mapped file that shrinks kills the process.
pub struct Input {
    file: File,
    ended: bool,
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = if is_stdin(path) {
            io::stdin().as_fd().try_clone_to_owned()?.into()
        } else {
            File::open(path)?
        };
        Ok(Self { file, ended: false })
    }

    /// The next piece. Only the last one is short.
    pub fn read(&mut self) -> io::Result<Bytes> {
        let mut buffer = Vec::with_capacity(READ_BYTES);
        while !self.ended && buffer.len() < buffer.capacity() {
            let read = || rustix::io::read(&self.file, spare_capacity(&mut buffer));
            self.ended = rustix::io::retry_on_intr(read)? == 0;
        }
        Ok(buffer.into())
    }

    pub fn ended(&self) -> bool {
        self.ended
    }
}

/// An unreadable file is the inner error, since the next file may well be readable.
pub type FileResult<T> = Result<io::Result<T>, hashlane_client::Error>;

/// Blocks the calling thread, so many files take many threads.
pub fn hash_file(session: &Session, options: &Options, path: &Path) -> FileResult<Hashed> {
    macro_rules! or_unreadable {
        ($result:expr) => {
            match $result {
                Ok(value) => value,
                Err(error) => return Ok(Err(error)),
            }
        };
    }
    let mut input = or_unreadable!(Input::open(path));
    let mut piece = or_unreadable!(input.read());
    session.runtime.block_on(async {
        if input.ended() {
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
