//! The calls of `HashService`: protobuf in, engine types, protobuf out.

mod batch;
mod chunk;
mod describe;
mod hash;
mod objects;
mod prehash;
mod response;
mod source_job;
mod upload;
mod upload_request;

use std::future::ready;

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryFutureExt, stream};
use hashlane_proto::SERVICE_NAME;
use prost::Message;
use tokio::runtime::Handle;
use tonic::Status;

use self::Handler::{Paged, Single};
use crate::{
    admission::call::{Call, Method, Running},
    reading::Reader,
    replying::{
        grpc::frame,
        pages::{self, Page, Pages, Replies, ToJson},
    },
};

type RunSingle = for<'a> fn(&'a Call, Reader) -> Running<'a, Bytes>;
type RunPaged = for<'a> fn(&'a Call, Reader, &'a Replies) -> Running<'a, ()>;

#[derive(Clone, Copy)]
pub(crate) enum Handler {
    /// Gives one framed reply.
    Single(RunSingle),
    /// Sends replies as it goes.
    Paged(Thread, RunPaged),
}

/// Where a call with pages runs.
#[derive(Clone, Copy)]
pub(crate) enum Thread {
    /// The thread of its connection, in whose cache its data is.
    Network,
    /// Any thread of the pool, so that its reading spreads over the cores.
    Pool,
}

/// Runs a call that has one reply, and gives that with its prefix.
pub(crate) async fn run_single(
    call: Call,
    reader: Reader,
    run: RunSingle,
) -> Result<Bytes, Status> {
    let outcome = call.supervise(run(&call, reader)).await;
    let outcome = outcome.map(|framed| call.track(framed));
    call.end(outcome)
}

/// Starts a call that has pages.
pub(crate) fn start_paged(
    call: Call,
    mut reader: Reader,
    thread: Thread,
    run: RunPaged,
    to_json: Option<ToJson>,
) -> Pages {
    // Its data piles up in the transport until its task gets a thread.
    if let Err(status) = call.caller.check().and_then(|()| reader.retain(0, true)) {
        return stream::once(ready(Page::End(call.end(Err(status))))).boxed();
    }
    let runtime = match thread {
        Thread::Network => Handle::current(),
        Thread::Pool => call.state.pool.clone(),
    };
    pages::spawn(&runtime, to_json, |replies| async move {
        let outcome = call.supervise(run(&call, reader, &replies)).await;
        call.end(outcome)
    })
}

#[rustfmt::skip]
static CALLS: [(Method, Handler); 8] = [
    (Method::hashing("Hash"), Single(|call, reader| framed(hash::unary(call, reader)))),
    (Method::hashing("HashStream"), Single(|call, reader| framed(hash::stream(call, reader)))),
    (Method::hashing("HashBatch"), Single(|call, reader| batch::batch(call, reader).boxed())),
    (Method::hashing("Prehash"), Single(|call, reader| framed(prehash::unary(call, reader)))),
    (Method::hashing("PrehashStream"), Single(|call, reader| framed(prehash::stream(call, reader)))),
    (Method::hashing("Chunk"), Paged(Thread::Network, |call, reader, pages| chunk::chunk(call, reader, pages).boxed())),
    (Method::hashing("HashObjects"), Paged(Thread::Pool, |call, reader, pages| objects::hash_objects(call, reader, pages).boxed())),
    (Method::not_hashing("Describe"), Single(|call, reader| framed(describe::describe(call, reader)))),
];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    CALLS.iter().map(|(method, _)| method.name)
}

/// The name of the call, if the path is one of this service's.
pub(crate) fn name_in(path: &str) -> Option<&str> {
    path.strip_prefix('/')?
        .strip_prefix(SERVICE_NAME)?
        .strip_prefix('/')
}

/// An unknown name gets a handler too, which refuses.
pub(crate) fn find(name: Option<&str>) -> (Method, Handler) {
    let known = CALLS.iter().find(|(method, _)| Some(method.name) == name);
    *known.unwrap_or(&(Method::OTHER, Single(|_, _| unknown().boxed())))
}

fn framed<'a>(
    call: impl Future<Output = Result<impl Message, Status>> + Send + 'a,
) -> Running<'a, Bytes> {
    call.map_ok(|reply| frame(&reply)).boxed()
}

async fn unknown() -> Result<Bytes, Status> {
    let known = names().collect::<Vec<_>>().join(", ");
    Err(Status::unimplemented(format!(
        "no such call; {SERVICE_NAME} has {known}"
    )))
}
