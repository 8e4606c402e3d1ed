//! A client stream's requests, framed by hand. tonic's encoder would copy all their data.

use std::{
    convert::Infallible,
    task::{Context, Poll},
};

use bytes::{BufMut, Bytes};
use futures_util::{StreamExt, stream};
use http::Request;
use http_body::Frame;
use http_body_util::StreamBody;
use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint, encoded_len_varint, key_len},
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tower_service::Service;

use super::transport::Transport;

/// The field number of `data` in every request.
const DATA_FIELD: u32 = 3;
/// Less than this is cheaper to copy than to send in an HTTP/2 frame of its own.
const COPY_BELOW_BYTES: usize = 4096;

/// One request with its prefix, in two parts. The second may be empty.
pub(super) struct Framed([Bytes; 2]);

impl Framed {
    pub fn message(request: &impl Message) -> Self {
        let mut framed = prefix(request.encoded_len());
        request.encode(&mut framed).expect("a vector grows");
        Self([framed.into(), Bytes::new()])
    }

    /// A request that has only `data`.
    pub fn data(mut data: Bytes) -> Self {
        let len = data.len() as u64;
        let mut head = prefix(key_len(DATA_FIELD) + encoded_len_varint(len) + data.len());
        encode_key(DATA_FIELD, WireType::LengthDelimited, &mut head);
        encode_varint(len, &mut head);
        if data.len() < COPY_BELOW_BYTES {
            head.put(&mut data);
        }
        Self([head.into(), data])
    }
}

/// Says that the request is not compressed, and how long it is.
fn prefix(len: usize) -> Vec<u8> {
    let mut prefix = Vec::with_capacity(16);
    prefix.put_u8(0);
    prefix.put_u32(len as u32);
    prefix
}

/// A connection for one call. It sends its own requests in place of the generated client's.
pub(super) struct WithRequests {
    transport: Transport,
    body: Body,
}

impl WithRequests {
    pub fn new(transport: Transport, requests: mpsc::Receiver<Framed>) -> Self {
        let frames = ReceiverStream::new(requests).flat_map(|Framed(parts)| {
            let parts = parts.into_iter().filter(|part| !part.is_empty());
            stream::iter(parts.map(|part| Ok::<_, Infallible>(Frame::data(part))))
        });
        let body = Body::new(StreamBody::new(frames));
        Self { transport, body }
    }
}

impl Service<Request<Body>> for WithRequests {
    type Response = <Transport as Service<Request<Body>>>::Response;
    type Error = <Transport as Service<Request<Body>>>::Error;
    type Future = <Transport as Service<Request<Body>>>::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.transport.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        self.transport
            .call(request.map(|_| std::mem::take(&mut self.body)))
    }
}

#[cfg(test)]
mod tests {
    use hashlane_proto::v1::{ChunkRequest, HashStreamRequest};

    use super::*;

    #[test]
    fn data_is_framed_as_prost_would_encode_it() {
        for len in [
            1,
            127,
            128,
            COPY_BELOW_BYTES - 1,
            COPY_BELOW_BYTES,
            1 << 14,
            1 << 18,
        ] {
            let data: Bytes = (0..len).map(|at| (at % 251) as u8).collect();
            let ours = Framed::data(data.clone()).0.concat();
            let stream = HashStreamRequest {
                data: data.clone(),
                ..Default::default()
            };
            let chunk = ChunkRequest {
                data,
                ..Default::default()
            };
            assert_eq!(ours, Framed::message(&stream).0.concat());
            assert_eq!(ours, Framed::message(&chunk).0.concat());
        }
    }
}
