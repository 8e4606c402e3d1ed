//! What lies between the generated client and its connection. It adds the token to each request,
//! and turns a reply that gRPC does not allow into an error of the transport.

use std::{
    error::Error,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::{
    HeaderMap, HeaderValue, Request, Response, StatusCode,
    header::{AUTHORIZATION, CONTENT_TYPE},
};
use http_body::Frame;
use tonic::{Status, body::Body, transport::Channel};
use tower_service::Service;

use crate::error::NotGrpc;

type AnyError = Box<dyn Error + Send + Sync>;

/// A connection, with its credentials.
#[derive(Clone)]
pub struct Transport {
    pub(super) channel: Channel,
    pub(super) authorization: Option<HeaderValue>,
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
        let checked = move |reply: Result<Response<Body>, _>| match reply? {
            reply if !is_call || has_status(reply.headers()) => Ok(reply),
            reply if reply.status() == StatusCode::OK && is_grpc(reply.headers()) => {
                Ok(reply.map(|body| Body::new(EndingInStatus(Some(body)))))
            }
            page => Err(NotGrpc(page.status()).into()),
        };
        self.channel.call(request).map(checked).boxed()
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

/// A reply's body, until its status has come. A proxy that loses the server may end it without one.
struct EndingInStatus(Option<Body>);

impl http_body::Body for EndingInStatus {
    type Data = Bytes;
    type Error = AnyError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, AnyError>>> {
        let Some(body) = &mut self.0 else {
            return Poll::Ready(None);
        };
        let frame = match ready!(Pin::new(body).poll_frame(context)) {
            Some(Ok(frame)) if frame.is_data() => return Poll::Ready(Some(Ok(frame))),
            Some(Ok(frame)) if frame.trailers_ref().is_some_and(has_status) => Ok(frame),
            Some(Err(status)) => Err(status.into()),
            _ => Err("the reply ended without a status".into()),
        };
        self.0 = None;
        Poll::Ready(Some(frame))
    }
}
