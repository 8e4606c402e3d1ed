//! One interface to this machine, folders and buckets. Its futures need a Tokio runtime.

use std::{io, ops::Range, os::unix::ffi::OsStrExt, path::Path, sync::Arc};

use antidote::Mutex;
use bytes::Bytes;

use crate::{
    BucketSettings, Entry, Error, Names, Selection,
    local::{FilePieces, Kind, LastFolder, OnVolume, OpenFile, Room, Root, Threads, Walk},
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

/// What a look at a file tells.
#[derive(Clone, Copy)]
pub struct Facts {
    /// That of the whole.
    pub size_bytes: u64,
    /// Its device and inode, which all its names share. A bucket's objects have none.
    pub identity: Option<(u64, u64)>,
}

/// How a file is to be read.
pub enum Glance {
    /// This part of the buffer has all that is wanted of it now.
    Read(Range<usize>, Facts),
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
        Ok(Self(Either::Local(Root::folder(location)?.into())))
    }

    /// The same source, for one job. That finds what has the folder's path when it starts, and keeps
    /// nothing open after its end.
    #[doc(hidden)]
    pub fn anew(&self) -> Self {
        match &self.0 {
            Either::Local(root) => Self(Either::Local(root.anew().into())),
            Either::Bucket(_) => self.clone(),
        }
    }

    /// Whether work on it has had no answer for some seconds. Ask about once a second, since that
    /// drives the probes.
    pub fn is_stuck(&self) -> bool {
        match &self.0 {
            Either::Local(root) => root.threads().0.is_some_and(|volume| volume.is_stuck()),
            Either::Bucket(bucket) => bucket.is_failing(),
        }
    }

    /// The bucket that it is, if it is one. A bucket's requests end by their own time limits.
    pub fn bucket(&self) -> Option<&Bucket> {
        match &self.0 {
            Either::Local(_) => None,
            Either::Bucket(bucket) => Some(bucket),
        }
    }

    /// Runs work that may block, such as [`glance`](Self::glance), on one of this source's threads.
    pub async fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        match &self.0 {
            Either::Local(root) => root.threads().run(work).await,
            Either::Bucket(_) => Threads::default().run(work).await,
        }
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

    /// The names come in byte order. A folder's are sorted within the memory that `room` grants.
    pub fn list(&self, selection: Selection, room: Room) -> Listing {
        Listing(match self.0.clone() {
            Either::Local(root) => {
                let threads = root.threads();
                Either::Local(threads.own(Mutex::new(Walk::new(root, selection, room))))
            }
            Either::Bucket(bucket) => {
                let start_after = &selection.start_after;
                let listing = BucketListing::new(bucket, selection.prefix.clone(), start_after);
                Either::Bucket((listing, Box::new(selection)))
            }
        })
    }

    /// Decides how a file is read, and appends a small one to the buffer at once, which is cheaper
    /// than opening it as an object. With `head_bytes`, only so much of its start is wanted. It blocks
    /// its thread.
    pub fn glance(
        &self,
        entry: &Entry,
        head_bytes: Option<u64>,
        buffer: &mut Vec<u8>,
        near: &mut LastFolder,
    ) -> Result<Glance, Error> {
        let start = buffer.len();
        let unread = |facts| Glance::Read(start..start, facts);
        let Either::Local(root) = &self.0 else {
            let listed = entry.size_bytes.filter(|_| head_bytes == Some(0));
            let facts = listed.map(|size_bytes| Facts {
                size_bytes,
                identity: None,
            });
            return Ok(facts.map_or(Glance::Large, unread));
        };
        let file = match Kind::of(root, entry)? {
            Kind::Regular if head_bytes == Some(0) => {
                return Ok(unread(near.facts(root, &entry.name)?));
            }
            Kind::Regular => OpenFile::regular(root, &entry.name, near)?,
            Kind::BlockDevice => return Ok(Glance::Large),
            Kind::Shared => return Ok(Glance::Shared),
        };
        let read = file.read_start(head_bytes.unwrap_or(u64::MAX), buffer);
        if let Ok(Some(facts)) = read {
            return Ok(Glance::Read(start..buffer.len(), facts));
        }
        buffer.truncate(start);
        read.map(|_| Glance::Large)
    }

    /// Holds one file or connection open.
    pub async fn open_object(&self, entry: Entry) -> Result<Object, Error> {
        let bucket = self
            .bucket()
            .map(|bucket| format!("{} {}/", bucket.endpoint(), bucket.address()));
        let address = [bucket.unwrap_or_default().as_bytes(), &entry.name]
            .concat()
            .into();
        let opened = match self.0.clone() {
            Either::Local(root) => {
                let open =
                    move || OpenFile::open(&root, &entry).map(|file| root.threads().own(file));
                Either::Local(self.on_thread(open).await?)
            }
            Either::Bucket(bucket) => {
                Either::Bucket(BucketObject::open(bucket, &entry.name).await?.into())
            }
        };
        Ok(Object { opened, address })
    }
}

