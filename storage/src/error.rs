//! Why something could not be listed or read, in plain words.

use std::io::{self, ErrorKind};

use hashlane_types::{ObjectError, ObjectFailure};
use rustix::io::Errno;

const OS_ERROR: &str = " (os error ";

/// Why a listing or a read failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// It concerns one file, and the next may well be readable.
    #[error(transparent)]
    File(FileError),
    /// The source does not answer. It may later.
    #[error("the source is unavailable: {0}")]
    Unavailable(String),
    /// The source answers, but gives no listing.
    #[error("the source cannot be listed: {0}")]
    Unlistable(String),
    /// Its settings are wrong, so no request to it can work.
    #[error("the source cannot be used: {0}")]
    Unusable(String),
    /// This process lacks descriptors or memory.
    #[error("{0}; that is a limit of the process that reads, and no fault of a file")]
    Exhausted(String),
}

/// Why one file or object could not be read.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct FileError {
    /// The system's kind. A change during the read is `Interrupted`.
    pub kind: ErrorKind,
    /// The cause, without the file's name.
    pub message: String,
}

impl Error {
    /// The failure of one file.
    pub fn of_file(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::File(FileError {
            kind,
            message: message.into(),
        })
    }

    /// That of a file which has changed.
    pub fn changed() -> Self {
        Self::of_file(ErrorKind::Interrupted, "it changed while it was read")
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(own) => own,
            Err(error) if is_shortage(&error) => Self::Exhausted(cause(&error)),
            Err(error) => Self::of_file(error.kind(), cause(&error)),
        }
    }
}

impl From<Errno> for Error {
    fn from(error: Errno) -> Self {
        io::Error::from(error).into()
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::File(error) => error.into(),
            error => Self::other(error),
        }
    }
}

impl From<FileError> for io::Error {
    fn from(error: FileError) -> Self {
        Self::new(error.kind, error.message)
    }
}

impl From<FileError> for ObjectError {
    fn from(FileError { kind, message }: FileError) -> Self {
        let kind = match kind {
            ErrorKind::NotFound | ErrorKind::NotADirectory => ObjectFailure::Missing,
            ErrorKind::PermissionDenied => ObjectFailure::Denied,
            ErrorKind::IsADirectory => ObjectFailure::Folder,
            ErrorKind::Interrupted => ObjectFailure::Changed,
            _ => ObjectFailure::Other,
        };
        Self { kind, message }
    }
}

impl From<ObjectError> for FileError {
    fn from(ObjectError { kind, message }: ObjectError) -> Self {
        let kind = match kind {
            ObjectFailure::Missing => ErrorKind::NotFound,
            ObjectFailure::Denied => ErrorKind::PermissionDenied,
            ObjectFailure::Folder => ErrorKind::IsADirectory,
            ObjectFailure::Changed => ErrorKind::Interrupted,
            _ => ErrorKind::Other,
        };
        Self { kind, message }
    }
}

/// Whether the process lacks descriptors or memory, so that the error says nothing of its file.
pub fn is_shortage(error: &io::Error) -> bool {
    matches!(
        Errno::from_io_error(error),
        Some(Errno::MFILE | Errno::NFILE | Errno::NOMEM)
    )
}

/// The system's words for the error, without the "(os error 2)" and what a library put after it.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(OS_ERROR).next().unwrap_or(&text).into()
}

/// Leaves out each "(os error 2)" of a message whose causes are text already.
pub fn without_error_numbers(message: &str) -> String {
    let mut parts = message.split(OS_ERROR);
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(')').map_or(part, |(_, after)| after));
    [first].into_iter().chain(rest).collect()
}
