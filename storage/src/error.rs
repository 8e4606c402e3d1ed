use std::io;

use hashlane_types::{ObjectError, ObjectFailure};
use rustix::io::Errno;

use crate::os_error;

/// Why a listing or a read failed. No message tells where the source is.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// It concerns one object, and the next may well be readable.
    #[error(transparent)]
    Object(ObjectError),
    /// The source does not answer. It may later.
    #[error("the source is unavailable: {0}")]
    Unavailable(String),
    /// The source answers, but gives no listing.
    #[error("the source cannot be listed: {0}")]
    Unlistable(String),
    /// This process lacks descriptors or memory, which is no fault of the object.
    #[error("the source cannot be read now: {0}")]
    Exhausted(String),
}

impl Error {
    /// The failure of one object.
    pub fn of_object(kind: ObjectFailure, message: impl Into<String>) -> Self {
        Self::Object(ObjectError {
            kind,
            message: message.into(),
        })
    }

    pub(crate) fn changed() -> Self {
        Self::of_object(ObjectFailure::Changed, "it changed while it was read")
    }
}

/// Whether the process lacks descriptors or memory, so that the error says nothing of its file.
pub fn is_shortage(error: &io::Error) -> bool {
    matches!(
        Errno::from_io_error(error),
        Some(Errno::MFILE | Errno::NFILE | Errno::NOMEM)
    )
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let cause = &*os_error::cause(&error);
        if is_shortage(&error) {
            return Self::Exhausted(cause.into());
        }
        let kind = match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ObjectFailure::Missing,
            io::ErrorKind::PermissionDenied => ObjectFailure::Denied,
            io::ErrorKind::IsADirectory => ObjectFailure::Folder,
            _ => ObjectFailure::Other,
        };
        Self::of_object(kind, cause)
    }
}
