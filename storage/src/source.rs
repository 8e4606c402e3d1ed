//! One interface to this machine, folders and buckets. Its futures need a Tokio runtime.

use std::{io, ops::Range, os::unix::ffi::OsStrExt, path::Path, sync::Arc};

use bytes::Bytes;
use cap_std::{ambient_authority, fs::Dir};
use parking_lot::Mutex;

use crate::{
    BucketSettings, Entry, Error, Listed, Selection,
    local::{FilePieces, Kind, OpenFile, Root, Walk, blocking},
    s3::{Bucket, BucketListing, BucketObject, BucketPieces},
};

/// A folder, a prefix of a bucket, or all of this machine. Clones share it.
#[derive(Clone)]
pub struct Source(Either<Arc<Root>, Arc<Bucket>>);

#[derive(Clone)]
enum Either<L, B> {
    Local(L),
    Bucket(B),
}

/// How a file is to be read.
pub enum Glance {
    /// It was small, and this part of the buffer has it now.
    Whole(Range<usize>),
    /// It must be opened, and may be read beside others.
    Large,
    /// It must be opened in its turn. A pipe may have several names, and its bytes belong to the first.
    Shared,
}

impl Source {
    /// Whether it has a scheme, and so is no folder. An unknown scheme is refused as a bucket.
    pub fn is_address(location: &Path) -> bool {
        let mut triples = location.as_os_str().as_bytes().windows(3);
        triples.any(|triple| triple == b"://")
    }

    /// Takes a folder or `s3://BUCKET/PREFIX`. It sends nothing to a bucket yet.
    pub fn open(location: impl AsRef<Path>, settings: &BucketSettings) -> io::Result<Self> {
        let location = location.as_ref();
        if Self::is_address(location) {
            let bucket = Bucket::open(&location.to_string_lossy(), settings);
            return Ok(Self(Either::Bucket(
                bucket.map_err(io::Error::other)?.into(),
            )));
        }
        let folder = Dir::open_ambient_dir(location, ambient_authority())?;
        Ok(Self(Either::Local(Root::Folder(folder).into())))
    }

    /// Confines nothing: a name is any path, a pipe, a device or `-`. It is for the user's own commands.
    #[doc(hidden)]
    pub fn this_machine() -> Self {
        Self(Either::Local(Root::Machine.into()))
    }

    /// `folder` or `bucket`.
    pub fn kind(&self) -> &'static str {
        match self.0 {
            Either::Local(_) => "folder",
            Either::Bucket(_) => "bucket",
        }
    }

    /// The names come in byte order.
    pub fn list(&self, selection: Selection) -> Listing {
        Listing(match self.0.clone() {
            Either::Local(root) => Either::Local(Arc::new(Mutex::new(Walk::new(root, selection)))),
            Either::Bucket(bucket) => {
                let start_after = &selection.start_after;
                let listing = BucketListing::new(bucket, selection.prefix.clone(), start_after);
                Either::Bucket((listing, Box::new(selection)))
            }
        })
    }

    /// Decides how a file is read, and appends a small one to the buffer at once, which is cheaper
    /// than opening it as an object. It blocks its thread.
    pub fn glance(&self, entry: &Entry, buffer: &mut Vec<u8>) -> Result<Glance, Error> {
        let Either::Local(root) = &self.0 else {
            return Ok(Glance::Large);
        };
        let file = match Kind::of(root, entry)? {
            Kind::Regular => OpenFile::regular(root, &entry.name)?,
            Kind::BlockDevice => return Ok(Glance::Large),
            Kind::Shared => return Ok(Glance::Shared),
        };
        let start = buffer.len();
        let is_whole = file.read_whole(buffer);
        if let Ok(true) = is_whole {
            return Ok(Glance::Whole(start..buffer.len()));
        }
        buffer.truncate(start);
        is_whole.map(|_| Glance::Large)
    }

    /// Holds one file or connection open.
    pub async fn open_object(&self, entry: Entry) -> Result<Object, Error> {
        Ok(Object(match self.0.clone() {
            Either::Local(root) => Either::Local(
                blocking(move || OpenFile::open(&root, &entry))
                    .await?
                    .into(),
            ),
            Either::Bucket(bucket) => {
                Either::Bucket(BucketObject::open(bucket, &entry.name).await?.into())
            }
        }))
    }
}

/// A listing under way.
pub struct Listing(Either<Arc<Mutex<Walk>>, (BucketListing, Box<Selection>)>);

impl Listing {
    /// The next names, of which there may be none before the end.
    pub async fn next(&mut self) -> Result<Option<Vec<Listed>>, Error> {
        match &mut self.0 {
            Either::Local(walk) => {
                let walk = walk.clone();
                blocking(move || walk.lock().step()).await
            }
            Either::Bucket((listing, selection)) => listing.next_selected(selection).await,
        }
    }

    /// The memory of the names that it has sorted and not yet given.
    pub fn held_bytes(&self) -> usize {
        match &self.0 {
            Either::Local(walk) => walk.lock().held_bytes(),
            Either::Bucket(_) => 0,
        }
    }
}

/// One version of a file or an object. Clones share it.
#[derive(Clone)]
pub struct Object(Either<Arc<OpenFile>, Arc<BucketObject>>);

impl Object {
    /// Its size when it was opened. A pipe or a device has none.
    pub fn size_bytes(&self) -> Option<u64> {
        match &self.0 {
            Either::Local(file) => file.size_bytes(),
            Either::Bucket(object) => Some(object.size_bytes()),
        }
    }

    /// All of it.
    pub fn read_all(&self) -> Pieces {
        match (&self.0, self.size_bytes()) {
            (Either::Local(file), None) => Pieces(PiecesOf::Unsized(file.clone())),
            (_, size_bytes) => self.read(0..size_bytes.unwrap_or_default()),
        }
    }

    /// Ranges within its size may be read side by side. In a bucket each takes a connection.
    pub fn read(&self, range: Range<u64>) -> Pieces {
        Pieces(match self.0.clone() {
            Either::Local(file) => PiecesOf::File(FilePieces::new(file, range)),
            Either::Bucket(object) => PiecesOf::Bucket(BucketPieces::new(object, range)),
        })
    }

    /// What was read counts only if this succeeds after it.
    pub async fn check_unchanged(self) -> Result<(), Error> {
        match self.0 {
            Either::Local(file) => blocking(move || file.check_unchanged()).await,
            // Each request named its version.
            Either::Bucket(_) => Ok(()),
        }
    }
}

/// Part or all of an object, as it is read.
pub struct Pieces(PiecesOf);

enum PiecesOf {
    File(FilePieces),
    Unsized(Arc<OpenFile>),
    Bucket(BucketPieces),
}

impl Pieces {
    /// The next piece, or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        match &mut self.0 {
            PiecesOf::File(pieces) => pieces.next().await,
            PiecesOf::Unsized(file) => {
                let file = file.clone();
                let piece = blocking(move || file.read_on()).await?;
                Ok(Some(piece).filter(|piece| !piece.is_empty()))
            }
            PiecesOf::Bucket(pieces) => pieces.next().await,
        }
    }

    /// Whether it is known that no piece follows.
    pub fn has_ended(&self) -> bool {
        match &self.0 {
            PiecesOf::File(pieces) => pieces.has_ended(),
            PiecesOf::Unsized(_) => false,
            PiecesOf::Bucket(pieces) => pieces.has_ended(),
        }
    }
}
