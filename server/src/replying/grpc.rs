//! A call's replies, and the status that follows them.

use std::{convert::Infallible, future::ready};

use bytes::Bytes;
use futures_util::StreamExt;
use hashlane_engine::ExtraDigests;
use hashlane_hashes::Digest;
use hashlane_proto::v1;
use http::{HeaderMap, HeaderValue, Response, header::CONTENT_TYPE};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
    length_delimiter_len,
};
use tonic::{Status, body::Body};

use super::pages::{Page, Pages};

/// A flag for compression, and a 32-bit length.
pub(crate) const PREFIX_BYTES: usize = 5;

/// A message behind its prefix.
pub(crate) fn frame(message: &impl Message) -> Bytes {
    frame_with_digests(message, &[], &[])
}

/// Fills the `digests` and `extra_digests` of a batch's reply that has left them empty. A handle
/// for each digest would cost more than it took to hash a small item.
pub(crate) fn frame_with_digests(
    message: &impl Message,
    digests: &[Digest],
    extras: &[ExtraDigests],
) -> Bytes {
    const EXTRA_DIGESTS_FIELD: u32 = 20;
    let mut framed =
        Vec::with_capacity(PREFIX_BYTES + message.encoded_len() + encoded_len(digests));
    framed.extend_from_slice(&[0; PREFIX_BYTES]);
    encode_digests(digests, &mut framed);
    message.encode(&mut framed).expect("a vector grows");
    for extra in extras {
        let named = v1::ExtraDigests {
            algorithm: extra.algorithm.to_string(),
            ..Default::default()
        };
        encode_key(EXTRA_DIGESTS_FIELD, WireType::LengthDelimited, &mut framed);
        encode_varint(
            (named.encoded_len() + encoded_len(&extra.digests)) as u64,
            &mut framed,
        );
        encode_digests(&extra.digests, &mut framed);
        named.encode(&mut framed).expect("a vector grows");
    }
    let len = (framed.len() - PREFIX_BYTES) as u32;
    framed[1..PREFIX_BYTES].copy_from_slice(&len.to_be_bytes());
    framed.into()
}

/// One algorithm's digests are all of one length.
fn encoded_len(digests: &[Digest]) -> usize {
    let len = digests.first().map_or(0, |digest| digest.len());
    digests.len() * (1 + length_delimiter_len(len) + len)
}

/// Appends the digests as the repeated field 1.
fn encode_digests(digests: &[Digest], out: &mut Vec<u8>) {
    const KEY: u8 = 1 << 3 | WireType::LengthDelimited as u8;
    for digest in digests {
        // A copy of a known length needs no call, and most digests have this one.
        if let Ok(common) = <&[u8; 32]>::try_from(&digest[..]) {
            out.extend_from_slice(&[KEY, 32]);
            out.extend_from_slice(common);
            continue;
        }
        match digest.len() as u8 {
            len @ ..0x80 => out.extend_from_slice(&[KEY, len]),
            len => out.extend_from_slice(&[KEY, len, 1]),
        }
        out.extend_from_slice(digest);
    }
}

/// A successful reply of one framed message.
pub(crate) fn single_reply(framed: Bytes) -> Response<Body> {
    response(Body::new(
        Full::new(framed).with_trailers(ready(Some(Ok(trailers(Ok(())))))),
    ))
}

pub(crate) fn streaming_reply(pages: Pages) -> Response<Body> {
    let frames = pages.map(|page| match page {
        Page::More(framed) => Frame::data(framed),
        Page::End(ended) => Frame::trailers(trailers(ended)),
    });
    response(Body::new(StreamBody::new(frames.map(Ok::<_, Infallible>))))
}

fn trailers(ended: Result<(), Status>) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    match ended {
        Ok(()) => drop(trailers.insert(Status::GRPC_STATUS, HeaderValue::from_static("0"))),
        Err(status) => status
            .add_header(&mut trailers)
            .expect("a status's message is percent-encoded"),
    }
    trailers
}

fn response(body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    response
}
