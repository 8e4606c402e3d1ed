//! The bytes of a pack, wherever it lies.

use std::{
    fs::File,
    io, iter,
    ops::Range,
    os::unix::fs::FileExt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use hashlane_storage::{RemoteFile, cause};
use tokio::{runtime::Handle, sync::mpsc};

use crate::{Error, Location, Network};

const FILE_PIECE_BYTES: u64 = 1 << 20;
/// A download runs so far ahead of its reader. A piece has up to about 400 KiB.
const PIECES_AHEAD: usize = 8;

/// They end early if the pack does.
pub type Pieces = Box<dyn Iterator<Item = Result<Bytes, String>> + Send>;

#[derive(Clone)]
pub enum PackSource {
    File {
        file: Arc<File>,
        size_bytes: u64,
        read_bytes: Arc<AtomicU64>,
    },
    Remote(Arc<RemoteFile>, Handle),
}

impl PackSource {
    pub fn open(place: &Location, network: &Network) -> Result<Self, Error> {
        let remote = match place {
            Location::Local(path) => {
                let open = || {
                    // Opening a pipe would wait for its writer.
                    let found = path.metadata()?;
                    if !found.is_file() {
                        return Err(io::Error::other("a pack must be a regular file"));
                    }
                    Ok(Self::File {
                        file: Arc::new(File::open(path)?),
                        size_bytes: found.len(),
                        read_bytes: Arc::default(),
                    })
                };
                return open().map_err(Error::at(path));
            }
            Location::Web(address) => RemoteFile::on_web(place.web(address, network)?),
            Location::Bucket(_) => {
                let (bucket, name) = place.object(network)?;
                RemoteFile::in_bucket(bucket, name).map_err(Error::Settings)?
            }
        };
        Ok(Self::Remote(remote, network.runtime.clone()))
    }

    /// A download begins at once, and ends when its pieces are dropped.
    pub fn read(&self, range: Range<u64>) -> Pieces {
        match self.clone() {
            Self::File {
                file,
                size_bytes,
                read_bytes,
            } => {
                let end = range.end.min(size_bytes);
                let starts = (range.start..end).step_by(FILE_PIECE_BYTES as usize);
                Box::new(starts.map(move |start| {
                    let mut piece = vec![0; FILE_PIECE_BYTES.min(end - start) as usize];
                    let read = file.read_exact_at(&mut piece, start);
                    read.map_err(|error| cause(&error))?;
                    read_bytes.fetch_add(piece.len() as u64, Relaxed);
                    Ok(piece.into())
                }))
            }
            Self::Remote(file, runtime) => {
                let (sender, mut receiver) = mpsc::channel(PIECES_AHEAD);
                let mut pieces = file.read(range);
                runtime.spawn(async move {
                    while let Some(piece) = pieces.next().await.transpose() {
                        let has_failed = piece.is_err();
                        if sender.send(piece).await.is_err() || has_failed {
                            break;
                        }
                    }
                });
                Box::new(iter::from_fn(move || receiver.blocking_recv()))
            }
        }
    }

    /// A server need not tell it.
    pub fn size_bytes(&self) -> Option<u64> {
        match self {
            Self::File { size_bytes, .. } => Some(*size_bytes),
            Self::Remote(file, _) => file.size_bytes(),
        }
    }

    pub fn read_bytes(&self) -> u64 {
        match self {
            Self::File { read_bytes, .. } => read_bytes.load(Relaxed),
            Self::Remote(file, _) => file.received_bytes(),
        }
    }

    pub fn ignores_ranges(&self) -> bool {
        matches!(self, Self::Remote(file, _) if file.ignores_ranges())
    }

    pub fn is_local(&self) -> bool {
        matches!(self, Self::File { .. })
    }
}
