//! The statuses that several layers give, and the one place where the engine's errors become them.

use std::time::Duration;

use hashlane_engine::{Error, ErrorKind};
use tonic::{Code, Status};

/// For HTTP's `Retry-After`, which can say nothing shorter.
pub(crate) const RETRY_AFTER_SECONDS: &str = "1";
const PUSHBACK: &str = "grpc-retry-pushback-ms";

pub(crate) fn from_engine(error: Error) -> Status {
    let code = match error.kind() {
        ErrorKind::InvalidArgument => Code::InvalidArgument,
        ErrorKind::Unsupported => Code::FailedPrecondition,
        ErrorKind::Unavailable => Code::Unavailable,
        ErrorKind::DataLoss => Code::DataLoss,
        ErrorKind::LimitExceeded => return overloaded(error.to_string()),
    };
    Status::new(code, error.to_string())
}

/// A refusal that may pass, unlike one for a size. gRPC's standard trailer tells clients so.
pub(crate) fn overloaded(message: String) -> Status {
    let mut status = Status::resource_exhausted(message);
    status.metadata_mut().insert(PUSHBACK, 100.into());
    status
}

pub(crate) fn is_overload(status: &Status) -> bool {
    status.metadata().contains_key(PUSHBACK)
}

pub(crate) fn silence(time: Duration, limit: &str) -> Status {
    Status::deadline_exceeded(format!(
        "the client sent nothing for {time:?}, which is the server's {limit}"
    ))
}

pub(crate) fn client_left() -> Status {
    Status::cancelled("the client went away")
}

/// The names of gRPC's status codes, by number.
pub(crate) const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

pub(crate) fn code_name(code: Code) -> &'static str {
    CODE_NAMES[code as usize]
}
