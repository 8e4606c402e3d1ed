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

pub(crate) fn is_call(headers: &http::HeaderMap) -> bool {
    let kind = headers.get(http::header::CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}
