use std::{
    io,
    path::{Path, PathBuf},
};

use crate::{ChunkId, IndexError};

/// Why an operation stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data to be cut could not be read.
    #[error("could not read the input: {0}")]
    Input(io::Error),
    /// The restored data could not be written.
    #[error("could not write the output: {0}")]
    Output(io::Error),
    /// A file or folder failed.
    #[error("{path}: {cause}", path = .0.display(), cause = .1)]
    File(PathBuf, io::Error),
    /// The index's name is taken by something else.
    #[error("{} exists, and is not the index of this input", .0.display())]
    IndexExists(PathBuf),
    /// A chunk that the index needs is of no use.
    #[error("chunk {id}, at byte {offset}, is {flaw}")]
    Chunk {
        /// Its name.
        id: ChunkId,
        /// Where it belongs in the file.
        offset: u64,
        /// What is wrong with it.
        flaw: ChunkFlaw,
    },
    /// An index could not be read.
    #[error("{0}: {1}")]
    Index(String, IndexError),
    /// A pack is unusable as a whole, or cannot be made. The first is what the fault lies with.
    #[error("{0}: {1}")]
    Pack(String, String),
    /// A prune or an add would lose data if it went on.
    #[error("{0}")]
    Unsafe(String),
    /// An address or its credentials are unusable.
    #[error("{0}")]
    Settings(String),
    /// A request to a bucket or a web server failed, after retries.
    #[error("{0}")]
    Request(String),
    /// The server or the engine failed.
    #[error(transparent)]
    Hash(#[from] hashlane_client::Error),
    /// A source failed as a whole.
    #[error(transparent)]
    Source(#[from] hashlane_storage::Error),
    /// The server's reply contradicts what was sent.
    #[error("the server replied with {0}")]
    Reply(&'static str),
}

impl Error {
    /// Names the input, if that is what failed.
    pub fn with_input(self, path: &Path) -> Self {
        match self {
            Self::Input(cause) => Self::File(path.into(), cause),
            error => error,
        }
    }

    /// Names the output, if that is what failed.
    pub(crate) fn with_output(self, path: &Path) -> Self {
        match self {
            Self::Output(cause) => Self::File(path.into(), cause),
            error => error,
        }
    }

    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        |error| Self::File(path.to_owned(), error)
    }
}

pub(crate) fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// What is wrong with one chunk. The others may be sound.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChunkFlaw {
    /// The store does not have it.
    #[error("missing")]
    Missing,
    /// The store will not give it.
    #[error("unreadable: {0}")]
    Refused(String),
    /// It cannot be read or decompressed.
    #[error("damaged: {0}")]
    Unreadable(String),
    /// It is longer than the index says.
    #[error("damaged, or the index is: it inflates past its stated size of {0} bytes")]
    TooLong(usize),
    /// It is shorter than the index says.
    #[error("damaged, or the index is: it holds {found} bytes, not the stated {stated}")]
    TooShort {
        /// The bytes that it holds.
        found: usize,
        /// The bytes that the index gives it.
        stated: usize,
    },
    /// Its digest is not its name.
    #[error("damaged: its contents have another digest")]
    WrongDigest,
}
