//! Looks names up from the folder of the name before, which spares the kernel most of each path.

use std::{
    fs::File,
    io,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
};

use cap_std::fs::MetadataExt;
use rustix::{
    fs::{AtFlags, CWD, Mode, OFlags, open, openat, statat},
    io::retry_on_intr,
};

use super::root::Root;
use crate::Facts;

/// Keeps a folder open once two names in a row lie in it. By default it keeps none.
#[derive(Default)]
pub struct LastFolder {
    may_open: bool,
    path: Vec<u8>,
    opened: Option<OwnedFd>,
}

impl LastFolder {
    /// `may_open` says that the process has a descriptor to spare.
    pub fn new(may_open: bool) -> Self {
        Self {
            may_open,
            ..Self::default()
        }
    }

    pub(crate) fn open(&mut self, root: &Root, name: &[u8], flags: OFlags) -> io::Result<File> {
        if root.is_confined() {
            return root.open(name, flags);
        }
        let (folder, rest) = self.start_of(name);
        let flags = flags | OFlags::RDONLY | OFlags::CLOEXEC;
        Ok(retry_on_intr(|| openat(folder, rest, flags, Mode::empty()))?.into())
    }

    pub(crate) fn facts(&mut self, root: &Root, name: &[u8]) -> io::Result<Facts> {
        let (size_bytes, device, inode) = if root.is_confined() {
            let found = root.metadata(name)?;
            (found.len(), found.dev(), found.ino())
        } else {
            let (folder, rest) = self.start_of(name);
            let found = statat(folder, rest, AtFlags::empty())?;
            (found.st_size as u64, found.st_dev, found.st_ino)
        };
        Ok(Facts {
            size_bytes,
            identity: Some((device, inode)),
        })
    }

    /// Where to look a name up from, and what of it is then left.
    fn start_of<'a>(&mut self, name: &'a [u8]) -> (BorrowedFd<'_>, &'a [u8]) {
        let slash = name.iter().rposition(|&byte| byte == b'/');
        let (folder, rest) = name.split_at(slash.map_or(0, |at| at + 1));
        if folder != self.path {
            folder.clone_into(&mut self.path);
            self.opened = None;
        } else if self.may_open && self.opened.is_none() && !folder.is_empty() {
            let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
            // Whatever is wrong with the folder, the file's own look-up will say it.
            self.opened = open(folder, flags, Mode::empty()).ok();
        }
        match &self.opened {
            Some(opened) if !rest.is_empty() => (opened.as_fd(), rest),
            _ => (CWD, name),
        }
    }
}