/// A listing under way.
pub struct Listing(Either<SharedWalk, (BucketListing, Box<Selection>)>);

type SharedWalk = Arc<OnVolume<Mutex<Walk>>>;

impl Listing {
    /// The next names, of which there may be none before the end.
    pub async fn next(&mut self) -> Result<Option<Names>, Error> {
        match &mut self.0 {
            Either::Local(walk) => walk.clone().run(|walk| walk.lock().step()).await,
            Either::Bucket((listing, selection)) => listing.next_selected(selection).await,
        }
    }
}

/// One version of a file or an object. Clones share it.
#[derive(Clone)]
pub struct Object {
    opened: Either<Arc<OnVolume<OpenFile>>, Arc<BucketObject>>,
    address: Arc<[u8]>,
}

impl Object {
    /// Its name, and for one in a bucket also where that is.
    pub fn address(&self) -> &[u8] {
        &self.address
    }

    /// Its size when it was opened. A pipe or a device has none.
    pub fn size_bytes(&self) -> Option<u64> {
        match &self.opened {
            Either::Local(file) => file.size_bytes(),
            Either::Bucket(object) => Some(object.size_bytes()),
        }
    }

    /// Whether it is a file, and not in a bucket.
    pub fn is_local(&self) -> bool {
        matches!(self.opened, Either::Local(_))
    }

    /// As in [`Facts`].
    pub fn identity(&self) -> Option<(u64, u64)> {
        match &self.opened {
            Either::Local(file) => Some(file.identity()),
            Either::Bucket(_) => None,
        }
    }

    /// Bytes that differ once it has changed, and are the same on each machine that has its volume.
    /// There are none if nothing would show a change.
    pub fn version(&self) -> Option<Vec<u8>> {
        let described = match &self.opened {
            Either::Local(file) => file.version(),
            Either::Bucket(object) => object.version(),
        };
        described.map(String::into_bytes)
    }

    /// All of it.
    pub fn read_all(&self) -> Pieces {
        match (&self.opened, self.size_bytes()) {
            // The files of /proc state a size of 0.
            (Either::Local(file), None | Some(0)) => Pieces(PiecesOf::Unsized(file.clone())),
            (_, size_bytes) => self.read(0..size_bytes.unwrap_or_default()),
        }
    }

    /// Ranges within its size may be read side by side. In a bucket each takes a connection.
    pub fn read(&self, range: Range<u64>) -> Pieces {
        Pieces(match self.opened.clone() {
            Either::Local(file) => PiecesOf::File(FilePieces::new(file, range)),
            Either::Bucket(object) => PiecesOf::Bucket(BucketPieces::new(object, range)),
        })
    }

    /// What was read counts only if this succeeds after it.
    pub async fn check_unchanged(self) -> Result<(), Error> {
        match self.opened {
            Either::Local(file) => file.run(OpenFile::check_unchanged).await,
            // Each request named its version.
            Either::Bucket(_) => Ok(()),
        }
    }
}

/// Part or all of an object, as it is read.
pub struct Pieces(PiecesOf);

enum PiecesOf {
    File(FilePieces),
    Unsized(Arc<OnVolume<OpenFile>>),
    Bucket(BucketPieces),
}

impl Pieces {
    /// The next piece, or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        match &mut self.0 {
            PiecesOf::File(pieces) => pieces.next().await,
            PiecesOf::Unsized(file) => {
                let piece = file.clone().run(OpenFile::read_on).await?;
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
