//! The failures of one try, most of which another may mend.

use std::{error::Error, iter, time::Duration};

use object_store::client::{HttpError, HttpErrorKind};

/// The transport reports it, and the retrier finds it again inside the library's error, whose own
/// record of a status is private.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The connection failed, broke or fell silent before a reply began.
    #[error("no answer: {0}")]
    Unanswered(String),
    /// The reply says that the service is busy or in trouble, and perhaps for how long.
    #[error("the service answered {0}")]
    Unavailable(String, Option<Duration>),
    /// The reply began, and then broke or fell silent.
    #[error("the answer broke off: {0}")]
    BrokenOff(String),
    /// The bucket is in another region.
    #[error("{0}")]
    WrongRegion(String),
    /// The request could not be signed.
    #[error("{0}")]
    NoCredentials(String),
    /// The service lacks something that an upload has asked for.
    #[error("the service answered 501 Not Implemented")]
    Unimplemented,
}

impl Fault {
    pub fn within(error: &object_store::Error) -> Option<&Self> {
        causes(error).find_map(|cause| cause.downcast_ref())
    }

    /// The library's own words would give the address, which is not for a server's callers.
    pub fn words_for(error: &object_store::Error) -> String {
        Self::within(error).map_or_else(
            || "the request could not be made or signed".into(),
            Self::to_string,
        )
    }
}

impl From<Fault> for HttpError {
    fn from(fault: Fault) -> Self {
        Self::new(HttpErrorKind::Unknown, fault)
    }
}

/// Wraps a request's error as `object_store` would.
pub fn of_request(error: impl Error + Send + Sync + 'static) -> object_store::Error {
    object_store::Error::Generic {
        store: "S3",
        source: Box::new(error),
    }
}

/// The outer errors say only that a request failed, and the innermost says why.
pub fn root_cause(error: &HttpError) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| error.source())
}
