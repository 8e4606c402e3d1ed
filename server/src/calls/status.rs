//! The one place where the engine's errors become status codes.

use hashlane_core::Algorithm;
use hashlane_engine::{Error, ErrorKind};
use tonic::{Code, Status};

pub(super) fn from_engine(error: Error) -> Status {
    let code = match error.kind() {
        ErrorKind::Invalid => Code::InvalidArgument,
        ErrorKind::Unsupported => Code::FailedPrecondition,
        ErrorKind::Unavailable => Code::Unavailable,
        ErrorKind::Overloaded => return overloaded(error.to_string()),
    };
    Status::new(code, error.to_string())
}

/// The algorithm that a request names. An empty name means `default`.
pub(super) fn algorithm_or(name: &str, default: Algorithm) -> Result<Algorithm, Status> {
    if name.is_empty() {
        return Ok(default);
    }
    (name.parse()).map_err(|error| Status::invalid_argument(format!("{error}")))
}

/// A refusal that may pass, unlike one for a size. gRPC's standard trailer tells clients so.
pub(crate) fn overloaded(message: String) -> Status {
    let mut status = Status::resource_exhausted(message);
    status
        .metadata_mut()
        .insert("grpc-retry-pushback-ms", 100.into());
    status
}
