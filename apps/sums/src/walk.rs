//! Sorts what a walk finds, since a bucket's listing need not be in byte order.

use std::path::Path;

use anyhow::Result;
use hashlane_files::{Aside, ListedFile, Step, as_folder};
use hashlane_storage::cause;
use serde::{Deserialize, Serialize};

use crate::{
    finding::Progress,
    sorter::{Sorted, Sorter},
};

/// What is in the folders, and has no digest.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct PassedOver {
    /// Links to a folder, to no file, or out of a source.
    pub links: u64,
    /// Pipes, sockets and devices.
    pub special_files: u64,
}

impl PassedOver {
    pub(crate) fn add(&mut self, more: Self) {
        self.links = self.links.saturating_add(more.links);
        self.special_files = self.special_files.saturating_add(more.special_files);
    }
}

/// What a listing says of a file.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub size_bytes: Option<u64>,
    pub e_tag: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum Entry {
    File(Listing),
    /// With the cause. Its key ends in a slash, and so comes right before those below it.
    Unlistable(String),
}

/// Takes the steps of a walk.
#[derive(Default)]
pub(crate) struct Walk {
    entries: Sorter<Entry>,
    pub passed_over: PassedOver,
}

impl Walk {
    /// A file without a key is left out. Returns what the caller should hear at once.
    pub fn add(
        &mut self,
        step: Step<ListedFile, Aside>,
        key_of: impl Fn(&Path) -> Option<Vec<u8>>,
    ) -> Result<Option<Progress>> {
        match step {
            Step::File(ListedFile {
                path,
                size_bytes,
                e_tag,
            }) => {
                if let Some(key) = key_of(&path) {
                    self.entries
                        .push(&key, &Entry::File(Listing { size_bytes, e_tag }))?;
                }
            }
            Step::Note(Aside::Unlistable(path, error)) => {
                let key = as_folder(&key_of(&path).unwrap_or_default());
                self.entries.push(&key, &Entry::Unlistable(cause(&error)))?;
            }
            Step::Note(Aside::Output(path)) => return Ok(Some(Progress::Output(path))),
            Step::Note(Aside::Links(count)) => self.passed_over.links += count,
            Step::Note(Aside::SpecialFiles(count)) => self.passed_over.special_files += count,
        }
        Ok(None)
    }

    pub fn finish(self) -> Result<Walked> {
        Ok(Walked {
            entries: self.entries.finish()?,
            unlistable: None,
        })
    }
}

/// Answers for one key after another, in their order.
pub(crate) struct Walked {
    entries: Sorted<Entry>,
    /// The last folder that could not be listed, and why.
    unlistable: Option<(Vec<u8>, String)>,
}

/// What a walk has found under a key.
pub(crate) enum Sighting {
    File(Listing),
    Nothing,
    /// A folder that could not be listed, for this cause.
    Unlistable(String),
    /// It would lie in such a folder.
    Hidden(String),
}

impl Walked {
    pub fn key(&self) -> Option<&[u8]> {
        self.entries.key()
    }

    pub fn take(&mut self, key: &[u8]) -> Result<Sighting> {
        // Folders that overlap give a name twice.
        Ok(match (self.entries.take(key)?.pop(), &self.unlistable) {
            (Some(Entry::File(listing)), _) => Sighting::File(listing),
            (Some(Entry::Unlistable(cause)), _) => {
                self.unlistable = Some((key.into(), cause.clone()));
                Sighting::Unlistable(cause)
            }
            (None, Some((folder, cause))) if key.starts_with(folder) => {
                Sighting::Hidden(cause.clone())
            }
            (None, _) => Sighting::Nothing,
        })
    }
}
