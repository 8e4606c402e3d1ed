//! The file or device that is being updated.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Seek, SeekFrom},
    ops::Range,
    os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt},
    path::Path,
};

use hashlane_storage::cause;
use rustix::{
    fs::{FallocateFlags, SeekFrom as Sought, fallocate, fstatvfs, seek},
    io::{Errno, retry_on_intr},
};

use crate::{
    access::{Attributes, Readers},
    error::unless_absent,
    seed::is_file_or_device,
    staged::{READ_WRITE, sync_folder_of},
    target::{check_capacity, is_zero, lock},
};

/// It is locked for as long as it is open.
pub struct InPlaceOutput<'a> {
    pub file: File,
    pub old_bytes: u64,
    path: &'a Path,
    size_bytes: u64,
    /// `None` for a device.
    attributes: Option<Attributes>,
    is_new: bool,
}

impl<'a> InPlaceOutput<'a> {
    /// `readers` hold only for a file that is new.
    pub fn open(path: &'a Path, size_bytes: u64, readers: Readers) -> io::Result<Self> {
        let old = unless_absent(path.metadata())?;
        if old.as_ref().is_some_and(|found| !is_file_or_device(found)) {
            return Err(io::Error::other(
                "only a file or a block device can be updated in place",
            ));
        }
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .mode(readers.limit(READ_WRITE))
            .open(path)?;
        lock(&file)?;
        let found = file.metadata()?;
        if found.is_file() && found.nlink() == 0 {
            return Err(io::Error::other(
                "it was removed or replaced; nothing was written",
            ));
        }
        let old_bytes = file.seek(SeekFrom::End(0))?;
        let is_new = old.is_none() && old_bytes == 0;
        if is_new {
            readers.admit_to(&file)?;
        }
        let attributes = match found.is_file() {
            true => Some(Attributes::of(path)?),
            false => check_capacity(&file, size_bytes).map(|()| None)?,
        };
        Ok(Self {
            file,
            old_bytes,
            path,
            size_bytes,
            attributes,
            is_new,
        })
    }

    pub fn is_device(&self) -> bool {
        self.attributes.is_none()
    }

    /// Leaves nothing behind of an update that never began.
    pub fn abandon(&self) {
        if self.is_new && !self.path.is_symlink() {
            let _ = fs::remove_file(self.path);
        }
    }

    /// Gives a file its new length, and disk space for the stretches, which are in order. If that
    /// fails, the file is as it was.
    pub fn make_room(&self, stretches: &[Range<u64>]) -> io::Result<()> {
        if self.is_device() {
            return Ok(());
        }
        let mut holes = Vec::new();
        for stretch in stretches {
            self.find_holes(stretch.clone(), &mut holes);
        }
        let needed_bytes = holes.iter().map(|hole| hole.end - hole.start).sum();
        self.reserve(&holes, needed_bytes).map_err(|error| {
            if self.size_bytes > self.old_bytes {
                let _ = self.file.set_len(self.old_bytes);
            }
            for hole in holes.iter().filter(|hole| hole.start < self.old_bytes) {
                let _ = self.punch(hole);
            }
            let cause = cause(&error);
            io::Error::other(format!(
                "{cause}; the update needs {needed_bytes} more bytes, and nothing was written"
            ))
        })
    }

    /// Where a file system does not tell, only what lies past the end counts.
    fn find_holes(&self, mut rest: Range<u64>, holes: &mut Vec<Range<u64>>) {
        while !rest.is_empty() {
            let next_hole = seek(&self.file, Sought::Hole(rest.start));
            let start = next_hole.unwrap_or(self.old_bytes.max(rest.start));
            let next_data = seek(&self.file, Sought::Data(start));
            let end = next_data.unwrap_or(u64::MAX).max(start + 1).min(rest.end);
            holes.extend((start < end).then_some(start..end));
            rest.start = end;
        }
    }

    fn reserve(&self, holes: &[Range<u64>], needed_bytes: u64) -> io::Result<()> {
        if self.size_bytes > self.old_bytes {
            self.file.set_len(self.size_bytes)?;
        }
        let allocate = |hole| self.allocate(FallocateFlags::empty(), hole);
        match holes.iter().try_for_each(allocate) {
            // Such a file system cannot promise the space, so the best is to see that it is free.
            Err(Errno::OPNOTSUPP) => {
                let disk = fstatvfs(&self.file)?;
                let free_bytes = disk.f_bavail.saturating_mul(disk.f_frsize);
                match disk.f_blocks > 0 && free_bytes < needed_bytes {
                    true => Err(ErrorKind::StorageFull.into()),
                    false => Ok(()),
                }
            }
            allocated => Ok(allocated?),
        }
    }

    fn punch(&self, span: &Range<u64>) -> Result<(), Errno> {
        self.allocate(FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, span)
    }

    fn allocate(&self, flags: FallocateFlags, span: &Range<u64>) -> Result<(), Errno> {
        retry_on_intr(|| fallocate(&self.file, flags, span.start, span.end - span.start))
    }

    /// In a file, zeros become a hole.
    pub fn write_at(&self, data: &[u8], offset: u64) -> io::Result<()> {
        if !self.is_device() && is_zero(data) {
            let is_past_old_end = offset >= self.old_bytes;
            if self.punch(&(offset..offset + data.len() as u64)).is_ok() || is_past_old_end {
                return Ok(());
            }
        }
        self.file.write_all_at(data, offset)
    }

    /// `warn` hears of an attribute that the writes have cleared for good.
    pub fn finish(&self, warn: fn(&str)) -> io::Result<()> {
        let Some(attributes) = &self.attributes else {
            return self.file.sync_all();
        };
        if self.file.metadata()?.len() != self.size_bytes {
            self.file.set_len(self.size_bytes)?;
        }
        for lost in attributes.undo_writes(&self.file)? {
            warn(&format!("{}: cannot keep {lost}", self.path.display()));
        }
        self.file.sync_all()?;
        sync_folder_of(self.path)
    }
}
