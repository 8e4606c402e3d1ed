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
    reply::{Replies, frame, single_reply, streaming_reply},
    rope::Rope,
};

fn client_left() -> tonic::Status {
    tonic::Status::cancelled("the client went away")
}
