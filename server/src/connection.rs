//! One client connection, and the HTTP/2 settings that decide its speed.

use std::convert::Infallible;

use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
};
use tokio::net::TcpStream;

use crate::{Limits, router::Router};

/// A frame arrives in one buffer and is hashed there, so large frames mean few system calls.
const FRAME_BYTES: u32 = 1 << 20;
const STREAM_WINDOW_BYTES: u32 = 1 << 20;
/// Far above the stream window, so that streams which wait for a slow backend never hold up the
/// other calls on their connection. h2 also sizes its allowance for tiny frames by it.
const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;

pub(crate) async fn serve(socket: TcpStream, router: Router, limits: Limits) {
    let _ = socket.set_nodelay(true);
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .http2()
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .max_frame_size(FRAME_BYTES)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        // Above the server's limit, so that a client gets a refusal instead of queueing silently.
        .max_concurrent_streams(limits.max_streams.saturating_add(64))
        // A client may cancel all its calls at once.
        .max_pending_accept_reset_streams(limits.max_streams as usize);
    let service = service_fn(|request| router.clone().route(request).map(Ok::<_, Infallible>));
    if let Err(error) = builder
        .serve_connection(TokioIo::new(socket), service)
        .await
    {
        tracing::debug!(%error, "a connection ended badly");
    }
}
