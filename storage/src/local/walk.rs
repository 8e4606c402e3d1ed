//! Lists the files under a prefix, in byte order of their names.
//!
//! Sorting takes memory for all of a folder's names. Where that is not to be had, the walk keeps the
//! first of them, and comes back for the others in another pass.

use std::{
    collections::BTreeMap,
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
use crate::{Entry, Error, Links, Listed, Names, Selection, Skipped};

/// The names that one step reads or gives, which bounds the work that is done for a cancelled job.
const STEP_NAMES: usize = 1024;
/// What opening a folder costs, in such names.
const FOLDER_NAMES: usize = 8;
/// What a pending name costs beyond its bytes.
const NAME_OVERHEAD_BYTES: usize = 56;
/// A walk has this much without asking, and asks for as much more at a time.
const ROOM_STEP_BYTES: usize = 512 * 1024;

/// Is told how much memory a listing wants in all, and says whether it may have that.
pub type Room = Box<dyn FnMut(usize) -> bool + Send>;

/// It holds the rest of each folder that it is inside of, and keeps one open while it reads that.
pub struct Walk {
    root: Arc<Root>,
    selection: Selection,
    /// Where this pass began. Earlier ones have given the names before it.
    pass_start: Box<[u8]>,
    has_begun_pass: bool,
    reading: Option<OpenFolder>,
    pending: Pending,
}

struct OpenFolder {
    name: Vec<u8>,
    listing: Dir,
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

/// The names still to visit. A folder's ends in `/`, so that it sorts as the names inside it do.
struct Pending {
    names: BTreeMap<Box<[u8]>, Child>,
    /// The names from this one on are left to the next pass.
    horizon: Option<Box<[u8]>>,
    held_bytes: usize,
    granted_bytes: usize,
    room: Room,
}

impl Pending {
    fn is_past_horizon(&self, name: &[u8]) -> bool {
        self.horizon
            .as_deref()
            .is_some_and(|horizon| name >= horizon)
    }

    fn add(&mut self, name: Box<[u8]>, child: Child) {
        let cost = cost_of(&name);
        if self.names.insert(name, child).is_none() {
            self.held_bytes += cost;
        }
        while self.held_bytes > self.granted_bytes + ROOM_STEP_BYTES {
            if self.horizon.is_none() && (self.room)(self.granted_bytes + ROOM_STEP_BYTES) {
                self.granted_bytes += ROOM_STEP_BYTES;
            } else if let Some((last, _)) = self.names.pop_last() {
                self.held_bytes -= cost_of(&last);
                self.horizon = Some(last);
            }
        }
    }

    fn take_first(&mut self) -> Option<(Vec<u8>, Child)> {
        let (name, child) = self.names.pop_first()?;
        self.held_bytes -= cost_of(&name);
        if self.horizon.is_none() && self.held_bytes + ROOM_STEP_BYTES <= self.granted_bytes {
            self.granted_bytes -= ROOM_STEP_BYTES;
            (self.room)(self.granted_bytes);
        }
        Some((name.into(), child))
    }

    /// Drops what is below the folder that was being read, for this pass and the next.
    fn give_up(&mut self, folder: &[u8]) {
        while self
            .names
            .keys()
            .next()
            .is_some_and(|name| name.starts_with(folder))
        {
            self.take_first();
        }
        if self
            .horizon
            .as_ref()
            .is_some_and(|horizon| horizon.starts_with(folder))
        {
            // The digit follows the slash.
            self.horizon = folder
                .strip_suffix(b"/")
                .map(|name| [name, b"0"].concat().into());
        }
    }
}

fn cost_of(name: &[u8]) -> usize {
    name.len() + NAME_OVERHEAD_BYTES
}

impl Walk {
    pub fn new(root: Arc<Root>, selection: Selection, room: Room) -> Self {
        Self {
            root,
            selection,
            pass_start: Box::default(),
            has_begun_pass: false,
            reading: None,
            pending: Pending {
                names: BTreeMap::new(),
                horizon: None,
                held_bytes: 0,
                granted_bytes: 0,
                room,
            },
        }
    }

    /// The next names, of which there may be none before the end.
    pub fn step(&mut self) -> Result<Option<Names>, Error> {
        let mut step = Names::default();
        while step.listed.len() + step.read_count < STEP_NAMES {
            if self.reading.is_some() {
                step.read_count += 1;
                step.listed.extend(self.read_on()?);
            } else if !self.has_begun_pass {
                step.read_count += FOLDER_NAMES;
                step.listed.extend(self.begin_pass()?);
            } else if let Some((name, child)) = self.pending.take_first() {
                step.listed.extend(match child {
                    Child::File => Some(Listed::File(Entry::listed(name))),
                    Child::Unsure => Some(self.look_at(name)),
                    Child::Special => Some(Listed::Skipped(name, Skipped::Special)),
                    Child::Folder => {
                        step.read_count += FOLDER_NAMES;
                        self.enter(name)?
                    }
                });
            } else if let Some(horizon) = self.pending.horizon.take() {
                self.pass_start = horizon;
                self.has_begun_pass = false;
            } else if step.listed.is_empty() && step.read_count == 0 {
                return Ok(None);
            } else {
                break;
            }
        }
        Ok(Some(step))
    }

    fn begin_pass(&mut self) -> Result<Option<Listed>, Error> {
        self.has_begun_pass = true;
        let folder = self.selection.prefix[..self.selection.folder_len()].to_vec();
        let shows_prefix =
            !folder.is_empty() && folder == self.selection.prefix && self.pass_start.is_empty();
        let failure = self.enter(folder.clone())?;
        let is_there = shows_prefix && self.reading.is_some();
        Ok(failure.or(is_there.then_some(Listed::Skipped(folder, Skipped::Unwanted))))
    }

    fn enter(&mut self, name: Vec<u8>) -> Result<Option<Listed>, Error> {
        let path = if name.is_empty() { b"." } else { &name[..] };
        let opened = self.root.open(path, OFlags::DIRECTORY);
        match opened.and_then(|folder| Ok(Dir::new(folder)?)) {
            Ok(listing) => {
                self.reading = Some(OpenFolder { name, listing });
                Ok(None)
            }
            Err(error) => self.unlistable(name, error.into()),
        }
    }

    /// Reads one more name of the open folder. The folder is added whole or not at all.
    fn read_on(&mut self) -> Result<Option<Listed>, Error> {
        let mut folder = self.reading.take().expect("a folder is open");
        let Some(entry) = folder.listing.read() else {
            return Ok(None);
        };
        let added = entry
            .map_err(Error::from)
            .and_then(|entry| self.add(&folder, &entry));
        if let Err(error) = added {
            self.pending.give_up(&folder.name);
            return self.unlistable(folder.name, error);
        }
        self.reading = Some(folder);
        Ok(None)
    }

    fn add(&mut self, folder: &OpenFolder, entry: &DirEntry) -> Result<(), Error> {
        let own_name = entry.file_name().to_bytes();
        if matches!(own_name, b"." | b"..") {
            return Ok(());
        }
        let Some(child) = self.classify(&folder.listing, entry)? else {
            return Ok(());
        };
        let end: &[u8] = if child == Child::Folder { b"/" } else { b"" };
        let name = [&folder.name, own_name, end].concat();
        if self.pending.is_past_horizon(&name) || !self.is_wanted(&name) {
            return Ok(());
        }
        if self.root.is_confined() && name.len() > Objects::MAX_NAME_BYTES {
            return Err(io::Error::other("a name in it is too long").into());
        }
        let filter = self.selection.filter.as_ref();
        if child == Child::Folder || filter.is_none_or(|filter| filter(&name)) {
            self.pending.add(name.into(), child);
        }
        Ok(())
    }

    fn unlistable(&mut self, folder: Vec<u8>, error: Error) -> Result<Option<Listed>, Error> {
        let Error::File(error) = error else {
            return Err(error);
        };
        let is_top = folder.len() == self.selection.folder_len();
        if is_top {
            self.pending.horizon = None;
        }
        let start_after = &self.selection.start_after;
        if folder[..] < *self.pass_start {
            // A result for this folder would be out of order, and skipping it would hide the loss.
            Err(Error::Unlistable(error.message))
        } else if is_top && self.root.is_confined() {
            match is_absent(error.kind) && !folder.is_empty() {
                true => Ok(None),
                false => Err(Error::Unlistable(error.message)),
            }
        } else if is_top || folder > *start_after {
            Ok(Some(Listed::Unlistable(folder, error)))
        } else if folder == *start_after {
            // This very failure was the last result of an earlier call.
            Ok(None)
        } else {
            Err(Error::Unlistable(error.message))
        }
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
        let holds = |other: &[u8]| name.ends_with(b"/") && other.starts_with(name);
        let is_to_come = (name > &start_after[..] || holds(start_after))
            && (name >= &*self.pass_start || holds(&self.pass_start));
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
        let root = Arc::new(Root::folder(folder).unwrap());
        let mut walk = Walk::new(root, selection, Box::new(|_| false));
        let mut words = Vec::new();
        while let Some(step) = walk.step().unwrap() {
            words.extend(step.listed.iter().map(|found| match found {
                Listed::Skipped(name, why) => format!("{}:{why:?}", name.escape_ascii()),
                _ => found.name().escape_ascii().to_string(),
            }));
            assert!(walk.pending.held_bytes <= ROOM_STEP_BYTES);
        }
        assert_eq!(walk.pending.held_bytes, 0);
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
    fn without_room_it_takes_several_passes_and_gives_the_same_names() {
        let tree = tempfile::tempdir().unwrap();
        let mut names = Vec::new();
        for folder in ["", "1/", "1/1/", "2/"] {
            fs::create_dir_all(tree.path().join(folder)).unwrap();
            for index in 0..2500 {
                let name = format!("{folder}{index:x<240}");
                fs::write(tree.path().join(&name), "").unwrap();
                names.push(name);
            }
        }
        names.sort();
        assert!(listed(tree.path(), Selection::default()) == names.join(" "));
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
