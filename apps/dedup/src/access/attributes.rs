//! What a file hands on to the one that replaces it.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    fs::File,
    io::{self, ErrorKind},
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::Path,
};

use xattr::FileExt;

use super::ownership::{
    ACL, MODE_BITS, Ownership, SET_GROUP, SET_USER, for_another_group, for_owner_alone, set_mode,
};

const CAPABILITIES: &str = "security.capability";
/// The kernel's own digests of the old contents.
const OF_CONTENTS: [&str; 2] = ["security.ima", "security.evm"];

/// A file's owner, group, mode, ACL and extended attributes.
pub struct Attributes {
    ownership: Ownership,
    mode: u32,
    /// A value is `None` if it may not be read.
    extended: BTreeMap<OsString, Option<Vec<u8>>>,
}

impl Attributes {
    pub fn of(path: &Path) -> io::Result<Self> {
        let found = path.metadata()?;
        let names = match xattr::list_deref(path) {
            Err(error) if error.kind() == ErrorKind::Unsupported => Vec::new(),
            listed => listed?.collect(),
        };
        let with_value = |name: OsString| {
            let value = xattr::get_deref(path, &name).ok().flatten();
            (name, value)
        };
        Ok(Self {
            ownership: Ownership::of(&found),
            mode: found.mode() & MODE_BITS,
            extended: names
                .into_iter()
                .filter(|name| !OF_CONTENTS.iter().any(|stale| name == stale))
                .map(with_value)
                .collect(),
        })
    }

    /// Comes after the last write, since a write clears set-ID bits and capabilities. Returns what
    /// could not be kept, in words. Nobody gains access by such a loss.
    pub fn give_to(&self, file: &File) -> io::Result<Vec<String>> {
        let mut lost = Vec::new();
        let mut mode = self.mode;
        let ownership = self.ownership.give_to(file)?;
        let has_group = ownership.group == self.ownership.group;
        if ownership != self.ownership {
            let Ownership { user, group } = self.ownership;
            lost.push(format!("its owner and group, {user}:{group}"));
        }
        if ownership.user != self.ownership.user {
            mode &= !SET_USER;
        }
        if !has_group {
            mode = for_another_group(mode);
        }

        // The folder may have given it an ACL that the old file did not have.
        if file.get_xattr(ACL).is_ok_and(|acl| acl.is_some()) {
            file.remove_xattr(ACL)?;
        }
        // An ACL goes last, since it may take away the right to set the others.
        let (acls, others) = self
            .extended
            .iter()
            .partition::<Vec<_>, _>(|(name, _)| is_acl(name));
        for (name, value) in others.into_iter().chain(acls) {
            // In another group, an ACL would let other people in.
            let value = value.as_ref().filter(|_| has_group || !is_acl(name));
            if value.is_some_and(|value| set_extended(file, name, value)) {
                continue;
            }
            lost.push(match is_acl(name) {
                true => "its ACL".into(),
                false => format!("its attribute {name:?}"),
            });
            if is_acl(name) || is_label(name) {
                mode = for_owner_alone(mode);
            }
        }

        set_mode(file, mode)?;
        let given = file.metadata()?.mode() & MODE_BITS;
        if given != self.mode {
            lost.push(format!("its mode, {:o}, which is now {given:o}", self.mode));
        }
        Ok(lost)
    }

    /// Gives the same file back what writing to it has cleared. Returns what it could not, in words.
    pub fn undo_writes(&self, file: &File) -> io::Result<Vec<String>> {
        let mut lost = Vec::new();
        if let Some(Some(value)) = self.extended.get(OsStr::new(CAPABILITIES))
            && !set_extended(file, CAPABILITIES.as_ref(), value)
        {
            lost.push("its capabilities".into());
        }
        let mode = file.metadata()?.mode() & MODE_BITS;
        let wanted = mode | self.mode & (SET_USER | SET_GROUP);
        let _ = set_mode(file, wanted);
        if file.metadata()?.mode() & MODE_BITS != wanted {
            lost.push(format!("its mode, {wanted:o}, which is now {mode:o}"));
        }
        Ok(lost)
    }
}

/// Returns whether the file has that value now. A label may be right without the right to set it.
fn set_extended(file: &File, name: &OsStr, value: &[u8]) -> bool {
    file.get_xattr(name).ok().flatten().as_deref() == Some(value)
        || file.set_xattr(name, value).is_ok()
}

/// POSIX's, or that of NFS.
fn is_acl(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b"system.")
}

/// A security module's word on who may read the file.
fn is_label(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b"security.") && name != CAPABILITIES
}
