//! Lists the files under a prefix, in byte order of their names.

use std::{
    io::{self, ErrorKind},
    os::unix::fs::MetadataExt as _,
    sync::Arc,
};

use cap_std::fs::{Metadata, MetadataExt};
use hashlane_types::Objects;
use rustix::{
    fs::{AtFlags, Dir, DirEntry, FileType, OFlags, statat},
    io::Errno,
};

use super::root::Root;
use crate::{Entry, Error, Links, Listed, Selection, Skipped};

/// The files and folders of one step, which bounds the work that is done for a cancelled job.
const STEP_NAMES: usize = 1024;
/// What a pending name costs beyond its bytes.
const NAME_OVERHEAD_BYTES: usize = 48;

/// It holds the rest of each folder that it is inside of, and keeps none open.
pub struct Walk {
    root: Arc<Root>,
    selection: Selection,
    has_started: bool,
    /// The names still to visit, in reverse order. A folder's name ends in `/`, so that it sorts as
    /// the names inside it do.
    pending: Vec<(Box<[u8]>, Child)>,
    held_bytes: usize,
}

/// What a folder's listing says of a name.
#[derive(Clone, Copy, PartialEq)]
enum Child {
    File,
    Folder,
    /// A link, or a file that may be the output.
    Unsure,
    Special,
}

impl Walk {
    pub fn new(root: Arc<Root>, selection: Selection) -> Self {
        Self {
            root,
            selection,
            has_started: false,
            pending: Vec::new(),
            held_bytes: 0,
        }
    }

    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    /// The next names, of which there may be none before the end.
    pub fn step(&mut self) -> Result<Option<Vec<Listed>>, Error> {
        let mut found = Vec::new();
        if !std::mem::replace(&mut self.has_started, true) {
            found.extend(self.start()?);
        } else if self.pending.is_empty() {
            return Ok(None);
        }
        for _ in 0..STEP_NAMES {
            let Some((name, child)) = self.pending.pop() else {
                break;
            };
            self.held_bytes -= name.len() + NAME_OVERHEAD_BYTES;
            let name = name.into_vec();
            found.extend(match child {
                Child::File => Some(Listed::File(Entry::listed(name))),
                Child::Folder => self.descend(name)?,
                Child::Unsure => Some(self.look_at(name)),
                Child::Special => Some(Listed::Skipped(name, Skipped::Special)),
            });
        }
        Ok(Some(found))
    }

    fn start(&mut self) -> Result<Option<Listed>, Error> {
        let folder = self.selection.prefix[..self.selection.folder_len()].to_vec();
        let is_the_prefix = !folder.is_empty() && folder == self.selection.prefix;
        match self.enter(&folder) {
            Ok(()) => Ok(is_the_prefix.then_some(Listed::Skipped(folder, Skipped::Unwanted))),
            // The user's other arguments are still of use.
            Err(Error::File(error)) if !self.root.is_confined() => {
                Ok(Some(Listed::Unlistable(folder, error)))
            }
            Err(Error::File(error)) if is_absent(error.kind) && !folder.is_empty() => Ok(None),
            Err(error) => Err(of_listing(error)),
        }
    }

    fn descend(&mut self, folder: Vec<u8>) -> Result<Option<Listed>, Error> {
        match self.enter(&folder) {
            Ok(()) => Ok(None),
            Err(Error::File(error)) if folder > self.selection.start_after => {
                Ok(Some(Listed::Unlistable(folder, error)))
            }
            // This very failure was the last result of an earlier call.
            Err(Error::File(_)) if folder == self.selection.start_after => Ok(None),
            // A result for this folder would be out of order, and skipping it would hide the loss.
            Err(error) => Err(of_listing(error)),
        }
    }

    /// It adds the whole folder or nothing.
    fn enter(&mut self, folder: &[u8]) -> Result<(), Error> {
        let path = if folder.is_empty() { b"." } else { folder };
        let mut listing = Dir::new(self.root.open(path, OFlags::DIRECTORY)?)?;
        let mut children = Vec::new();
        while let Some(entry) = listing.read() {
            let entry = entry?;
            let own_name = entry.file_name().to_bytes();
            if matches!(own_name, b"." | b"..") {
                continue;
            }
            let Some(child) = self.classify(&listing, &entry)? else {
                continue;
            };
            let end: &[u8] = if child == Child::Folder { b"/" } else { b"" };
            let name = [folder, own_name, end].concat();
            if !self.is_wanted(&name) {
                continue;
            }
            if self.root.is_confined() && name.len() > Objects::MAX_NAME_BYTES {
                return Err(io::Error::other("a name in it is too long").into());
            }
            children.push((name.into_boxed_slice(), child));
        }
        children.sort_unstable_by(|(first, _), (second, _)| second.cmp(first));
        let sizes = children
            .iter()
            .map(|(name, _)| name.len() + NAME_OVERHEAD_BYTES);
        self.held_bytes += sizes.sum::<usize>();
        self.pending.append(&mut children);
        Ok(())
    }

