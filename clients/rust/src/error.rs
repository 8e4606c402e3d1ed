use std::error::Error as StdError;

use tonic::{Code, Status};

/// Why a call gave no result. It reads the same from a server and in process.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    is_transient: bool,
}

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request is wrong: correct it.
    InvalidArgument,
    /// The backend is not built, or lacks the algorithm: choose another.
    Unsupported,
    /// A limit was passed: send less, or wait.
    LimitExceeded,
    /// The server or the backend is down: retry.
    Unavailable,
    /// The server wants a token or a certificate, or another one.
    Unauthenticated,
    /// The call took too long.
    DeadlineExceeded,
    /// Anything else.
    Other,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        let is_transient = matches!(kind, ErrorKind::Unavailable | ErrorKind::DeadlineExceeded);
        Self {
            kind,
            message,
            is_transient,
        }
    }

    /// What a caller can do about it.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn is_transient(&self) -> bool {
        self.is_transient
    }
}

/// The innermost cause is the one that says "connection refused".
pub(crate) fn root_cause<'a>(error: &'a (dyn StdError + 'static)) -> &'a dyn StdError {
    error.source().map_or(error, root_cause)
}

impl From<hashlane_engine::Error> for Error {
    fn from(error: hashlane_engine::Error) -> Self {
        let kind = match error.kind() {
            hashlane_engine::ErrorKind::InvalidArgument => ErrorKind::InvalidArgument,
            hashlane_engine::ErrorKind::Unsupported => ErrorKind::Unsupported,
            hashlane_engine::ErrorKind::Unavailable => ErrorKind::Unavailable,
            hashlane_engine::ErrorKind::LimitExceeded => ErrorKind::LimitExceeded,
        };
        Self::new(kind, error.to_string())
    }
}

/// What a call's status means to a caller.
pub fn from_status(status: Status) -> Error {
    // Only a status made on this side, from a transport error, has a source.
    if let Some(source) = status.source() {
        let cause = root_cause(source).to_string();
        // In TLS 1.3 a client learns only on its first call that its certificate was refused.
        return if cause.contains("fatal alert") {
            Error::new(
                ErrorKind::Unauthenticated,
                format!("the server refused the certificate: {cause}"),
            )
        } else {
            Error::new(ErrorKind::Unavailable, format!("lost the server: {cause}"))
        };
    }
    let kind = match status.code() {
        Code::InvalidArgument => ErrorKind::InvalidArgument,
        Code::FailedPrecondition | Code::Unimplemented => ErrorKind::Unsupported,
        Code::ResourceExhausted => ErrorKind::LimitExceeded,
        // A proxy that loses the server resets the stream, or ends it without a status.
        Code::Unavailable | Code::Cancelled | Code::Internal | Code::Unknown => {
            ErrorKind::Unavailable
        }
        Code::Unauthenticated => ErrorKind::Unauthenticated,
        Code::DeadlineExceeded => ErrorKind::DeadlineExceeded,
        _ => ErrorKind::Other,
    };
    let mut error = Error::new(kind, status.message());
    error.is_transient |= status.metadata().contains_key("grpc-retry-pushback-ms");
    error
}
