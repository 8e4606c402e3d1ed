//! What is written into a store follows the store's folder, whatever the writer's umask.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    os::unix::fs::MetadataExt,
    path::Path,
};

use rustix::fs::{Mode, OFlags, open};

use super::ownership::{ACL, MODE_BITS, Ownership, for_another_group, set_mode};

/// The owner and the mode of a store's folder.
#[derive(Clone, Copy)]
pub struct StoreAccess {
    ownership: Ownership,
    mode: u32,
    /// A mode cannot say who may enter such a folder, so what it holds is left to the umask.
    has_acl: bool,
}

impl StoreAccess {
    pub fn of(root: &Path) -> io::Result<Self> {
        let found = root.metadata()?;
        Ok(Self {
            ownership: Ownership::of(&found),
            mode: found.mode() & MODE_BITS,
            has_acl: xattr::get_deref(root, ACL).is_ok_and(|acl| acl.is_some()),
        })
    }

    /// Whoever may enter the store may read its files, and nobody writes them again.
    pub fn file_mode(&self) -> u32 {
        match self.has_acl {
            true => 0o444,
            false => (self.mode & 0o111) << 2 | 0o400,
        }
    }

    pub fn give_to_file(&self, new: &File) -> io::Result<()> {
        self.give(new, self.file_mode())
    }

    /// One that is there already stays as it is.
    pub fn create_folder(&self, path: &Path) -> io::Result<()> {
        match fs::create_dir(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(()),
            created => created?,
        }
        // Whoever owns the store could have put a link in its place.
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        self.give(&open(path, flags, Mode::empty())?.into(), self.mode)
    }

    fn give(&self, new: &File, mode: u32) -> io::Result<()> {
        if self.has_acl {
            return Ok(());
        }
        let mode = match self.ownership.give_to(new)?.group == self.ownership.group {
            true => mode,
            false => for_another_group(mode),
        };
        // Some file systems have no modes. The store's folder guards what is in it either way.
        let _ = set_mode(new, mode);
        Ok(())
    }
}
