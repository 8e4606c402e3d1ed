//! Lists the regular files under a prefix, in byte order of their names.

use std::{
    ffi::OsStr,
    io,
    os::unix::ffi::{OsStrExt, OsStringExt},
    sync::Arc,
};

use cap_std::fs::{Dir, FileType};
use hashlane_types::{ObjectFailure, Objects};

use crate::{Entry, Error, entry::Origin};

/// The files and folders of one step, which bounds the work that is done for a cancelled job.
const STEP_NAMES: usize = 1024;
/// What a pending name costs beyond its bytes.
const NAME_OVERHEAD_BYTES: usize = 48;

/// It holds the rest of each folder that it is inside of, and keeps none open.
pub struct Walk {
    root: Arc<Dir>,
    prefix: Vec<u8>,
    start_after: Vec<u8>,
    has_started: bool,
    /// The names still to visit, in reverse order. A folder's name ends in `/`, so that it sorts as
    /// the names inside it do.
    pending: Vec<Vec<u8>>,
    held_bytes: usize,
}

impl Walk {
    pub fn new(root: Arc<Dir>, prefix: Vec<u8>, start_after: Vec<u8>) -> Self {
        Self {
            root,
            prefix,
            start_after,
            has_started: false,
            pending: Vec::new(),
            held_bytes: 0,
        }
    }

    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    /// The next entries, of which there may be none before the end.
    pub fn step(&mut self) -> Result<Option<Vec<Entry>>, Error> {
        if !std::mem::replace(&mut self.has_started, true) {
            self.start()?;
        }
        if self.pending.is_empty() {
            return Ok(None);
        }
        let mut entries = Vec::new();
        for _ in 0..STEP_NAMES {
            let Some(name) = self.pending.pop() else {
                break;
            };
            self.held_bytes -= name.len() + NAME_OVERHEAD_BYTES;
            if !name.ends_with(b"/") {
                entries.push(Entry::listed(name));
                continue;
            }
            match self.enter(&name) {
                Ok(()) => {}
                Err(Error::Object(error)) if name > self.start_after => {
                    entries.push(Entry {
                        name,
                        origin: Origin::Unlistable(error),
                    });
                }
                // This very failure was the last result of an earlier call.
                Err(Error::Object(_)) if name == self.start_after => {}
                // A result for this folder would be out of order, and skipping it would hide the
                // loss.
                Err(error) => return Err(of_listing(error)),
            }
        }
        Ok(Some(entries))
    }

    fn start(&mut self) -> Result<(), Error> {
        let end = self
            .prefix
            .iter()
            .rposition(|&byte| byte == b'/')
            .map_or(0, |at| at + 1);
        let folder = self.prefix[..end].to_vec();
        match self.enter(&folder) {
            Err(Error::Object(error)) if error.kind == ObjectFailure::Missing && end > 0 => Ok(()),
            entered => entered.map_err(of_listing),
        }
    }

    /// It adds the whole folder or nothing.
    fn enter(&mut self, folder: &[u8]) -> Result<(), Error> {
        let listing = match folder {
            [] => self.root.entries(),
            _ => self.root.read_dir(OsStr::from_bytes(folder)),
        };
        let mut names = Vec::new();
        for child in listing? {
            let child = child?;
            let kind = match child.file_type()? {
                // Some file systems do not say in a listing.
                unknown if unknown == FileType::unknown() => child.metadata()?.file_type(),
                kind => kind,
            };
            let end: &[u8] = if kind.is_dir() { b"/" } else { b"" };
            let name = [folder, &child.file_name().into_vec(), end].concat();
            let is_to_come =
                name > self.start_after || kind.is_dir() && self.start_after.starts_with(&name);
            if (kind.is_dir() || kind.is_file()) && is_to_come && name.starts_with(&self.prefix) {
                if name.len() > Objects::MAX_NAME_BYTES {
                    return Err(io::Error::other("a name in it is too long").into());
                }
                names.push(name);
            }
        }
        names.sort_unstable_by(|a, b| b.cmp(a));
        self.held_bytes += names
            .iter()
            .map(|name| name.len() + NAME_OVERHEAD_BYTES)
            .sum::<usize>();
        self.pending.append(&mut names);
        Ok(())
    }
}

fn of_listing(error: Error) -> Error {
    match error {
        Error::Object(error) => Error::Unlistable(error.message),
        other => other,
    }
}
