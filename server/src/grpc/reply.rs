use std::future::ready;

use bytes::{BufMut, Bytes};
use http::{HeaderMap, HeaderValue, Response, header::CONTENT_TYPE};
use http_body_util::{BodyExt, Full};
use prost::Message;
use tonic::{Status, body::Body};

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
    let trailers = HeaderMap::from_iter([(Status::GRPC_STATUS, HeaderValue::from_static("0"))]);
    let body = Full::new(framed).with_trailers(ready(Some(Ok(trailers))));
    let mut response = Response::new(Body::new(body));
    (response.headers_mut()).insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    response
}
