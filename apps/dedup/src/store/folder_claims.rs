//! Claims in a folder.
//!
//! An `add` appends its claims to a file, which it keeps locked while it lives. It holds the store's
//! folder locked while it appends, and a prune does while it reads the claims and deletes some chunks.
//! At its end the `add` gives its chunks the present time, which takes the place of its claims.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use hashlane_storage::cause;
use rustix::fs::{AtFlags, Timespec, Timestamps, UTIME_NOW, futimens, utimensat};

use super::interface::{Claims, NOTES, encode_ids};
use crate::{ChunkId, Error, access::StoreAccess};

/// A claim's name goes on with a random word.
pub const CLAIM: &str = "add-";
const NOW: Timestamps = {
    let now = Timespec {
        tv_sec: 0,
        tv_nsec: UTIME_NOW,
    };
    Timestamps {
        last_access: now,
        last_modification: now,
    }
};

pub struct FolderClaims<'a> {
    root: &'a Path,
    claim: Option<FolderClaim>,
    ids: Vec<ChunkId>,
}

struct FolderClaim {
    root: File,
    file: File,
    path: PathBuf,
}

impl FolderClaim {
    fn create(root_path: &Path) -> io::Result<Self> {
        let root = File::open(root_path)?;
        // Where a file system has no locks, a prune cannot run either.
        let _ = root.lock_shared();
        let access = StoreAccess::of(root_path)?;
        let notes = root_path.join(NOTES);
        access.create_folder(&notes)?;
        let path = notes.join(format!("{CLAIM}{:032x}", fastrand::u128(..)));
        let file = File::options()
            .write(true)
            .create_new(true)
            .mode(access.file_mode())
            .open(&path)?;
        let _ = file.lock();
        access.give_to_file(&file)?;
        Ok(Self { root, file, path })
    }
}

impl<'a> FolderClaims<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            claim: None,
            ids: Vec::new(),
        }
    }

    fn append(&mut self, ids: &[ChunkId]) -> io::Result<()> {
        let claim = match &mut self.claim {
            Some(claim) => claim,
            none => none.insert(FolderClaim::create(self.root)?),
        };
        let _ = claim.root.lock_shared();
        let written = claim.file.write_all(&encode_ids(ids));
        let _ = claim.root.unlock();
        written
    }
}

impl Claims for FolderClaims<'_> {
    fn claim(&mut self, ids: &[ChunkId]) -> Result<(), Error> {
        self.ids.extend(ids);
        self.append(ids).map_err(|error| {
            Error::Unsafe(format!(
                "{}: {}; an add must write its claims there, or a prune could delete its chunks",
                self.root.join(NOTES).display(),
                cause(&error)
            ))
        })
    }

    /// A claim holds for as long as its process lives.
    fn confirm(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn release(&mut self) {
        let Some(FolderClaim { root, file, path }) = self.claim.take() else {
            return;
        };
        let touch =
            |id: &ChunkId| utimensat(&root, id.relative_path(), &NOW, AtFlags::empty()).is_ok();
        let are_touched = self.ids.iter().filter(|id| touch(id)).count() == self.ids.len();
        let _ = root.lock_shared();
        match are_touched {
            true => _ = fs::remove_file(path),
            // Some are another user's, so the claim stays for a prune's grace.
            false => _ = futimens(&file, &NOW),
        }
    }
}

impl Drop for FolderClaims<'_> {
    fn drop(&mut self) {
        if let Some(claim) = &self.claim {
            let _ = fs::remove_file(&claim.path);
        }
    }
}
