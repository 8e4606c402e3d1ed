//! A call's replies, and the status that follows them.

use std::{convert::Infallible, future::ready, sync::Arc};

use bytes::{BufMut, Bytes};
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Response, header::CONTENT_TYPE};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use prost::Message;
use tokio::sync::mpsc;
use tonic::{Status, body::Body};

use crate::{app::App, peer::Peer};

/// A message behind its five-byte prefix.
pub(crate) fn frame(message: &impl Message) -> Bytes {
    let len = message.encoded_len();
    let mut framed = Vec::with_capacity(5 + len);
    framed.put_u8(0);
    framed.put_u32(len as u32);
    message.encode(&mut framed).expect("a vector grows");
    framed.into()
}

/// A successful reply of one framed message.
pub(crate) fn single_reply(framed: Bytes) -> Response<Body> {
    response(Body::new(
        Full::new(framed).with_trailers(ready(Some(Ok(trailers(Ok(())))))),
    ))
}

/// The sending end of a stream of replies.
pub(crate) struct Replies {
    sender: mpsc::Sender<Bytes>,
    app: Arc<App>,
    peer: Arc<Peer>,
}

impl Replies {
    /// Waits while the client is behind.
    pub async fn send(&self, message: &impl Message) -> Result<(), Status> {
        let (reply, patience) = (
            self.peer.track(frame(message), self.app.budget.charge()),
            self.app.limits.idle_timeout,
        );
        match self.sender.send_timeout(reply, patience).await {
            Ok(()) => Ok(()),
            Err(mpsc::error::SendTimeoutError::Closed(_)) => Err(super::client_left()),
            Err(mpsc::error::SendTimeoutError::Timeout(_)) => {
                Err(Status::deadline_exceeded(format!(
                    "the client read nothing for {patience:?}, which is the server's idle_timeout"
                )))
            }
        }
    }
}

/// Runs a call as a task of its own, since a body is not polled while its client does not read,
/// and timeouts must still end the call. The task is dropped when the client goes.
pub(crate) fn streaming_reply<F>(
    app: Arc<App>,
    peer: Arc<Peer>,
    call: impl FnOnce(Replies) -> F,
) -> Response<Body>
where
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (sender, mut receiver) = mpsc::channel(1);
    let watcher = sender.clone();
    let call = call(Replies { sender, app, peer });
    let task = tokio::spawn(async move {
        tokio::select! {
            ended = call => ended,
            () = watcher.closed() => Err(super::client_left()),
        }
    });
    let messages = stream::poll_fn(move |context| receiver.poll_recv(context)).map(Frame::data);
    let status = stream::once(async {
        let ended = task
            .await
            .unwrap_or_else(|_| Err(Status::internal("the call crashed")));
        Frame::trailers(trailers(ended))
    });
    response(Body::new(StreamBody::new(
        messages.chain(status).map(Ok::<_, Infallible>),
    )))
}

fn trailers(ended: Result<(), Status>) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    let status = ended.err().unwrap_or_else(|| Status::ok(""));
    status
        .add_header(&mut trailers)
        .expect("a status's message is percent-encoded");
    trailers
}

fn response(body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    (response.headers_mut()).insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    response
}
