//! What is new is no more readable than what it is made from.

use std::{
    fs::{File, Metadata},
    io,
    os::unix::fs::{MetadataExt, fchown},
    path::Path,
};

use xattr::FileExt;

use super::ownership::{ACL, MODE_BITS, for_owner_alone, set_mode};

const READ: u32 = 0o4;
const ENTER: u32 = 0o1;

/// Who may read some data, beside its owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Readers {
    /// Nobody.
    Owner,
    /// The members of this group.
    Group(u32),
    /// Whoever the umask allows.
    #[default]
    Everyone,
}

impl Readers {
    /// Those who may read a regular file, or enter a folder. The mode of a pipe or a device says
    /// nothing of its data.
    pub fn of(found: &Metadata, path: &Path) -> Self {
        let right = match found.file_type() {
            kind if kind.is_file() => READ,
            kind if kind.is_dir() => ENTER,
            _ => return Self::Everyone,
        };
        let is_for_group = found.mode() >> 3 & right != 0;
        let is_for_others = found.mode() & right != 0;
        match xattr::get_deref(path, ACL).ok().flatten() {
            Some(acl) if grants_to_all(&acl, right) => Self::Everyone,
            None if is_for_group && is_for_others => Self::Everyone,
            None if is_for_group => Self::Group(found.gid()),
            _ => Self::Owner,
        }
    }

    /// What is absent gives no data, and so limits nothing.
    pub(crate) fn at(path: &Path) -> Self {
        path.metadata()
            .map_or(Self::Everyone, |found| Self::of(&found, path))
    }

    /// Those who may read both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, narrower) | (narrower, Self::Everyone) => narrower,
            _ if self == other => self,
            _ => Self::Owner,
        }
    }

    /// The part of a mode that a new file or folder is created with. `admit_to` must follow.
    pub(crate) fn limit(self, mode: u32) -> u32 {
        mode & match self {
            Self::Owner => 0o700,
            Self::Group(_) => 0o770,
            Self::Everyone => 0o777,
        }
    }

    /// Takes from an empty folder whatever a new one would not have had.
    pub(crate) fn narrow(self, folder: &File) -> io::Result<()> {
        let mode = folder.metadata()?.mode() & MODE_BITS;
        set_mode(folder, mode & !0o777 | self.limit(mode))?;
        self.admit_to(folder)
    }

    /// Makes the group bits of a new file or folder count for the right group, or else for nobody.
    pub(crate) fn admit_to(self, new: &File) -> io::Result<()> {
        let Self::Group(group) = self else {
            return Ok(());
        };
        // Those bits would also open an inherited ACL to everybody whom it names.
        let has_acl = new.get_xattr(ACL).is_ok_and(|acl| acl.is_some());
        if !has_acl && fchown(new, None, Some(group)).is_ok() {
            return Ok(());
        }
        set_mode(new, for_owner_alone(new.metadata()?.mode() & MODE_BITS))
    }
}

/// After a header of four bytes, each entry has eight, of which the third holds its rights.
fn grants_to_all(acl: &[u8], right: u32) -> bool {
    let (entries, _) = acl.get(4..).unwrap_or_default().as_chunks::<8>();
    entries.iter().all(|entry| u32::from(entry[2]) & right != 0)
}
