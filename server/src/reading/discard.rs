//! Lets a refusal reach a plain HTTP client that is still sending.
//!
//! Dropping a body resets its stream or connection, and the client then reports that instead.

use std::time::Duration;

use http::{HeaderValue, Response, Version, header::CONNECTION};
use http_body::Body as _;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::timeout;
use tonic::body::Body;

use crate::listening::peer::Peer;

const MAX_BYTES: usize = 128 << 20;
const MAX_TIME: Duration = Duration::from_secs(30);
/// A client that has read the refusal may just stop sending.
const MAX_SILENCE: Duration = Duration::from_secs(2);

/// Returns the refusal to send, and meanwhile reads a bounded amount of the request's body.
pub(crate) fn rest_of_body(
    body: Incoming,
    version: Version,
    peer: &Peer,
    mut refusal: Response<Body>,
) -> Response<Body> {
    if body.is_end_stream() {
        return refusal;
    }
    if version < Version::HTTP_2 {
        // Otherwise the next request could be taken for the rest of this one.
        refusal
            .headers_mut()
            .insert(CONNECTION, HeaderValue::from_static("close"));
    }
    in_background(body, peer);
    refusal
}

/// The same for a refusal that follows a reply's head.
pub(crate) fn in_background(mut body: Incoming, peer: &Peer) {
    let open = peer.begin_call();
    tokio::spawn(timeout(MAX_TIME, async move {
        let mut read_bytes = 0;
        let _open = open;
        while read_bytes < MAX_BYTES
            && let Ok(Some(Ok(frame))) = timeout(MAX_SILENCE, body.frame()).await
        {
            read_bytes += frame.data_ref().map_or(0, |data| data.len());
        }
    }));
}
