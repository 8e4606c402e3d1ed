//! The files of a scan, in as little memory as their names allow.

use std::{cmp::Reverse, ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};

use sha2::{Digest, Sha256};

/// Stands for a digest of any length, or for a run of them.
pub type Key = [u8; 32];

pub fn key_of(digest: &[u8]) -> Key {
    let mut key = Key::default();
    match key.get_mut(..digest.len()) {
        Some(start) => start.copy_from_slice(digest),
        None => key = Sha256::digest(digest).into(),
    }
    key
}

#[derive(Clone, Copy)]
pub struct Record {
    pub size_bytes: u64,
    /// Files of one size are the same if their keys are.
    pub key: Key,
    /// Whether the key is that of its only chunk.
    pub is_one_chunk: bool,
    name_start: usize,
    name_len: u32,
}

impl Record {
    pub fn contents(&self) -> (u64, Key) {
        (self.size_bytes, self.key)
    }
}

/// Empty files count, and have no record.
#[derive(Default)]
pub struct Found {
    /// The number of files.
    pub file_count: u64,
    /// Their size.
    pub size_bytes: u64,
    names: Vec<u8>,
    pub(super) records: Vec<Record>,
}

/// Files with the same contents.
#[derive(Debug)]
pub struct Identical<'a> {
    /// The size of each.
    pub size_bytes: u64,
    /// Two or more.
    pub paths: Vec<&'a Path>,
}

impl Identical<'_> {
    /// What keeping only one would save.
    pub fn saved_bytes(&self) -> u64 {
        self.size_bytes * (self.paths.len() as u64 - 1)
    }
}

impl Found {
    pub(super) fn add(&mut self, path: &Path, size_bytes: u64, key: Key, is_one_chunk: bool) {
        self.file_count += 1;
        self.size_bytes += size_bytes;
        if size_bytes == 0 {
            return;
        }
        let name = path.as_os_str().as_bytes();
        self.records.push(Record {
            size_bytes,
            key,
            is_one_chunk,
            name_start: self.names.len(),
            name_len: name.len() as u32,
        });
        self.names.extend_from_slice(name);
    }

    pub(super) fn path_of(&self, record: &Record) -> &Path {
        let name = &self.names[record.name_start..][..record.name_len as usize];
        Path::new(OsStr::from_bytes(name))
    }

    /// Puts equal files side by side, in the order in which they were found.
    pub(super) fn sort_by_contents(&mut self) {
        self.records
            .sort_unstable_by_key(|record| (record.contents(), record.name_start));
    }

    /// After sorting by contents: the files of each.
    pub(super) fn groups(&self) -> impl Iterator<Item = &[Record]> {
        self.records
            .chunk_by(|one, next| one.contents() == next.contents())
    }

    /// Keeps the files that are like another, in the order in which they were found.
    pub(super) fn keep_shared(&mut self) {
        self.sort_by_contents();
        let is_shared: Vec<_> = self
            .groups()
            .flat_map(|group| std::iter::repeat_n(group.len() > 1, group.len()))
            .collect();
        let mut is_shared = is_shared.into_iter();
        self.records.retain(|_| is_shared.next() == Some(true));
        self.records
            .sort_unstable_by_key(|record| record.name_start);
    }

    /// The largest saving comes first.
    pub fn identical(&self) -> Vec<Identical<'_>> {
        let shared = self.groups().filter(|group| group.len() > 1);
        let mut groups: Vec<_> = shared
            .map(|group| Identical {
                size_bytes: group[0].size_bytes,
                paths: group.iter().map(|record| self.path_of(record)).collect(),
            })
            .collect();
        groups.sort_unstable_by_key(|group| (Reverse(group.saved_bytes()), group.paths[0]));
        groups
    }
}
