//! A store on a file system.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, ErrorKind, Read, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
    sync::OnceLock,
    thread,
    time::{Duration, SystemTime},
};

use bytes::Bytes;
use hashlane_storage::Presence;
use hashlane_storage::is_shortage;
use rustix::{
    fs::{OFlags, syncfs},
    io::Errno,
};

use super::{
    folder_claims::FolderClaims,
    folder_pruning::FolderPruning,
    interface::{Claims, Held, NOTES, Pruning, ReadStore, Store},
};
use crate::{
    ChunkFlaw, ChunkId, Entry, Error,
    access::{Readers, StoreAccess},
    compression::{is_complete, max_frame_bytes},
    error::unless_absent,
    id::ChunkForm,
    staged::{Staged, folder_of, sync_folder_of},
};

/// A prune removes a folder that it has emptied, even as a writer turns to it.
const WRITE_TRIES: usize = 8;

/// A folder of chunks.
pub struct Folder {
    root: PathBuf,
    access: OnceLock<StoreAccess>,
}

/// How a file gets its name in the store.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Placing {
    /// One that is there stays, and a later `sync` makes it durable.
    New,
    /// Its contents are durable before it has the name.
    Durable,
    /// As that, and it replaces one that is there. Another writer's index may by now rely on a
    /// durable copy, which an unsynced one must never replace.
    Replacing,
}

impl Folder {
    /// Touches nothing yet.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into(),
            access: OnceLock::new(),
        }
    }

    fn note(&self, name: &str) -> PathBuf {
        self.root.join(NOTES).join(name)
    }

    fn access(&self) -> io::Result<StoreAccess> {
        if let Some(access) = self.access.get() {
            return Ok(*access);
        }
        let access = StoreAccess::of(&self.root)?;
        Ok(*self.access.get_or_init(|| access))
    }

    fn write(&self, path: &Path, contents: &[u8], placing: Placing) -> io::Result<()> {
        for _ in 1..WRITE_TRIES {
            if unless_absent(self.try_write(path, contents, placing))?.is_some() {
                return Ok(());
            }
        }
        self.try_write(path, contents, placing)
    }

    fn try_write(&self, path: &Path, contents: &[u8], placing: Placing) -> io::Result<()> {
        let access = self.access()?;
        access.create_folder(folder_of(path))?;
        let staged = Staged::beside(path, access.file_mode())?;
        access.give_to_file(staged.file())?;
        staged.file().write_all(contents)?;
        if placing != Placing::New {
            staged.file().sync_all()?;
        }
        match placing {
            Placing::Replacing => staged.replace(path),
            _ => match staged.create(path)? || path.exists() {
                true => Ok(()),
                // A link that leads nowhere has its name.
                false => self.try_write(path, contents, Placing::Replacing),
            },
        }
    }

    fn read(&self, entry: &Entry, form: ChunkForm) -> Result<Result<Bytes, ChunkFlaw>, Error> {
        let path = self.root.join(entry.id.path_in(form));
        match read_frame(&path, entry.size_bytes) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Err(ChunkFlaw::Missing)),
            // A bad sector costs one chunk, which a repair can rewrite.
            Err(error) if Errno::from_io_error(&error) == Some(Errno::IO) => {
                Ok(Err(ChunkFlaw::Unreadable("the disk cannot read it".into())))
            }
            read => read.map_err(Error::at(&path)),
        }
    }

    fn get_one(&self, entry: &Entry) -> Result<Result<Held, ChunkFlaw>, Error> {
        for form in ChunkForm::ALL {
            return Ok(match self.read(entry, form) {
                Ok(Err(ChunkFlaw::Missing)) => continue,
                Ok(read) => read.map(|data| Held { form, data }),
                Err(Error::File(_, error)) if !is_shortage(&error) => {
                    Err(ChunkFlaw::Refused(error.kind().to_string()))
                }
                Err(error) => return Err(error),
            });
        }
        Ok(Err(ChunkFlaw::Missing))
    }

    /// No chunk is to blame if the folder itself cannot be entered.
    fn check(&self) -> Result<(), Error> {
        fs::metadata(self.root.join("."))
            .map(drop)
            .map_err(Error::at(&self.root))
    }
}

impl ReadStore for Folder {
    fn get(&self, entries: &[Entry]) -> Result<Vec<Result<Held, ChunkFlaw>>, Error> {
        self.check()?;
        entries.iter().map(|entry| self.get_one(entry)).collect()
    }

    fn look(&self, entries: &[Entry]) -> Result<Vec<Presence>, Error> {
        self.check()?;
        let size = |entry: &Entry, form| {
            Some(
                self.root
                    .join(entry.id.path_in(form))
                    .metadata()
                    .ok()?
                    .len(),
            )
        };
        Ok(entries
            .iter()
            .map(|entry| {
                ChunkForm::ALL
                    .into_iter()
                    .find_map(|form| size(entry, form))
                    .map_or(Presence::Missing, Presence::Sized)
            })
            .collect())
    }

