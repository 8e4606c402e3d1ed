//! Claims in a folder.
//!
//! An `add` appends its claims to a file, which it keeps locked while it lives. It holds the store's
//! folder locked while it appends, and a prune does while it reads the claims and deletes some chunks.
//! At its end the `add` gives its chunks the present time, which takes the place of its claims.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Read, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rustix::fs::{AtFlags, Timespec, Timestamps, UTIME_NOW, futimens, utimensat};

use super::interface::{Claims, Listed, Pruning, decode_claim, encode_claim};
use crate::{ChunkId, Error};

/// The folder of the claims, which exists only while it holds one.
const CLAIMS: &str = ".hashlane";
/// An `add` waits for no more deletions than these.
const DELETIONS_AT_ONCE: usize = 256;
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
    warn: fn(&str),
    state: Option<State>,
    ids: Vec<ChunkId>,
}

struct State {
    folder: File,
    /// Without the right to write one, the folder stays locked instead.
    claim: Option<(File, PathBuf)>,
}

impl<'a> FolderClaims<'a> {
    pub fn new(root: &'a Path, warn: fn(&str)) -> Self {
        Self {
            root,
            warn,
            state: None,
            ids: Vec::new(),
        }
    }

    fn append(&mut self, ids: &[ChunkId]) -> io::Result<()> {
        let state = match &mut self.state {
            Some(state) => state,
            none => {
                fs::create_dir_all(self.root)?;
                let folder = File::open(self.root)?;
                // Where a file system has no locks, a prune cannot run either.
                let _ = folder.lock_shared();
                let claim = create_claim(self.root)?;
                if claim.is_none() {
                    let place = self.root.join(CLAIMS);
                    (self.warn)(&format!(
                        "{}: cannot be written, so no prune must run beside this add",
                        place.display()
                    ));
                }
                none.insert(State { claim, folder })
            }
        };
        if let Some((file, _)) = &mut state.claim {
            let _ = state.folder.lock_shared();
            let written = file.write_all(&encode_claim(ids));
            let _ = state.folder.unlock();
            written?;
        }
        Ok(())
    }
}

fn create_claim(root: &Path) -> io::Result<Option<(File, PathBuf)>> {
    let folder = root.join(CLAIMS);
    let path = folder.join(format!("add-{:032x}", fastrand::u128(..)));
    loop {
        // Whoever may write to the store must be able to claim, whoever came first.
        let created = match fs::create_dir(&folder) {
            Ok(()) => root.metadata().map(|like| {
                let _ = chown(&folder, Some(like.uid()), Some(like.gid()));
                let _ = fs::set_permissions(&folder, like.permissions());
            }),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            Err(error) => Err(error),
        };
        match created.and_then(|()| File::create_new(&path)) {
            Ok(file) => {
                let _ = (
                    file.lock(),
                    file.set_permissions(fs::Permissions::from_mode(0o644)),
                );
                return Ok(Some((file, path)));
            }
            // Another `add` has just removed the folder.
            Err(error)
                if error.kind() == ErrorKind::NotFound && !folder.is_symlink() && root.is_dir() => {
            }
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                ) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(error),
        }
    }
}

fn remove_claim(path: &Path) {
    let _ = fs::remove_file(path).and_then(|()| fs::remove_dir(path.with_file_name("")));
}

impl Claims for FolderClaims<'_> {
    fn claim(&mut self, ids: &[ChunkId]) -> Result<(), Error> {
        self.ids.extend(ids);
        self.append(ids).map_err(Error::at(self.root))
    }

    /// A claim holds for as long as its process lives.
    fn confirm(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn release(&mut self) {
        let Some(State { folder, claim }) = &mut self.state else {
            return;
        };
        let touch =
            |id: &ChunkId| utimensat(&*folder, id.relative_path(), &NOW, AtFlags::empty()).is_ok();
        let are_touched = self.ids.iter().filter(|id| touch(id)).count() == self.ids.len();
        if let Some((file, path)) = claim.take() {
            let _ = folder.lock_shared();
            match are_touched {
                true => remove_claim(&path),
                // Some are another user's, so the claim stays for a prune's grace.
                false => _ = futimens(&file, &NOW),
            }
            let _ = folder.unlock();
        }
    }
}

impl Drop for FolderClaims<'_> {
    fn drop(&mut self) {
        if let Some(State {
            claim: Some((_, path)),
            ..
        }) = &self.state
        {
            remove_claim(path);
        }
    }
}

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
        let listing = unless_absent(fs::read_dir(self.root.join(CLAIMS)))?;
        for entry in listing.into_iter().flatten() {
            let entry = entry?;
            let is_claim = entry.file_type()?.is_file()
                && entry.file_name().as_encoded_bytes().starts_with(b"add-");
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
            if is_live || file.metadata()?.modified()? > self.cutoff {
                self.claims.insert(entry.file_name(), file);
            } else if !keeps_expired {
                remove_claim(&entry.path());
            }
        }
        for mut file in self.claims.values() {
            let mut claim = Vec::new();
            file.read_to_end(&mut claim)?;
            self.claimed.extend(decode_claim(&claim));
        }
        Ok(())
    }

    /// Returns whether the chunk was to go. An `add` that has come and gone has given it a new time.
    fn delete_one(&self, chunk: &Listed, is_dry_run: bool) -> io::Result<bool> {
        let path = self.root.join(chunk.id.path_in(chunk.form));
        let Some(file) = unless_absent(path.symlink_metadata())? else {
            return Ok(false);
        };
        let is_due = file.modified()? <= self.cutoff && !self.claimed.contains(&chunk.id);
        if is_due && !is_dry_run {
            fs::remove_file(path)?;
        }
        Ok(is_due)
    }

    fn list_folder(&self, name: &str, each: &mut dyn FnMut(Listed)) -> io::Result<()> {
        for entry in fs::read_dir(self.root.join(name))? {
            let entry = entry?;
            if let Some((id, form)) =
                ChunkId::at_path(&format!("{name}/{}", entry.file_name().display()))
                && let Some(file) = unless_absent(entry.metadata())?.filter(fs::Metadata::is_file)
            {
                each(Listed {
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
    fn list(&mut self, each: &mut dyn FnMut(Listed)) -> Result<(), Error> {
        for entry in fs::read_dir(self.root).map_err(Error::at(self.root))? {
            let entry = entry.map_err(Error::at(self.root))?;
            let name = entry.file_name().into_string().unwrap_or_default();
            let is_of_chunks = name.len() == 4 && name.bytes().all(|it| it.is_ascii_hexdigit());
            if is_of_chunks && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.list_folder(&name, each)
                    .map_err(Error::at(&entry.path()))?;
            }
        }
        Ok(())
    }

    fn delete(&mut self, mut chunks: Vec<Listed>, is_dry_run: bool) -> Result<Vec<Listed>, Error> {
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

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
