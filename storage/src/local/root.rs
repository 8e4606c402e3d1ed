//! What names are looked up from.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::OpenOptionsExt as _},
    path::{self, Path},
    sync::{Arc, OnceLock},
};

use cap_std::{
    ambient_authority,
    fs::{Dir, Metadata, OpenOptions, OpenOptionsExt},
};
use rustix::fs::OFlags;

use super::volume::{Threads, Volume};
use crate::{Error, cause, is_shortage};

pub enum Root {
    /// A name is any path, as the user's own commands take it.
    Machine,
    /// Each name is opened from this folder, through `cap-std`. So the kernel itself refuses any
    /// step that leaves it, whatever is renamed or linked meanwhile.
    Folder(Folder),
}

pub struct Folder {
    volume: Arc<Volume>,
    /// From the first look-up on.
    opened: OnceLock<Dir>,
}

impl Folder {
    fn opened(&self) -> io::Result<&Dir> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        match Dir::open_ambient_dir(self.volume.path(), ambient_authority()) {
            Ok(opened) => Ok(self.opened.get_or_init(|| opened)),
            Err(error) if is_shortage(&error) => Err(error),
            // It must not pass for one missing file.
            Err(error) => Err(io::Error::other(Error::Unavailable(format!(
                "its folder cannot be opened: {}",
                cause(&error)
            )))),
        }
    }
}

impl Root {
    /// It fails unless the folder can be opened, but leaves it closed.
    pub fn folder(path: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(path, ambient_authority())?;
        Ok(Self::on(Volume::new(path::absolute(path)?)))
    }

    /// It will open whatever has the folder's path by then.
    pub fn anew(&self) -> Self {
        self.threads().0.map_or(Self::Machine, Self::on)
    }

    fn on(volume: Arc<Volume>) -> Self {
        Self::Folder(Folder {
            volume,
            opened: OnceLock::new(),
        })
    }

    pub fn threads(&self) -> Threads {
        match self {
            Self::Machine => Threads(None),
            Self::Folder(folder) => Threads(Some(folder.volume.clone())),
        }
    }

    pub fn is_confined(&self) -> bool {
        matches!(self, Self::Folder(_))
    }

    /// It follows links.
    pub fn metadata(&self, name: &[u8]) -> io::Result<Metadata> {
        let path = OsStr::from_bytes(name);
        match self {
            Self::Machine => fs::metadata(path).map(Metadata::from_just_metadata),
            Self::Folder(folder) => folder.opened()?.metadata(path),
        }
    }

    /// For reading.
    pub fn open(&self, name: &[u8], flags: OFlags) -> io::Result<File> {
        let path = OsStr::from_bytes(name);
        let flags = flags.bits().cast_signed();
        match self {
            Self::Machine => File::options().read(true).custom_flags(flags).open(path),
            Self::Folder(folder) => {
                let opened = folder
                    .opened()?
                    .open_with(path, OpenOptions::new().read(true).custom_flags(flags));
                opened.map(cap_std::fs::File::into_std)
            }
        }
    }
}
