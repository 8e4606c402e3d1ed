//! Whether a file has changed.

use std::{fs::Metadata, os::unix::fs::MetadataExt};

/// What a write changes. A program can set the time of modification back, but not that of the change.
#[derive(PartialEq)]
pub struct Version {
    pub(crate) size_bytes: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Version {
    /// Two differ if the file was written between them.
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            size_bytes: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}
