//! One interface to folders and buckets. Its futures need a Tokio runtime.

use std::{ops::Range, os::unix::ffi::OsStrExt, path::Path, sync::Arc};

use bytes::Bytes;
use cap_std::{ambient_authority, fs::Dir};
use parking_lot::Mutex;

use crate::{
    BucketSettings, Entry, Error,
    blocking::blocking,
    local::{FilePieces, OpenFile, Walk},
    s3::{self, Bucket},
};

/// Files up to this size are read whole, and many at a time.
const SMALL_FILE_BYTES: u64 = 128 * 1024;
/// One call reads small files until it has this much.
const SMALL_FILES_BYTES: usize = 512 * 1024;

/// A folder, or a prefix of a bucket. Clones share it.
#[derive(Clone)]
pub struct Source(Either<Arc<Dir>, Arc<Bucket>>);

#[derive(Clone)]
enum Either<F, B> {
    Folder(F),
    Bucket(B),
}

impl Source {
    /// Whether it has a scheme, and so is no folder. An unknown scheme is refused as a bucket.
    pub fn is_address(location: &Path) -> bool {
        location
            .as_os_str()
            .as_bytes()
            .windows(3)
            .any(|part| part == b"://")
    }

    /// Takes a folder or `s3://BUCKET/PREFIX`. It sends nothing to a bucket yet.
    pub fn open(location: impl AsRef<Path>, settings: &BucketSettings) -> std::io::Result<Self> {
        let location = location.as_ref();
        Ok(Self(match Self::is_address(location) {
            true => Either::Bucket(Arc::new(
                Bucket::open(&location.to_string_lossy(), settings)
                    .map_err(std::io::Error::other)?,
            )),
            false => Either::Folder(Arc::new(Dir::open_ambient_dir(
                location,
                ambient_authority(),
            )?)),
        }))
    }

    /// `folder` or `bucket`.
    pub fn kind(&self) -> &'static str {
        match self.0 {
            Either::Folder(_) => "folder",
            Either::Bucket(_) => "bucket",
        }
    }

    /// The names that start with `prefix` and come after `start_after`, in byte order.
    pub fn list(&self, prefix: Vec<u8>, start_after: Vec<u8>) -> Listing {
        Listing(match &self.0 {
            Either::Folder(root) => Either::Folder(Arc::new(Mutex::new(Walk::new(
                root.clone(),
                prefix,
                start_after,
            )))),
            Either::Bucket(bucket) => {
                Either::Bucket(s3::Listing::new(bucket.clone(), prefix, start_after))
            }
        })
    }

    /// Reads small files whole and in turn, which is cheaper than opening each as an object. It
    /// gives results for the first entries, at least one. `None` means that the entry must be
    /// opened.
    pub async fn read_small(&self, entries: &[Entry]) -> Vec<Result<Option<Bytes>, Error>> {
        let Either::Folder(root) = self.0.clone() else {
            return vec![Ok(None); entries.len()];
        };
        let (entries, mut total) = (entries.to_vec(), 0);
        blocking(move || {
            let read = |entry| {
                let data = (total < SMALL_FILES_BYTES).then(|| read_if_small(&root, entry))?;
                total += data.iter().flatten().map(Bytes::len).sum::<usize>();
                Some(data)
            };
            entries.iter().map_while(read).collect()
        })
        .await
    }

    /// Holds one file or connection open.
    pub async fn open_object(&self, entry: Entry) -> Result<Object, Error> {
        Ok(Object(match self.0.clone() {
            Either::Folder(root) => Either::Folder(Arc::new(
                blocking(move || OpenFile::open(&root, &entry)).await?,
            )),
            Either::Bucket(bucket) => {
                Either::Bucket(Arc::new(s3::Object::open(bucket, &entry.name).await?))
            }
        }))
    }
}

fn read_if_small(root: &Dir, entry: &Entry) -> Result<Option<Bytes>, Error> {
    let file = OpenFile::open(root, entry)?;
    if file.size_bytes() > SMALL_FILE_BYTES {
        return Ok(None);
    }
    let data = file.read(0..file.size_bytes())?;
    file.check_unchanged().map(|()| Some(data))
}

/// A listing under way.
pub struct Listing(Either<Arc<Mutex<Walk>>, s3::Listing>);

impl Listing {
    /// The next entries, of which there may be none before the end.
    pub async fn next(&mut self) -> Result<Option<Vec<Entry>>, Error> {
        match &mut self.0 {
            Either::Folder(walk) => {
                let walk = walk.clone();
                blocking(move || walk.lock().step()).await
            }
            Either::Bucket(listing) => listing.next().await,
        }
    }

    /// The memory of the names that it has sorted and not yet given.
    pub fn held_bytes(&self) -> usize {
        match &self.0 {
            Either::Folder(walk) => walk.lock().held_bytes(),
            Either::Bucket(_) => 0,
        }
    }
}

/// One version of an object. Clones share it.
#[derive(Clone)]
pub struct Object(Either<Arc<OpenFile>, Arc<s3::Object>>);

impl Object {
    /// Its size when it was opened.
    pub fn size_bytes(&self) -> u64 {
        match &self.0 {
            Either::Folder(file) => file.size_bytes(),
            Either::Bucket(object) => object.size_bytes(),
        }
    }

    /// Ranges may be read side by side. In a bucket each takes a connection.
    pub fn read(&self, range: Range<u64>) -> Pieces {
        Pieces(match self.0.clone() {
            Either::Folder(file) => Either::Folder(FilePieces::new(file, range)),
            Either::Bucket(object) => Either::Bucket(s3::Pieces::new(object, range)),
        })
    }

    /// What was read counts only if this succeeds after it.
    pub async fn check_unchanged(self) -> Result<(), Error> {
        match self.0 {
            Either::Folder(file) => blocking(move || file.check_unchanged()).await,
            // Each request named its version.
            Either::Bucket(_) => Ok(()),
        }
    }
}

/// A range of an object, as it is read.
pub struct Pieces(Either<FilePieces, s3::Pieces>);

impl Pieces {
    /// The next piece, or `None` once the range is whole.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        match &mut self.0 {
            Either::Folder(pieces) => pieces.next().await,
            Either::Bucket(pieces) => pieces.next().await,
        }
    }
}
