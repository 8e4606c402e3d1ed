//! An index or a restored file on its way to its name.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use crate::{
    access::{Attributes, Readers},
    error::unless_absent,
    staged::{READ_WRITE, Staged, sync_folder_of},
};

/// It takes over the attributes of the file that it replaces. Without one, it is for its readers.
pub struct NewFile {
    staged: Staged,
    path: PathBuf,
    old: Option<Attributes>,
}

impl NewFile {
    pub fn begin(path: &Path, readers: Readers) -> io::Result<Self> {
        let old = unless_absent(Attributes::of(path))?;
        let readers = if old.is_some() {
            Readers::Owner
        } else {
            readers
        };
        let staged = Staged::beside(path, readers.limit(READ_WRITE))?;
        readers.admit_to(staged.file())?;
        Ok(Self {
            staged,
            path: path.into(),
            old,
        })
    }

    pub fn file(&self) -> &File {
        self.staged.file()
    }

    /// Returns false, and changes nothing, if the name is taken.
    pub fn create(self) -> io::Result<bool> {
        self.file().sync_all()?;
        let is_created = self.staged.create(&self.path)?;
        sync_folder_of(&self.path).map(|()| is_created)
    }

    /// `warn` hears of each attribute that could not be kept.
    pub fn replace(self, warn: fn(&str)) -> io::Result<()> {
        // They may have been narrowed during a long restore.
        if let Some(old) = Attributes::of(&self.path).ok().or(self.old) {
            for lost in old.give_to(self.staged.file())? {
                warn(&format!("{}: cannot keep {lost}", self.path.display()));
            }
        }
        self.staged.file().sync_all()?;
        self.staged.replace(&self.path)?;
        sync_folder_of(&self.path)
    }
}
