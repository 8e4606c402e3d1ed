//! A file that gets its name only once it is whole.

use std::{
    fs::{File, Permissions},
    io::{self, ErrorKind},
    os::{fd::AsRawFd, unix::fs::PermissionsExt},
    path::Path,
    sync::LazyLock,
};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
use tempfile::{Builder, NamedTempFile};

pub const READ_WRITE: u32 = 0o666;
const PREFIX: &str = ".hashlane-";
const DESCRIPTORS: &str = "/proc/self/fd";

pub enum Staged {
    /// Not even `kill -9` leaves this one behind.
    Nameless(File),
    /// For file systems without `O_TMPFILE`, such as NFS.
    Hidden(NamedTempFile),
}

impl Staged {
    pub fn beside(target: &Path, mode: u32) -> io::Result<Self> {
        static CAN_LINK: LazyLock<bool> = LazyLock::new(|| Path::new(DESCRIPTORS).exists());
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        match open(folder_of(target), flags, Mode::from_raw_mode(mode)) {
            Ok(file) if *CAN_LINK => Ok(Self::Nameless(file.into())),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(error.into()),
            _ => Self::hidden(target, mode),
        }
    }

    fn hidden(target: &Path, mode: u32) -> io::Result<Self> {
        let mut builder = Builder::new();
        builder
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(mode));
        builder.tempfile_in(folder_of(target)).map(Self::Hidden)
    }

    pub fn file(&self) -> &File {
        match self {
            Self::Nameless(file) => file,
            Self::Hidden(named) => named.as_file(),
        }
    }

    /// Returns false, and changes nothing, if the name is taken.
    pub fn create(self, target: &Path) -> io::Result<bool> {
        let named = match self {
            Self::Nameless(file) => link(&file, target),
            Self::Hidden(named) => named
                .persist_noclobber(target)
                .map(drop)
                .map_err(Into::into),
        };
        match named {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            named => named.map(|()| true),
        }
    }

    pub fn replace(self, target: &Path) -> io::Result<()> {
        let path = match self {
            // Only a rename can replace a name in one step.
            Self::Nameless(file) => Builder::new()
                .prefix(PREFIX)
                .make_in(folder_of(target), |path| link(&file, path))?
                .into_temp_path(),
            Self::Hidden(named) => named.into_temp_path(),
        };
        Ok(path.persist(target)?)
    }
}

fn link(file: &File, target: &Path) -> io::Result<()> {
    let source = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
    Ok(linkat(CWD, source, CWD, target, AtFlags::SYMLINK_FOLLOW)?)
}

pub fn folder_of(path: &Path) -> &Path {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// Makes the name itself survive a power cut.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    File::open(folder_of(path))?.sync_all()
}

#[cfg(test)]
mod tests {
    use std::{fs, io::Write};

    use super::*;

    #[test]
    fn both_kinds_replace_only_on_request_and_leave_nothing_else() {
        for stage in [Staged::beside, Staged::hidden] {
            let folder = tempfile::tempdir().unwrap();
            let target = folder.path().join("target");
            let holding = |text: &str| {
                let staged = stage(&target, 0o444).unwrap();
                staged.file().write_all(text.as_bytes()).unwrap();
                staged
            };
            drop(holding("dropped"));
            assert!(holding("first").create(&target).unwrap());
            assert!(!holding("second").create(&target).unwrap());
            assert_eq!(fs::read(&target).unwrap(), b"first");
            holding("third").replace(&target).unwrap();
            assert_eq!(fs::read(&target).unwrap(), b"third");
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}
