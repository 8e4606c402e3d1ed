//! Pruning a folder, around the claims in it.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    fs::{self, File, TryLockError},
    io::{self, Read},
    path::Path,
    time::{Duration, SystemTime},
};

use super::{
    folder_claims::CLAIM,
    interface::{ListedChunk, NOTES, Pruning, decode_ids},
};
use crate::{ChunkId, Error, error::unless_absent, staged::folder_of};

/// An `add` waits for no more deletions than these.
const DELETIONS_AT_ONCE: usize = 256;

pub struct FolderPruning<'a> {
    root: &'a Path,
    folder: File,
    cutoff: SystemTime,
    /// The claims that count. Each stays open, so it can be read to its end after it is removed.
    claims: HashMap<OsString, File>,
    claimed: HashSet<ChunkId>,
}

impl<'a> FolderPruning<'a> {
    pub fn begin(root: &'a Path, grace: Duration) -> io::Result<Self> {
        let mut pruning = Self {
            root,
            folder: File::open(root)?,
            cutoff: SystemTime::now()
                .checked_sub(grace)
                .unwrap_or(SystemTime::UNIX_EPOCH),
            claims: HashMap::new(),
            claimed: HashSet::new(),
        };
        pruning.locked(|this| this.read_claims(true))?;
        Ok(pruning)
    }

    fn locked<T>(&mut self, work: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<T> {
        self.folder.lock()?;
        let done = work(self);
        self.folder.unlock().and(done)
    }

    fn read_claims(&mut self, keeps_expired: bool) -> io::Result<()> {
        let listing = unless_absent(fs::read_dir(self.root.join(NOTES)))?;
        for entry in listing.into_iter().flatten() {
            let entry = entry?;
            let is_claim = entry.file_type()?.is_file()
                && entry
                    .file_name()
                    .as_encoded_bytes()
                    .starts_with(CLAIM.as_bytes());
            if !is_claim || self.claims.contains_key(&entry.file_name()) {
                continue;
            }
            let Some(file) = unless_absent(File::open(entry.path()))? else {
                continue;
            };
            let is_live = match file.try_lock_shared() {
                Ok(()) => false,
                Err(TryLockError::WouldBlock) => true,
                Err(TryLockError::Error(error)) => return Err(error),
            };
            if is_live || self.is_recent(file.metadata()?.modified()?) {
                self.claims.insert(entry.file_name(), file);
            } else if !keeps_expired {
                let _ = fs::remove_file(entry.path());
            }
        }
        for mut file in self.claims.values() {
            let mut claim = Vec::new();
            file.read_to_end(&mut claim)?;
            self.claimed.extend(decode_ids(&claim));
        }
        Ok(())
    }

    /// Returns whether the chunk was to go. An `add` that has come and gone has given it a new time.
    fn delete_one(&self, chunk: &ListedChunk, is_dry_run: bool) -> io::Result<bool> {
        let path = self.root.join(chunk.id.path_in(chunk.form));
        let Some(file) = unless_absent(path.symlink_metadata())? else {
            return Ok(false);
        };
        let is_due = !self.is_recent(file.modified()?) && !self.claimed.contains(&chunk.id);
        if is_due && !is_dry_run {
            fs::remove_file(&path)?;
            // This fails while the folder holds anything else.
            let _ = fs::remove_dir(folder_of(&path));
        }
        Ok(is_due)
    }

    fn list_folder(&self, name: &str, each: &mut dyn FnMut(ListedChunk)) -> io::Result<()> {
        // Another prune may have removed it.
        let listing = unless_absent(fs::read_dir(self.root.join(name)))?;
        for entry in listing.into_iter().flatten() {
            let entry = entry?;
            if let Some((id, form)) =
                ChunkId::at_path(&format!("{name}/{}", entry.file_name().display()))
                && let Some(file) = unless_absent(entry.metadata())?.filter(fs::Metadata::is_file)
            {
                each(ListedChunk {
                    id,
                    form,
                    stored_bytes: file.len(),
                    modified: file.modified()?,
                });
            }
        }
        Ok(())
    }
}

impl Pruning for FolderPruning<'_> {
    fn is_recent(&self, time: SystemTime) -> bool {
        time > self.cutoff
    }

    fn list(&mut self, each: &mut dyn FnMut(ListedChunk)) -> Result<(), Error> {
        for entry in fs::read_dir(self.root).map_err(Error::at(self.root))? {
            let entry = entry.map_err(Error::at(self.root))?;
            let name = entry.file_name().into_string().unwrap_or_default();
            let is_of_chunks = name.len() == 4 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
            if is_of_chunks && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.list_folder(&name, each)
                    .map_err(Error::at(&entry.path()))?;
            }
        }
        Ok(())
    }

    fn delete(
        &mut self,
        mut chunks: Vec<ListedChunk>,
        is_dry_run: bool,
    ) -> Result<Vec<ListedChunk>, Error> {
        let mut deleted = Vec::new();
        loop {
            let turn = chunks.split_off(chunks.len().saturating_sub(DELETIONS_AT_ONCE));
            let done = self.locked(|this| {
                this.read_claims(is_dry_run)?;
                for chunk in turn {
                    deleted.extend(this.delete_one(&chunk, is_dry_run)?.then_some(chunk));
                }
                Ok(())
            });
            done.map_err(Error::at(self.root))?;
            if chunks.is_empty() {
                return Ok(deleted);
            }
        }
    }
}