    fn concurrency(&self) -> usize {
        thread::available_parallelism().map_or(1, usize::from)
    }

    fn is_local(&self) -> bool {
        true
    }

    fn readers(&self) -> Readers {
        Readers::at(&self.root)
    }
}

impl Store for Folder {
    fn create(&self, readers: Readers) -> Result<bool, Error> {
        let create = || {
            if self.root.is_dir() {
                // An empty folder is no store yet. Another user's stays as it is.
                let is_empty =
                    fs::read_dir(&self.root).is_ok_and(|mut names| names.next().is_none());
                return Ok(is_empty && readers.narrow(&File::open(&self.root)?).is_ok());
            }
            fs::create_dir_all(folder_of(&self.root))?;
            // Without a final `.`, which `mkdir` refuses.
            let root: PathBuf = self.root.components().collect();
            match DirBuilder::new().mode(readers.limit(0o777)).create(root) {
                // Another writer came first.
                Err(_) if self.root.is_dir() => return Ok(false),
                created => created?,
            }
            readers.admit_to(&File::open(&self.root)?).map(|()| true)
        };
        create().map_err(Error::at(&self.root))
    }

    fn frame(&self, entry: &Entry) -> Result<Result<Bytes, ChunkFlaw>, Error> {
        self.read(entry, ChunkForm::Compressed)
    }

    fn has(&self, entry: &Entry) -> Result<Result<(), ChunkFlaw>, Error> {
        // A power cut can keep a file's name and lose its end.
        Ok(self.frame(entry)?.and_then(|frame| {
            is_complete(&frame, entry.size_bytes)
                .then_some(())
                .ok_or_else(|| ChunkFlaw::Unreadable("its frame is incomplete".into()))
        }))
    }

    fn put(&self, id: &ChunkId, frame: Vec<u8>, replace: bool) -> Result<(), Error> {
        let path = self.root.join(id.relative_path());
        let placing = if replace {
            Placing::Replacing
        } else {
            Placing::New
        };
        self.write(&path, &frame, placing).map_err(Error::at(&path))
    }

    /// One call in place of an fsync for each chunk and folder. It also covers reused chunks that
    /// a killed or concurrent writer has not synced.
    fn sync(&self) -> Result<(), Error> {
        let sync = || Ok(syncfs(File::open(&self.root)?)?);
        sync().map_err(Error::at(&self.root))
    }

    fn list_notes(&self, start: &str) -> Result<Vec<(String, SystemTime)>, Error> {
        let folder = self.root.join(NOTES);
        let list = || {
            let mut notes = Vec::new();
            for entry in unless_absent(fs::read_dir(&folder))?.into_iter().flatten() {
                let entry = entry?;
                let name = entry.file_name().into_string().unwrap_or_default();
                if name.starts_with(start)
                    && let Some(found) = unless_absent(entry.metadata())?
                    && found.is_file()
                {
                    notes.push((name, found.modified()?));
                }
            }
            Ok(notes)
        };
        list().map_err(Error::at(&folder))
    }

    fn read_note(&self, name: &str) -> Result<Option<Bytes>, Error> {
        let path = self.note(name);
        let contents = unless_absent(fs::read(&path)).map_err(Error::at(&path))?;
        Ok(contents.map(Bytes::from))
    }

    fn write_note(&self, name: &str, contents: Vec<u8>) -> Result<(), Error> {
        let path = self.note(name);
        self.write(&path, &contents, Placing::Durable)
            .and_then(|()| sync_folder_of(&path))
            .map_err(Error::at(folder_of(&path)))
    }

    fn remove_notes(&self, names: &[String]) -> Result<(), Error> {
        for path in names.iter().map(|name| self.note(name)) {
            unless_absent(fs::remove_file(&path)).map_err(Error::at(&path))?;
        }
        Ok(())
    }

    fn claims(&self) -> Box<dyn Claims + '_> {
        Box::new(FolderClaims::new(&self.root))
    }

    fn pruning(&self, grace: Duration) -> Result<Box<dyn Pruning + '_>, Error> {
        Ok(Box::new(
            FolderPruning::begin(&self.root, grace).map_err(Error::at(&self.root))?,
        ))
    }
}

fn read_frame(path: &Path, size_bytes: usize) -> io::Result<Result<Bytes, ChunkFlaw>> {
    // A pipe under a chunk's name must not hang the open.
    let no_wait = OFlags::NONBLOCK.bits().cast_signed();
    let file = File::options()
        .read(true)
        .custom_flags(no_wait)
        .open(path)?;
    let found = file.metadata()?;
    if !found.is_file() {
        return Ok(Err(ChunkFlaw::Unreadable(
            "it is not a regular file".into(),
        )));
    }
    if found.len() > max_frame_bytes(size_bytes) {
        return Ok(Err(ChunkFlaw::TooLong(size_bytes)));
    }
    let mut frame = Vec::with_capacity(found.len() as usize);
    file.take(found.len()).read_to_end(&mut frame)?;
    Ok(Ok(frame.into()))
}
