//! Reads a regular file, and notices if it changes.

use std::{ffi::OsStr, fs::File, io::IoSliceMut, ops::Range, os::unix::ffi::OsStrExt};

use bytes::{Bytes, BytesMut};
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use hashlane_types::ObjectFailure;
use rustix::{
    buffer::spare_capacity,
    fs::OFlags,
    io::{Errno, ReadWriteFlags, pread, preadv2, retry_on_intr},
};

use crate::{Entry, Error, entry::Origin, version::Version};

pub struct OpenFile {
    file: File,
    opened_as: Version,
}

impl OpenFile {
    pub fn open(root: &Dir, entry: &Entry) -> Result<Self, Error> {
        let path = OsStr::from_bytes(&entry.name);
        match &entry.origin {
            Origin::Unlistable(error) => return Err(Error::Object(error.clone())),
            // Even opening a pipe or a device has effects.
            Origin::Named => {
                let found = root.metadata(path)?;
                check_kind(found.is_file(), found.is_dir())?;
            }
            Origin::Listed => {}
        }
        // A pipe may have taken the file's place since then, and must not make this thread wait.
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32;
        let file = root
            .open_with(path, OpenOptions::new().read(true).custom_flags(flags))?
            .into_std();
        let metadata = file.metadata()?;
        check_kind(metadata.is_file(), metadata.is_dir())?;
        Ok(Self {
            file,
            opened_as: Version::of(&metadata),
        })
    }

    pub fn size_bytes(&self) -> u64 {
        self.opened_as.size_bytes
    }

    /// Call it after the last read.
    pub fn check_unchanged(&self) -> Result<(), Error> {
        let is_same = Version::of(&self.file.metadata()?) == self.opened_as;
        is_same.then_some(()).ok_or_else(Error::changed)
    }

    pub fn read(&self, range: Range<u64>) -> Result<Bytes, Error> {
        let (len, room) = self.lengths(&range);
        let mut buffer = Vec::with_capacity(room);
        loop {
            let at = range.start + buffer.len() as u64;
            let read = retry_on_intr(|| pread(&self.file, spare_capacity(&mut buffer), at));
            if read.map_err(std::io::Error::from)? == 0 || buffer.len() >= len {
                return (buffer.len() == len)
                    .then(|| buffer.into())
                    .ok_or_else(Error::changed);
            }
        }
    }

    /// As `read`, but it never blocks, and gives nothing unless the page cache has it all.
    /// It overwrites `buffer`, and has to fill with zeros only what that lacks.
    pub fn read_cached(&self, range: Range<u64>, mut buffer: BytesMut) -> Result<Bytes, Errno> {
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
        (len, len + usize::from(range.end == self.size_bytes()))
    }
}

fn check_kind(is_file: bool, is_folder: bool) -> Result<(), Error> {
    match (is_file, is_folder) {
        (true, _) => Ok(()),
        (_, true) => Err(Error::of_object(ObjectFailure::Folder, "Is a directory")),
        _ => Err(Error::of_object(
            ObjectFailure::Other,
            "it is not a regular file",
        )),
    }
}
