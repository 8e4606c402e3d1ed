use std::error::Error as StdError;

use http::StatusCode;
use tonic::{Code, Status};

use crate::retry::{Failure, Pushback};

/// Why a call gave no result. It reads the same from a server and in process.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}{}", request_id.as_ref().map(|id| format!(" (request {id})")).unwrap_or_default())]
pub struct Error {
    kind: ErrorKind,
    message: String,
    request_id: Option<Box<str>>,
    /// How the attempt ended, if it was a call to a server.
    failure: Option<Failure>,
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
    /// The data does not have a digest that was expected of it.
    DataLoss,
    /// There is no such source.
    NotFound,
    /// The source is not one of the caller's tenant's.
    PermissionDenied,
}

impl Error {
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            request_id: None,
            failure: None,
        }
    }

    /// What a caller can do about it.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The call's id in the server's request log and traces, if the server keeps either.
    pub fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    pub(crate) fn failure(&self) -> Option<Failure> {
        self.failure
    }

    /// What a lost connection means while no server has answered the client yet.
    pub(crate) fn before_any_answer(self) -> Self {
        let message = format!(
            "{}; no call has been answered at this address, so check that it is hashlane's \
             gRPC port, and that it starts with https:// if that port has TLS",
            self.message
        );
        Self::of_attempt(self.kind, message, Failure::NeverAnswered)
    }

    pub(crate) fn is_transient(&self) -> bool {
        self.failure.and_then(Failure::least_pause).is_some()
    }

    fn of_attempt(kind: ErrorKind, message: impl Into<String>, failure: Failure) -> Self {
        Self {
            failure: Some(failure),
            ..Self::new(kind, message)
        }
    }
}

pub(crate) fn refuse_if(is_wrong: bool, message: &str) -> Result<(), Error> {
    if is_wrong {
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    Ok(())
}

/// `symptom` is what the server did, such as "lacks HashObjects".
pub(crate) fn older_release(symptom: &str) -> Error {
    let message =
        format!("the server {symptom}, so it is of an older release; upgrade every replica");
    Error::new(ErrorKind::Unsupported, message)
}

/// A reply that is not gRPC, such as a proxy's error page.
#[derive(Debug, thiserror::Error)]
#[error(
    "got a page with HTTP status {0} in place of a gRPC reply; check the address and any proxy"
)]
pub(crate) struct NotGrpc(pub StatusCode);

