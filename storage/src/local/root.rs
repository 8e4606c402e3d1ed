//! What names are looked up from.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::OpenOptionsExt as _},
};

use cap_std::fs::{Dir, Metadata, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;

pub enum Root {
    /// A name is any path, as the user's own commands take it.
    Machine,
    /// Each name is opened from this folder, through `cap-std`. So the kernel itself refuses any
    /// step that leaves it, whatever is renamed or linked meanwhile.
    Folder(Dir),
}

impl Root {
    pub fn is_confined(&self) -> bool {
        matches!(self, Self::Folder(_))
    }

    /// It follows links.
    pub fn metadata(&self, name: &[u8]) -> io::Result<Metadata> {
        let path = OsStr::from_bytes(name);
        match self {
            Self::Machine => fs::metadata(path).map(Metadata::from_just_metadata),
            Self::Folder(folder) => folder.metadata(path),
        }
    }

    /// For reading.
    pub fn open(&self, name: &[u8], flags: OFlags) -> io::Result<File> {
        let path = OsStr::from_bytes(name);
        let flags = flags.bits().cast_signed();
        match self {
            Self::Machine => File::options().read(true).custom_flags(flags).open(path),
            Self::Folder(folder) => {
                let opened =
                    folder.open_with(path, OpenOptions::new().read(true).custom_flags(flags));
                opened.map(cap_std::fs::File::into_std)
            }
        }
    }
}
