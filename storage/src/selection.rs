//! Which names a listing gives, and what it knows of each.

use std::{ffi::OsStr, fs::Metadata, os::unix::ffi::OsStrExt, path::Path, sync::Arc};

use globset::{GlobBuilder, GlobSet};

use crate::FileError;

/// What to list.
#[derive(Clone, Default)]
pub struct Selection {
    /// What the names start with. For a folder, it ends in `/`.
    pub prefix: Vec<u8>,
    /// What the names come after.
    pub start_after: Vec<u8>,
    /// They see a name from the last `/` of the prefix on.
    pub exclusions: Exclusions,
    /// What becomes of symbolic links.
    pub links: Links,
    /// The file that the results go to. Its digest would be stale at once.
    pub output: Option<Metadata>,
    /// It lets a folder's listing drop a name before that takes any memory.
    pub filter: Option<Arc<NameFilter>>,
}

/// Says whether a name that is no folder's is wanted.
pub type NameFilter = dyn Fn(&[u8]) -> bool + Send + Sync;

/// A link to a folder is never followed, so no listing can loop.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Links {
    /// A link to a file stands for that file.
    #[default]
    ToFiles,
    /// Every link is left out.
    Skip,
}

impl Selection {
    /// The length of the folder that the listing starts in.
    pub(crate) fn folder_len(&self) -> usize {
        let last_slash = self.prefix.iter().rposition(|&byte| byte == b'/');
        last_slash.map_or(0, |position| position + 1)
    }
}

/// One step of a listing.
#[derive(Default)]
pub struct Names {
    /// In order.
    pub listed: Vec<Listed>,
    /// How many names the step has read, wanted or not.
    pub read_count: usize,
}

/// What a listing gives.
pub enum Listed {
    /// A file or an object.
    File(Entry),
    /// A folder whose names are unknown. Its own ends in `/`.
    Unlistable(Vec<u8>, FileError),
    /// A name that is not to be read.
    Skipped(Vec<u8>, Skipped),
}

impl Listed {
    /// Relative to the source.
    pub fn name(&self) -> &[u8] {
        match self {
            Self::File(Entry { name, .. }) | Self::Unlistable(name, _) | Self::Skipped(name, _) => {
                name
            }
        }
    }
}

/// Why a name is not to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skipped {
    /// It is a link that leads to no file, or out of the source.
    Link,
    /// It is a pipe, a socket or a device.
    Special,
    /// The results go there.
    Output,
    /// It was to be left out, or only shows that a folder exists.
    Unwanted,
}

/// The name of something to read.
#[derive(Clone)]
pub struct Entry {
    /// Relative to the source.
    pub name: Vec<u8>,
    /// Whether a listing has found it to be a regular file or an object.
    pub(crate) is_listed: bool,
    /// Only a bucket's listing tells it.
    pub size_bytes: Option<u64>,
    /// Likewise.
    pub e_tag: Option<String>,
}

impl Entry {
    /// A name that no listing has vouched for.
    pub fn named(name: Vec<u8>) -> Self {
        Self {
            name,
            is_listed: false,
            size_bytes: None,
            e_tag: None,
        }
    }

    /// A name that a listing has found to be a regular file or an object.
    pub fn listed(name: Vec<u8>) -> Self {
        Self {
            is_listed: true,
            ..Self::named(name)
        }
    }
}

/// Patterns, as a shell has them. `*` stays within one name, and `**` does not.
#[derive(Clone, Default)]
pub struct Exclusions(GlobSet);

impl Exclusions {
    /// A pattern matches the end of a path, from any of its names on. One that starts with `./`
    /// matches the whole path.
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Self, String> {
        let mut globs = Vec::new();
        for pattern in patterns.iter().map(AsRef::as_ref) {
            let trimmed = pattern.trim_end_matches('/');
            let unanchored = trimmed.trim_start_matches("./");
            if matches!(unanchored, "" | ".") || unanchored.starts_with('/') {
                return Err(format!(
                    "the pattern {pattern:?} matches nothing below the folder; write NAME, or ./NAME for its top only"
                ));
            }
            let before = if unanchored == trimmed { "**/" } else { "" };
            let glob = GlobBuilder::new(&format!("{before}{unanchored}"))
                .literal_separator(true)
                .build();
            globs.push(glob.map_err(|error| format!("the pattern {pattern:?}: {}", error.kind()))?);
        }
        GlobSet::new(globs)
            .map(Self)
            .map_err(|error| error.to_string())
    }

    /// Whether a pattern matches this very path, which is relative to the listed folder.
    pub(crate) fn name(&self, path: &[u8]) -> bool {
        !self.0.is_empty() && self.0.is_match(Path::new(OsStr::from_bytes(path)))
    }

    /// Whether a pattern matches it, or one of the folders that it lies in.
    pub fn cover(&self, path: &[u8]) -> bool {
        let mut ends = (1..=path.len()).filter(|&end| matches!(path.get(end), None | Some(b'/')));
        !self.0.is_empty() && ends.any(|end| self.name(&path[..end]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_from_any_name_on_unless_it_is_anchored() {
        for (pattern, path, is_covered) in [
            ("vendor", "src/vendor/file", true),
            ("vendor", "src/my-vendor/file", false),
            ("./vendor", "vendor/file", true),
            ("./vendor/", "src/vendor/file", false),
            ("build/*.o", "deep/build/main.o", true),
            ("build/*.o", "build/deep/main.o", false),
            ("build/**", "build/deep/main.o", true),
            ("*.log", "/key//with.log", true),
        ] {
            let exclusions = Exclusions::new(&[pattern]).unwrap();
            assert_eq!(
                exclusions.cover(path.as_bytes()),
                is_covered,
                "{pattern} on {path}"
            );
        }
    }

    #[test]
    fn a_pattern_that_could_never_match_is_refused() {
        for pattern in ["", ".", "./", "/absolute", "["] {
            assert!(Exclusions::new(&[pattern]).is_err(), "{pattern}");
        }
    }
}
