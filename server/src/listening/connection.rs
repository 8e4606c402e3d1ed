//! One client connection: its handshake, the HTTP/2 settings that decide its speed, and its end.

use std::{convert::Infallible, future::pending, pin::pin, sync::Arc, time::Duration};

use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
};
use tokio::{
    io::BufReader,
    time::{sleep, timeout},
};

use super::{
    peer::Peer,
    socket::{AcceptedSocket, Socket},
};
use crate::{
    Limits, access,
    admission::limits::{FRAME_BYTES, STREAM_WINDOW_BYTES},
    dispatch::Dispatcher,
    state::ServerState,
};

/// Far above the stream window, so that streams which wait for a slow backend never hold up the
/// other calls on their connection. h2 also sizes its allowance for tiny frames by it.
const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;
/// How long a connection that has been told to go may stay without a call.
const GOAWAY_TIME: Duration = Duration::from_millis(500);

/// rustls asks for only 4 KiB at a time, and a system call for each would cost more than decrypting it.
const TLS_READ_BYTES: usize = 64 * 1024;

/// For how long a connection accepts new calls.
#[derive(Clone, Copy)]
pub(crate) enum Lifetime {
    Unlimited,
    /// This long, give or take a tenth, so that connections made together do not end together.
    About(Duration),
    /// It came past `max_connections`, and stays only to be told so.
    Excess,
}

impl Lifetime {
    async fn ends(self) {
        match self {
            Self::Unlimited => pending().await,
            Self::About(age) => {
                let tenth = age / 10;
                sleep((age - tenth).saturating_add(tenth.mul_f64(2.0 * fastrand::f64()))).await;
            }
            Self::Excess => sleep(GOAWAY_TIME).await,
        }
    }
}

pub(crate) async fn serve(
    socket: AcceptedSocket,
    state: Arc<ServerState>,
    dispatcher: Dispatcher,
    lifetime: Lifetime,
) {
    let limits = state.limits;
    let address = socket.peer_address();
    let Ok((socket, user)) = socket.adopt() else {
        return;
    };
    let handshake = timeout(limits.first_message_timeout, handshake(socket, &state));
    let Ok(Some((socket, certificate_names))) = handshake.await else {
        return;
    };
    let peer = Arc::new(Peer::new(
        address,
        user,
        certificate_names,
        matches!(lifetime, Lifetime::Excess),
    ));
    let service = service_fn(|request| {
        dispatcher
            .clone()
            .dispatch(peer.clone(), request)
            .map(Ok::<_, Infallible>)
    });
    let builder = builder(&limits);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(socket), service));

    let must_go = async {
        tokio::select! {
            () = lifetime.ends() => {}
            () = state.stopping() => {}
        }
        // Before its first request a connection has no protocol in which to be told, and a proxy
        // sends that request without waiting.
        let _ = timeout(GOAWAY_TIME, peer.first_call()).await;
    };
    let life = async {
        tokio::select! {
            _ = connection.as_mut() => return,
            () = peer.goes_quiet(limits.first_message_timeout, limits.idle_timeout) => {}
            () = must_go => {}
        }
        // This sends GOAWAY. A call that is already on its way is still served.
        connection.as_mut().graceful_shutdown();
        tokio::select! {
            _ = connection => {}
            () = peer.goes_quiet(GOAWAY_TIME, GOAWAY_TIME) => {}
        }
    };
    tokio::select! {
        () = life => {}
        () = peer.stops_reading(limits.idle_timeout) => {}
    }
}

/// Also gives the names in the client's certificate, if it showed a valid one.
async fn handshake(socket: Socket, state: &ServerState) -> Option<(Socket, Option<Vec<String>>)> {
    let Some(acceptor) = state.access.acceptor() else {
        return Some((socket, None));
    };
    let secured = acceptor
        .accept(BufReader::with_capacity(TLS_READ_BYTES, socket))
        .await
        .ok()?;
    let certificate = secured
        .get_ref()
        .1
        .peer_certificates()
        .and_then(<[_]>::first);
    let names = certificate.map(|der| access::names_in(der));
    Some((Box::new(secured), names))
}

fn builder(limits: &Limits) -> Builder<TokioExecutor> {
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().max_buf_size(FRAME_BYTES as usize);
    builder
        .http2()
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .max_frame_size(FRAME_BYTES)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .keep_alive_interval(limits.idle_timeout.max(Duration::from_secs(10)))
        // Above the server's limit, so that a client gets a refusal instead of queueing silently.
        .max_concurrent_streams(limits.max_streams.saturating_add(64))
        // A client may cancel all its calls at once.
        .max_pending_accept_reset_streams(limits.max_streams as usize)
        // Data in flight for a refused call counts as the client's error, and would end its others.
        .max_local_error_reset_streams(None);
    builder
}