/// The innermost cause is the one that says "connection refused".
pub(crate) fn root_cause<'a>(error: &'a (dyn StdError + 'static)) -> &'a dyn StdError {
    error.source().map_or(error, root_cause)
}

impl From<hashlane_types::Error> for Error {
    fn from(error: hashlane_types::Error) -> Self {
        let kind = match error.kind() {
            hashlane_types::ErrorKind::InvalidArgument => ErrorKind::InvalidArgument,
            hashlane_types::ErrorKind::Unsupported => ErrorKind::Unsupported,
            hashlane_types::ErrorKind::DataLoss => ErrorKind::DataLoss,
            hashlane_types::ErrorKind::Unavailable => ErrorKind::Unavailable,
            hashlane_types::ErrorKind::LimitExceeded => ErrorKind::LimitExceeded,
        };
        Self::new(kind, error.to_string())
    }
}

#[cfg(feature = "sources")]
impl From<hashlane_files::Error<hashlane_types::Error>> for Error {
    fn from(error: hashlane_files::Error<hashlane_types::Error>) -> Self {
        use hashlane_files::Error::{Hasher, Source};
        let kind = match error {
            Hasher(error) => return error.into(),
            Source(hashlane_storage::Error::Unavailable(_)) => ErrorKind::Unavailable,
            Source(hashlane_storage::Error::Exhausted(_)) => ErrorKind::LimitExceeded,
            Source(_) => ErrorKind::Unsupported,
        };
        Self::new(kind, error.to_string())
    }
}

#[cfg(feature = "sources")]
impl Error {
    /// What a server would say of a call whose only object has this name.
    pub(crate) fn of_object(name: &[u8], error: hashlane_files::Error<Self>) -> Self {
        use hashlane_files::Error::{Hasher, Source};
        use hashlane_types::{ObjectError, ObjectFailure};
        let error = match error {
            Hasher(error) => return error,
            Source(hashlane_storage::Error::File(error)) => error,
            Source(error) => return Source::<hashlane_types::Error>(error).into(),
        };
        let error = ObjectError::from(error);
        let kind = match error.kind {
            ObjectFailure::Missing => ErrorKind::NotFound,
            ObjectFailure::Denied => ErrorKind::PermissionDenied,
            _ => ErrorKind::Unsupported,
        };
        let name = String::from_utf8_lossy(name);
        Self::new(kind, format!("{}: {error}", hashlane_hashes::Quoted(&name)))
    }
}

/// What a call's status means to a caller.
pub fn from_status(status: Status) -> Error {
    // Only a status made on this side, from a transport error, has a source.
    if let Some(source) = status.source() {
        return from_transport(source);
    }
    let kind = match status.code() {
        Code::InvalidArgument => ErrorKind::InvalidArgument,
        Code::FailedPrecondition | Code::Unimplemented => ErrorKind::Unsupported,
        Code::ResourceExhausted => ErrorKind::LimitExceeded,
        Code::Unavailable | Code::Cancelled | Code::Internal | Code::Unknown => {
            ErrorKind::Unavailable
        }
        Code::Unauthenticated => ErrorKind::Unauthenticated,
        Code::DeadlineExceeded => ErrorKind::DeadlineExceeded,
        Code::NotFound => ErrorKind::NotFound,
        Code::PermissionDenied => ErrorKind::PermissionDenied,
        Code::DataLoss => ErrorKind::DataLoss,
        _ => ErrorKind::Other,
    };
    let pushback = status
        .metadata()
        .get("grpc-retry-pushback-ms")
        .map(|value| Pushback::parse(value.to_str().unwrap_or_default()));
    let failure = Failure::Status(status.code(), pushback);
    let request_id = status
        .metadata()
        .get("x-request-id")
        .and_then(|id| id.to_str().ok());
    Error {
        request_id: request_id.map(Into::into),
        ..Error::of_attempt(kind, status.message(), failure)
    }
}

fn from_transport(error: &(dyn StdError + 'static)) -> Error {
    let causes = || std::iter::successors(Some(error), |&error| error.source());
    if let Some(page @ NotGrpc(status)) = causes().find_map(|cause| cause.downcast_ref()) {
        let kind = match status.as_u16() {
            401 => ErrorKind::Unauthenticated,
            403 => ErrorKind::Other,
            404 => ErrorKind::Unsupported,
            413 => ErrorKind::LimitExceeded,
            _ => ErrorKind::Unavailable,
        };
        return Error::of_attempt(kind, page.to_string(), Failure::Page(status.as_u16()));
    }
    let cause = root_cause(error).to_string();
    // In TLS 1.3 a client learns only on its first call that its certificate was refused.
    if cause.contains("fatal alert") {
        let message = format!("the server refused the certificate: {cause}");
        return Error::new(ErrorKind::Unauthenticated, message);
    }
    let (message, failure) = if causes().any(means_unsent) {
        ("the server kept turning the call away", Failure::Unsent)
    } else if causes().any(|cause| cause.is::<tonic::ConnectError>()) {
        ("lost the server", Failure::Refused)
    } else {
        ("lost the server", Failure::Lost)
    };
    Error::of_attempt(
        ErrorKind::Unavailable,
        format!("{message}: {cause}"),
        failure,
    )
}

fn means_unsent(cause: &(dyn StdError + 'static)) -> bool {
    let was_turned_away = |error: &h2::Error| match error.reason() {
        Some(h2::Reason::NO_ERROR) => error.is_go_away(),
        reason => reason == Some(h2::Reason::REFUSED_STREAM),
    };
    // hyper cancels the requests that still wait for a connection when that is told to go.
    cause.downcast_ref().is_some_and(was_turned_away)
        || cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
}
