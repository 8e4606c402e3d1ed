//! Owners, groups and modes.

use std::{
    fs::{File, Permissions},
    io,
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
};

/// The extended attribute that holds a POSIX ACL. With one, the mode's group bits are only a mask.
pub const ACL: &str = "system.posix_acl_access";
/// The bits of a mode that `chmod` sets.
pub const MODE_BITS: u32 = 0o7777;
pub const SET_USER: u32 = 0o4000;
pub const SET_GROUP: u32 = 0o2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ownership {
    pub user: u32,
    pub group: u32,
}

impl Ownership {
    pub fn of(found: &impl MetadataExt) -> Self {
        Self {
            user: found.uid(),
            group: found.gid(),
        }
    }

    /// Returns what the file has afterwards. Only root may give a file away, but a member may
    /// choose its group.
    pub fn give_to(self, file: &File) -> io::Result<Self> {
        let own = Self::of(&file.metadata()?);
        if own == self {
            return Ok(own);
        }
        let _ = fchown(file, Some(self.user), Some(self.group))
            .or_else(|_| fchown(file, None, Some(self.group)));
        Ok(Self::of(&file.metadata()?))
    }
}

/// The mode for a file that is in another group than was meant. Anybody may then count as a member
/// or as another, so both get only the rights that both had.
pub fn for_another_group(mode: u32) -> u32 {
    let common = mode >> 3 & mode & 0o7;
    mode & !(SET_GROUP | 0o077) | common << 3 | common
}

pub fn for_owner_alone(mode: u32) -> u32 {
    mode & !(SET_GROUP | 0o077)
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    if file.metadata()?.mode() & MODE_BITS == mode {
        return Ok(());
    }
    file.set_permissions(Permissions::from_mode(mode))
}
