//! gRPC's framing. It is done here and not by tonic, whose decoder copies every payload byte into
//! a buffer that an idle stream then keeps.

mod deadline;
mod decode;
mod reader;
mod reply;
mod rope;

pub(crate) use self::{
    deadline::within_deadline,
    reader::Reader,
    reply::{Replies, frame, frame_with_digests, single_reply, streaming_reply},
    rope::Rope,
};

fn client_left() -> tonic::Status {
    tonic::Status::cancelled("the client went away")
}

pub(crate) fn code_name(code: tonic::Code) -> &'static str {
    const NAMES: [&str; 17] = [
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
    NAMES[code as usize]
}

pub(crate) fn is_call(headers: &http::HeaderMap) -> bool {
    let kind = headers.get(http::header::CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

pub(crate) fn silence(time: std::time::Duration, limit: &str) -> tonic::Status {
    tonic::Status::deadline_exceeded(format!(
        "the client sent nothing for {time:?}, which is the server's {limit}"
    ))
}
