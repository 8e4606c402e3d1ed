//! Which files are identical, and what deduplication would save. Nothing is stored or deleted.

mod by_chunks;
mod files_only;
mod found;

use std::{
    collections::HashSet,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use hashlane_client::{Algorithm, Client, Strength};
use hashlane_files::{Aside, Event, Paths, Trees};
use sha2::{Digest, Sha256};

pub use self::{
    by_chunks::ChunkTotals,
    found::{Found, Identical},
};
use crate::Error;

/// A collision of a shorter digest is within reach.
const LEAST_DIGEST_BITS: u16 = 224;
/// The files that are read at once: enough for small ones to fill the lanes, and few enough that
/// large ones may hold a few MiB each.
const READERS: usize = 16;

/// One pass over some trees, whose files are hashed as the paths' request says.
pub struct Scan<'a> {
    paths: &'a Paths<Client>,
    trees: &'a Trees,
    on_error: &'a mut dyn FnMut(&Path, io::Error),
}

impl<'a> Scan<'a> {
    /// `on_error` hears of each file or folder that cannot be read. The others still count.
    pub fn new(
        paths: &'a Paths<Client>,
        trees: &'a Trees,
        on_error: &'a mut dyn FnMut(&Path, io::Error),
    ) -> Result<Self, Error> {
        let algorithm = paths.request.algorithms[0];
        if algorithm.strength() != Strength::Unbroken || algorithm.digest_bits() < LEAST_DIGEST_BITS
        {
            return Err(Error::Settings(format!(
                "equal digests of {algorithm} do not prove that files are equal; \
                 choose a sound algorithm of at least {LEAST_DIGEST_BITS} bits, such as sha256 or blake3"
            )));
        }
        Ok(Self {
            paths,
            trees,
            on_error,
        })
    }

    fn algorithm(&self) -> Algorithm {
        self.paths.request.algorithms[0]
    }

    /// The file of an event, if it has one that could be read.
    fn file_of<T>(&mut self, event: Event<PathBuf, T, Aside>) -> Option<(PathBuf, T)> {
        match event {
            Event::File(path, Ok(output)) => return Some((path, output)),
            Event::File(path, Err(error)) | Event::Note(Aside::Unlistable(path, error)) => {
                (self.on_error)(&path, error);
            }
            Event::Note(_) | Event::Pause => {}
        }
        None
    }
}

/// A file with several names takes no more space, and is no duplicate of itself.
#[derive(Default)]
struct Seen(HashSet<(u64, u64)>);

impl Seen {
    /// Without a device and an inode, the name stands for the file.
    fn is_new(&mut self, path: &Path, identity: Option<(u64, u64)>) -> bool {
        self.0.insert(identity.unwrap_or_else(|| {
            let mut name = Sha256::new();
            for step in path.components() {
                name.update(step.as_os_str().as_bytes());
                name.update(b"/");
            }
            let digest = name.finalize();
            let words = digest.as_chunks().0;
            (u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]))
        }))
    }
}
