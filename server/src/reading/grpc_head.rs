//! What gRPC over HTTP/2 demands of a request's method and headers.

use http::{HeaderMap, HeaderValue, Method, Response, StatusCode, header::CONTENT_TYPE};
use tonic::{Status, body::Body};

use crate::replying::json;

const ENCODING: &str = "grpc-encoding";
const ACCEPTED_ENCODINGS: &str = "identity,gzip";

/// Whether its content type is gRPC's, or that of a relative such as gRPC-Web.
pub(crate) fn claims_to_be_call(headers: &HeaderMap) -> bool {
    let start = media_type(headers).get(.."application/grpc".len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(b"application/grpc"))
}

/// These refusals have an HTTP status, so that no other kind of client takes them for a success.
pub(crate) fn refusal_of_head(method: &Method, headers: &HeaderMap) -> Option<Response<Body>> {
    if method != Method::POST {
        let status = Status::unimplemented("a gRPC call must be a POST");
        return Some(json::refusal_of_method(&status, "POST"));
    }
    let is_given = |kind: &str| media_type(headers).eq_ignore_ascii_case(kind.as_bytes());
    (!is_given("application/grpc") && !is_given("application/grpc+proto")).then(|| {
        let status = Status::unimplemented(
            "a gRPC call must have the content type application/grpc or application/grpc+proto; \
             plain HTTP goes to /v1/hash",
        );
        json::refusal_as(StatusCode::UNSUPPORTED_MEDIA_TYPE, &status)
    })
}

/// The content type without its parameters.
fn media_type(headers: &HeaderMap) -> &[u8] {
    let value = headers
        .get(CONTENT_TYPE)
        .map_or(&[][..], HeaderValue::as_bytes);
    value
        .split(|&byte| byte == b';')
        .next()
        .map_or(value, <[u8]>::trim_ascii)
}

/// The compression of the requests whose flag marks them as compressed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RequestEncoding {
    Identity,
    Gzip,
    Other,
}

impl RequestEncoding {
    pub fn of(headers: &HeaderMap) -> Self {
        match headers.get(ENCODING).map(HeaderValue::as_bytes) {
            None => Self::Identity,
            Some(name) if name.eq_ignore_ascii_case(b"identity") => Self::Identity,
            Some(name) if name.eq_ignore_ascii_case(b"gzip") => Self::Gzip,
            Some(_) => Self::Other,
        }
    }

    /// Judges the flag before a request.
    pub fn is_compressed(self, flag: u8) -> Result<bool, Status> {
        match (flag, self) {
            (0, _) => Ok(false),
            (1, Self::Gzip) => Ok(true),
            (1, Self::Other) => Err(Status::unimplemented(
                "this compression is not taken; use gzip, or turn compression off in the client",
            )),
            (1, Self::Identity) => Err(Status::internal(
                "a request is marked as compressed, but the call has no grpc-encoding",
            )),
            _ => Err(Status::internal(format!(
                "a request's compression flag is {flag}, and must be 0 or 1"
            ))),
        }
    }
}

pub(crate) fn name_accepted_encodings(reply: &mut HeaderMap) {
    let accepted = HeaderValue::from_static(ACCEPTED_ENCODINGS);
    reply.insert("grpc-accept-encoding", accepted);
}