    fn classify(&self, listing: &Dir, entry: &DirEntry) -> Result<Option<Child>, Errno> {
        let kind = match entry.file_type() {
            // Some file systems do not say in a listing.
            FileType::Unknown => {
                let found = statat(listing.fd()?, entry.file_name(), AtFlags::SYMLINK_NOFOLLOW)?;
                FileType::from_raw_mode(found.st_mode)
            }
            kind => kind,
        };
        let output = self.selection.output.as_ref();
        Ok(match kind {
            FileType::Directory => Some(Child::Folder),
            FileType::RegularFile if output.is_some_and(|file| file.ino() == entry.ino()) => {
                Some(Child::Unsure)
            }
            FileType::RegularFile => Some(Child::File),
            FileType::Symlink => (self.selection.links == Links::ToFiles).then_some(Child::Unsure),
            _ => Some(Child::Special),
        })
    }

    fn is_wanted(&self, name: &[u8]) -> bool {
        let Selection {
            prefix,
            start_after,
            exclusions,
            ..
        } = &self.selection;
        let is_to_come =
            name > &start_after[..] || name.ends_with(b"/") && start_after.starts_with(name);
        let below = &name[self.selection.folder_len()..];
        is_to_come
            && name.starts_with(prefix)
            && !exclusions.name(below.strip_suffix(b"/").unwrap_or(below))
    }

    fn look_at(&self, name: Vec<u8>) -> Listed {
        let skipped = match self.root.metadata(&name) {
            Ok(found) if self.is_output(&found) => Skipped::Output,
            Ok(found) if found.is_file() => return Listed::File(Entry::listed(name)),
            // It may be a file, so the error of reading it is its result.
            Err(error) if !leads_nowhere(&error) => return Listed::File(Entry::named(name)),
            _ => Skipped::Link,
        };
        Listed::Skipped(name, skipped)
    }

    fn is_output(&self, found: &Metadata) -> bool {
        let output = self.selection.output.as_ref();
        output.is_some_and(|file| file.dev() == found.dev() && file.ino() == found.ino())
    }
}

fn is_absent(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// A way out of the source is refused by `cap-std` itself, with no error number of the system's.
fn leads_nowhere(error: &io::Error) -> bool {
    is_absent(error.kind()) || matches!(Errno::from_io_error(error), None | Some(Errno::LOOP))
}

fn of_listing(error: Error) -> Error {
    match error {
        Error::File(error) => Error::Unlistable(error.message),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use std::{
        fs,
        os::unix::{fs::symlink, net::UnixListener},
        path::Path,
    };

    use super::*;
    use crate::Exclusions;

    fn tree() -> tempfile::TempDir {
        let tree = tempfile::tempdir().unwrap();
        let path = |name| tree.path().join(name);
        fs::create_dir_all(path("top/a/vendor")).unwrap();
        for name in [
            "outside",
            "top/a.txt",
            "top/a/b",
            "top/a/vendor/c",
            "top/a0",
        ] {
            fs::write(path(name), name).unwrap();
        }
        for (link, target) in [
            ("top/file", "a.txt"),
            ("top/folder", "a"),
            ("top/out", "../outside"),
        ] {
            symlink(target, path(link)).unwrap();
        }
        UnixListener::bind(path("top/socket")).unwrap();
        tree
    }

    /// The names with spaces between them, and after each that is skipped the reason.
    fn listed(folder: &Path, selection: Selection) -> String {
        let folder = cap_std::fs::Dir::open_ambient_dir(folder, cap_std::ambient_authority());
        let mut walk = Walk::new(Arc::new(Root::Folder(folder.unwrap())), selection);
        let mut words = Vec::new();
        while let Some(step) = walk.step().unwrap() {
            words.extend(step.iter().map(|found| match found {
                Listed::Skipped(name, why) => format!("{}:{why:?}", name.escape_ascii()),
                _ => found.name().escape_ascii().to_string(),
            }));
        }
        assert_eq!(walk.held_bytes(), 0);
        words.join(" ")
    }

    #[test]
    fn names_come_in_byte_order_and_only_a_link_to_a_file_inside_is_one() {
        assert_eq!(
            listed(&tree().path().join("top"), Selection::default()),
            "a.txt a/b a/vendor/c a0 file folder:Link out:Link socket:Special"
        );
    }

    #[test]
    fn patterns_see_only_what_is_below_the_prefix() {
        let selection = Selection {
            prefix: "top/".into(),
            exclusions: Exclusions::new(&["top", "./b", "vendor", "./a0", "socket"]).unwrap(),
            links: Links::Skip,
            ..Selection::default()
        };
        assert_eq!(
            listed(tree().path(), selection),
            "top/:Unwanted top/a.txt top/a/b"
        );
    }

    #[test]
    fn a_listing_resumes_inside_a_folder_and_leaves_out_its_output() {
        let tree = tree();
        let selection = Selection {
            prefix: "top/a".into(),
            start_after: "top/a/b".into(),
            output: tree.path().join("top/a0").metadata().ok(),
            ..Selection::default()
        };
        assert_eq!(
            listed(tree.path(), selection),
            "top/a/vendor/c top/a0:Output"
        );
    }
}
