//! What lies between the generated client and its connection. It adds the token to each request,
//! and turns silence, or a reply that gRPC does not allow, into an error of the transport.

use std::{
    error::Error,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::{Buf, Bytes};
use futures_util::{FutureExt, future::BoxFuture};
use hashlane_proto::HEARTBEAT_HEADER;
use http::{
    HeaderMap, HeaderValue, Request, Response, StatusCode,
    header::{AUTHORIZATION, CONTENT_TYPE},
};
use http_body::Frame;
use tokio::{
    runtime::Handle,
    time::{Sleep, sleep, timeout},
};
use tonic::{Status, body::Body, transport::Channel};
use tower_service::Service;

use crate::error::NotGrpc;

type AnyError = Box<dyn Error + Send + Sync>;

/// A server sends an empty reply this often while a call has nothing else to say.
const HEARTBEAT_MILLISECONDS: HeaderValue = HeaderValue::from_static("2500");
/// So a call that is silent for this long has lost its server, whoever answers the pings.
const SILENCE: Duration = Duration::from_secs(10);
/// A message's flag and length. Those of an empty one are all zeros.
const PREFIX_BYTES: usize = 5;

/// A connection, with its credentials.
#[derive(Clone)]
pub struct Transport {
    pub(super) channel: Channel,
    pub(super) authorization: Option<HeaderValue>,
    /// For timers, since a caller's thread may have no runtime.
    pub(super) runtime: Handle,
}

impl Service<Request<Body>> for Transport {
    type Response = Response<Body>;
    type Error = AnyError;
    type Future = BoxFuture<'static, Result<Response<Body>, AnyError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), AnyError>> {
        self.channel.poll_ready(context).map_err(Into::into)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        if let Some(value) = &self.authorization {
            request.headers_mut().insert(AUTHORIZATION, value.clone());
        }
        let is_call = is_grpc(request.headers());
        request
            .headers_mut()
            .insert(HEARTBEAT_HEADER, HEARTBEAT_MILLISECONDS);
        let runtime = self.runtime.clone();
        let checked = move |reply: Result<Result<Response<Body>, _>, _>| match reply
            .map_err(|_| silent())??
        {
            reply if !is_call || has_status(reply.headers()) => Ok(reply),
            reply if reply.status() == StatusCode::OK && is_grpc(reply.headers()) => {
                Ok(reply.map(|body| Body::new(Replies::new(body, runtime))))
            }
            page => Err(NotGrpc(page.status()).into()),
        };
        let _timers = self.runtime.enter();
        timeout(SILENCE, self.channel.call(request))
            .map(checked)
            .boxed()
    }
}

fn is_grpc(headers: &HeaderMap) -> bool {
    headers
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

fn has_status(headers: &HeaderMap) -> bool {
    headers.contains_key(Status::GRPC_STATUS)
}

fn silent() -> AnyError {
    format!("it sent nothing for {SILENCE:?}").into()
}

/// A reply's body, until its status has come. A proxy that loses the server may end it without one.
struct Replies {
    body: Option<Body>,
    /// How many zeros have come, while nothing else has.
    leading_zeros: Option<usize>,
    /// What follows the zeros that were given last.
    held: Option<Bytes>,
    /// It runs only while somebody waits.
    silence: Option<Pin<Box<Sleep>>>,
    runtime: Handle,
}

impl Replies {
    fn new(body: Body, runtime: Handle) -> Self {
        Self {
            body: Some(body),
            leading_zeros: Some(0),
            held: None,
            silence: None,
            runtime,
        }
    }

    /// Drops the heartbeats before the first message, which tonic would take for a call's one reply.
    fn without_heartbeats(&mut self, mut data: Bytes) -> Bytes {
        let Some(earlier) = self.leading_zeros else {
            return data;
        };
        let zeros = data.iter().take_while(|&&byte| byte == 0).count();
        if zeros == data.len() {
            self.leading_zeros = Some(earlier + zeros);
            return Bytes::new();
        }
        self.leading_zeros = None;
        let of_message = (earlier + zeros) % PREFIX_BYTES;
        if let Some(of_heartbeats) = zeros.checked_sub(of_message) {
            data.advance(of_heartbeats);
            return data;
        }
        self.held = Some(data);
        Bytes::from(vec![0; of_message - zeros])
    }
}

impl http_body::Body for Replies {
    type Data = Bytes;
    type Error = AnyError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, AnyError>>> {
        let this = &mut *self;
        if let Some(data) = this.held.take() {
            return Poll::Ready(Some(Ok(Frame::data(data))));
        }
        let Some(body) = &mut this.body else {
            return Poll::Ready(None);
        };
        let last = match Pin::new(body).poll_frame(context) {
            Poll::Ready(Some(Ok(frame))) if frame.is_data() => {
                this.silence = None;
                return Poll::Ready(Some(Ok(
                    frame.map_data(|data| this.without_heartbeats(data))
                )));
            }
            Poll::Ready(Some(Ok(frame))) if frame.trailers_ref().is_some_and(has_status) => {
                Ok(frame)
            }
            Poll::Ready(Some(Err(status))) => Err(status.into()),
            Poll::Ready(_) => Err("the reply ended without a status".into()),
            Poll::Pending => {
                let _timers = this.runtime.enter();
                let silence = this.silence.get_or_insert_with(|| Box::pin(sleep(SILENCE)));
                ready!(silence.as_mut().poll(context));
                Err(silent())
            }
        };
        this.body = None;
        Poll::Ready(Some(last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn heartbeats_are_dropped_however_a_proxy_cuts_them() {
        let message = b"\0\0\0\0\x02\0\0";
        for heartbeats in 0..3 {
            let sent = [&vec![0; heartbeats * PREFIX_BYTES][..], message].concat();
            for frame_bytes in 1..=sent.len() {
                let mut replies = Replies::new(Body::empty(), Handle::current());
                let mut given = Vec::new();
                for frame in sent.chunks(frame_bytes) {
                    given.extend(replies.without_heartbeats(Bytes::copy_from_slice(frame)));
                    given.extend(replies.held.take().unwrap_or_default());
                }
                assert_eq!(given, message);
            }
        }
    }
}
