//! The file, device or pipe that a restore writes.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Seek, SeekFrom},
    os::unix::fs::{FileExt, FileTypeExt},
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use rustix::fs::{Advice, fadvise};

use crate::{access::Readers, new_file::NewFile};

/// udev locks a device for a moment whenever somebody has written to it.
const LOCK_WAIT: Duration = Duration::from_secs(2);
const LOCK_POLL: Duration = Duration::from_millis(50);
/// So much of what is restored stays in the page cache, for whoever reads it next.
const CACHED_BYTES: u64 = 256 << 20;
const WRITE_BEHIND_BYTES: u64 = 16 << 20;

pub enum WriteTarget {
    /// It can only be written in order.
    Stream(File),
    Placed(Placed),
}

/// It can be written anywhere.
pub struct Placed {
    medium: Medium,
    written_bytes: u64,
}

enum Medium {
    Device(File),
    /// It takes its name at the end.
    File(NewFile),
}

impl WriteTarget {
    /// `readers` hold only for a file that is new.
    pub fn open(path: &Path, size_bytes: u64, readers: Readers) -> io::Result<Self> {
        // Such a name stands for an open descriptor, whose file must not be replaced.
        let is_descriptor = ["/dev/stdout", "/dev/fd", "/proc"]
            .iter()
            .any(|start| path.starts_with(start));
        let path = match fs::metadata(path) {
            Ok(found) if found.file_type().is_block_device() => {
                let device = File::options().write(true).open(path)?;
                lock(&device)?;
                check_capacity(&device, size_bytes)?;
                return Ok(Self::placed(Medium::Device(device)));
            }
            Ok(found) if !found.is_file() => {
                return File::options().write(true).open(path).map(Self::Stream);
            }
            Ok(_) if is_descriptor => {
                return File::options().append(true).open(path).map(Self::Stream);
            }
            // A link to a file stays a link.
            Ok(_) => path.canonicalize()?,
            Err(error) if error.kind() == ErrorKind::NotFound => path.into(),
            Err(error) => return Err(error),
        };
        Ok(Self::placed(Medium::File(NewFile::begin(&path, readers)?)))
    }

    fn placed(medium: Medium) -> Self {
        Self::Placed(Placed {
            medium,
            written_bytes: 0,
        })
    }
}

impl Placed {
    pub fn write_at(&mut self, data: &[u8], offset: u64) -> io::Result<()> {
        let file = match &self.medium {
            Medium::Device(device) => device,
            // The empty parts of a disk image become holes.
            Medium::File(_) if is_zero(data) => return Ok(()),
            Medium::File(new) => new.file(),
        };
        file.write_all_at(data, offset)?;
        let steps_before = self.written_bytes / WRITE_BEHIND_BYTES;
        self.written_bytes += data.len() as u64;
        if self.written_bytes / WRITE_BEHIND_BYTES > steps_before {
            // This starts the disk on what is new, and frees the pages that it has finished. Fresh
            // pages cost several times as much as those, and push other programs' files out.
            let _ = fadvise(file, CACHED_BYTES, None, Advice::DontNeed);
        }
        Ok(())
    }

    /// `warn` hears of what a replaced file could not keep.
    pub fn finish(self, size_bytes: u64, warn: fn(&str)) -> io::Result<()> {
        match self.medium {
            Medium::Device(device) => device.sync_all(),
            Medium::File(new) => {
                new.file().set_len(size_bytes)?;
                new.replace(warn)
            }
        }
    }
}

/// Two writers of one output would leave a mix of two versions.
pub fn lock(output: &File) -> io::Result<()> {
    let start = Instant::now();
    loop {
        match output.try_lock() {
            Err(TryLockError::WouldBlock) if start.elapsed() < LOCK_WAIT => sleep(LOCK_POLL),
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::other(
                    "it is locked, perhaps by another update; nothing was written",
                ));
            }
            locked => return Ok(locked?),
        }
    }
}

pub fn check_capacity(mut device: &File, size_bytes: u64) -> io::Result<()> {
    match device.seek(SeekFrom::End(0))? {
        capacity if capacity < size_bytes => Err(io::Error::other(format!(
            "the device holds {capacity} bytes, and the image needs {size_bytes}; nothing was written"
        ))),
        _ => Ok(()),
    }
}

pub fn is_zero(data: &[u8]) -> bool {
    static ZEROS: [u8; 4096] = [0; 4096];
    data.chunks(ZEROS.len()).all(|page| ZEROS.starts_with(page))
}
