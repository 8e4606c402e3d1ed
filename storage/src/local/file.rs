//! Reads a file, a device or a pipe, and notices if a regular file changes.
//!
//! Files are read, never mapped: a mapped file that shrinks kills the process.

use std::{
    ffi::OsStr,
    fs::{File, Metadata},
    io::{self, ErrorKind, IoSliceMut},
    ops::Range,
    os::unix::{ffi::OsStrExt, fs::FileExt},
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use bytes::{Bytes, BytesMut};
use cap_std::fs::FileTypeExt;
use rustix::{
    buffer::spare_capacity,
    fs::{FileType, OFlags, Stat, fstat},
    io::{Errno, ReadWriteFlags, pread, preadv2, read, retry_on_intr},
    pipe::fcntl_setpipe_size,
};

use super::{
    last_folder::LastFolder,
    root::Root,
    streams::{is_readable_within, open_path},
};
use crate::{Entry, Error, Facts};

/// Large enough to make system calls and wake-ups rare, small enough to stay in the cache.
pub const PIECE_BYTES: usize = 256 * 1024;
/// A file up to this size is read whole.
pub const WHOLE_FILE_BYTES: usize = PIECE_BYTES;
/// How long a pipe's bytes wait for more. A fast pipe fills the buffer well within it, and a slow
/// one must not look idle to a server.
const GATHER_TIME: Duration = Duration::from_millis(20);

/// What a name stands for. Only on the user's own machine may it be more than a regular file.
pub enum Kind {
    Regular,
    BlockDevice,
    /// Reading it takes bytes away from other readers, as with a pipe.
    Shared,
}

impl Kind {
    /// It opens nothing, since even opening a pipe or a device has effects.
    pub fn of(root: &Root, entry: &Entry) -> Result<Self, Error> {
        if entry.is_listed {
            return Ok(Self::Regular);
        }
        if entry.name == b"-" && !root.is_confined() {
            return Ok(Self::Shared);
        }
        match root.metadata(&entry.name)?.file_type() {
            kind if kind.is_file() => Ok(Self::Regular),
            kind if kind.is_dir() => Err(Errno::ISDIR.into()),
            _ if root.is_confined() => Err(not_regular()),
            kind if kind.is_block_device() => Ok(Self::BlockDevice),
            _ => Ok(Self::Shared),
        }
    }
}

/// A file, a device or a pipe that is open for reading.
pub struct OpenFile {
    file: File,
    opened_as: Stat,
    /// Whether its size may be believed. The files of /proc and /sys are small, and misstate theirs.
    is_sized: bool,
    /// A terminal would wait again after its end.
    has_ended: AtomicBool,
}

impl OpenFile {
    /// Opens any path of this machine, or `-`, to be read from its present place on.
    pub fn at_path(path: &Path) -> Result<Self, Error> {
        Self::of(open_path(path)?)
    }

    pub(crate) fn open(root: &Root, entry: &Entry) -> Result<Self, Error> {
        match Kind::of(root, entry)? {
            Kind::Regular => Self::regular(root, &entry.name, &mut LastFolder::default()),
            _ => Self::at_path(Path::new(OsStr::from_bytes(&entry.name))),
        }
    }

    pub(crate) fn regular(root: &Root, name: &[u8], near: &mut LastFolder) -> Result<Self, Error> {
        // A pipe may have taken the file's place, and must not make this thread wait.
        let opened = Self::of(near.open(root, name, OFlags::NONBLOCK | OFlags::NOCTTY)?)?;
        let is_sized = root.is_confined() || opened.is_large();
        match opened.is_regular() {
            true => Ok(Self { is_sized, ..opened }),
            false => Err(not_regular()),
        }
    }

    fn of(file: File) -> Result<Self, Error> {
        let opened_as = fstat(&file)?;
        if FileType::from_raw_mode(opened_as.st_mode) == FileType::Directory {
            return Err(Errno::ISDIR.into());
        }
        if FileType::from_raw_mode(opened_as.st_mode) == FileType::Fifo {
            // The writer then goes on while a piece is hashed. A refusal only leaves it slower.
            let _ = fcntl_setpipe_size(&file, PIECE_BYTES);
        }
        Ok(Self {
            file,
            opened_as,
            is_sized: false,
            has_ended: AtomicBool::new(false),
        })
    }

    fn is_regular(&self) -> bool {
        FileType::from_raw_mode(self.opened_as.st_mode) == FileType::RegularFile
    }

    fn is_large(&self) -> bool {
        self.stated_bytes() > WHOLE_FILE_BYTES as u64
    }

    fn stated_bytes(&self) -> u64 {
        self.opened_as.st_size as u64
    }

    /// `None` if only reading it to its end can tell.
    pub(crate) fn size_bytes(&self) -> Option<u64> {
        self.is_sized.then(|| self.stated_bytes())
    }

    /// That of the open file, whatever has become of its name.
    pub fn metadata(&self) -> io::Result<Metadata> {
        self.file.metadata()
    }

    /// Comes after the last read. A device or a pipe shows no change.
    pub fn check_unchanged(&self) -> Result<(), Error> {
        match !self.is_regular() || version(&fstat(&self.file)?) == version(&self.opened_as) {
            true => Ok(()),
            false => Err(Error::changed()),
        }
    }

    pub(crate) fn identity(&self) -> (u64, u64) {
        (self.opened_as.st_dev, self.opened_as.st_ino)
    }

    pub(crate) fn version(&self) -> Option<String> {
        let described = || {
            version(&self.opened_as)
                .map(|part| part.to_string())
                .join(".")
        };
        self.is_regular().then(described)
    }

    /// Appends up to `head_bytes` of an unchanged file to the buffer, unless that would be much.
    pub(crate) fn read_start(
        &self,
        head_bytes: u64,
        buffer: &mut Vec<u8>,
    ) -> Result<Option<Facts>, Error> {
        let start = buffer.len();
        let size_bytes = if head_bytes < self.stated_bytes().min(WHOLE_FILE_BYTES as u64) {
            buffer.resize(start + head_bytes as usize, 0);
            let read = self.file.read_exact_at(&mut buffer[start..], 0);
            self.check_unchanged()?;
            read?;
            self.stated_bytes()
        } else if self.read_whole(buffer)? {
            let size_bytes = (buffer.len() - start) as u64;
            buffer.truncate(start + size_bytes.min(head_bytes) as usize);
            size_bytes
        } else {
            return Ok(None);
        };
        Ok(Some(Facts {
            size_bytes,
            identity: Some(self.identity()),
        }))
    }

    /// Appends all of a small, unchanged file to the buffer. Returns false for a large one.
    fn read_whole(&self, buffer: &mut Vec<u8>) -> Result<bool, Error> {
        if self.is_large() {
            return Ok(false);
        }
        buffer.reserve(WHOLE_FILE_BYTES + 1);
        let start = buffer.len();
        let mut read_bytes = 0;
        // One read mostly gives exactly the stated size, and then no second need find the end.
        loop {
            let count = retry_on_intr(|| pread(&self.file, spare_capacity(buffer), read_bytes))?;
            read_bytes += count as u64;
            let is_over = buffer.len() - start > WHOLE_FILE_BYTES;
            if count == 0 || read_bytes == self.stated_bytes() || is_over {
                break;
            }
        }
        self.check_unchanged()?;
        match self.is_sized && read_bytes != self.stated_bytes() {
            true => Err(Error::changed()),
            false => Ok(read_bytes <= WHOLE_FILE_BYTES as u64),
        }
    }

    /// The next piece from its present place on. It is empty only at the end.
    pub fn read_on(&self) -> Result<Bytes, Error> {
        let mut buffer = Vec::with_capacity(PIECE_BYTES);
        let mut deadline = None;
        while !self.has_ended.load(Relaxed) && buffer.len() < buffer.capacity() {
            let left = deadline.map(|end: Instant| end.saturating_duration_since(Instant::now()));
            if left.is_some_and(|left| !is_readable_within(&self.file, left)) {
                break;
            }
            let count = retry_on_intr(|| read(&self.file, spare_capacity(&mut buffer)))?;
            self.has_ended.store(count == 0, Relaxed);
            deadline.get_or_insert_with(|| Instant::now() + GATHER_TIME);
        }
        Ok(buffer.into())
    }

    pub(crate) fn read(&self, range: Range<u64>) -> Result<Bytes, Error> {
        let (len, room) = self.lengths(&range);
        let mut buffer = Vec::with_capacity(room);
        loop {
            let offset = range.start + buffer.len() as u64;
            let count = retry_on_intr(|| pread(&self.file, spare_capacity(&mut buffer), offset))?;
            if buffer.len() == len {
                return Ok(buffer.into());
            }
            if count == 0 || buffer.len() > len {
                return Err(Error::changed());
            }
        }
    }

    /// As `read`, but it never blocks, and gives nothing unless the page cache has it all.
    /// It overwrites `buffer`, and has to fill with zeros only what that lacks.
    pub(crate) fn read_cached(
        &self,
        range: Range<u64>,
        mut buffer: BytesMut,
    ) -> Result<Bytes, Errno> {
        let (len, room) = self.lengths(&range);
        // With room for a last read's spare byte, it need never grow.
        if buffer.capacity() < room {
            buffer = BytesMut::with_capacity(len + 1);
        }
        buffer.resize(room, 0);
        let slices = &mut [IoSliceMut::new(&mut buffer)];
        if preadv2(&self.file, slices, range.start, ReadWriteFlags::NOWAIT)? != len {
            return Err(Errno::AGAIN);
        }
        buffer.truncate(len);
        Ok(buffer.freeze())
    }

    /// The last read has room for one more byte, since some file systems understate a size.
    fn lengths(&self, range: &Range<u64>) -> (usize, usize) {
        let len = (range.end - range.start) as usize;
        (len, len + usize::from(range.end == self.stated_bytes()))
    }
}

/// A program can set the time of modification back, but not that of the change.
fn version(stat: &Stat) -> [i128; 5] {
    [
        stat.st_size.into(),
        stat.st_mtime.into(),
        stat.st_mtime_nsec.into(),
        stat.st_ctime.into(),
        stat.st_ctime_nsec.into(),
    ]
}

fn not_regular() -> Error {
    Error::of_file(ErrorKind::Other, "it is not a regular file")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn whole(file: &OpenFile) -> Result<Option<Vec<u8>>, Error> {
        let mut buffer = Vec::new();
        Ok(file.read_whole(&mut buffer)?.then_some(buffer))
    }

    fn open(path: &Path) -> OpenFile {
        OpenFile::regular(
            &Root::Machine,
            path.as_os_str().as_bytes(),
            &mut LastFolder::default(),
        )
        .unwrap()
    }

    #[test]
    fn a_file_is_read_whole_up_to_the_limit() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        for size in [0, 1, WHOLE_FILE_BYTES, WHOLE_FILE_BYTES + 1] {
            let data: Vec<_> = (0..size).map(|offset| (offset % 251) as u8).collect();
            fs::write(&path, &data).unwrap();
            assert!(whole(&open(&path)).unwrap() == (size <= WHOLE_FILE_BYTES).then_some(data));
        }
    }

    #[test]
    fn a_file_that_changes_after_it_was_opened_is_an_error() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        for later in ["", "longer than before"] {
            fs::write(&path, "before").unwrap();
            let file = open(&path);
            fs::write(&path, later).unwrap();
            assert_eq!(
                whole(&file).unwrap_err().to_string(),
                "it changed while it was read"
            );
        }
    }

    #[test]
    fn a_file_of_proc_is_read_whatever_size_it_states() {
        let path = Path::new("/proc/version");
        assert_eq!(whole(&open(path)).unwrap(), Some(fs::read(path).unwrap()));
    }
}
