//! Checks that a request's body is the message itself.

use http::{header, request::Parts};
use tonic::Status;

/// The digest of a form's envelope, of a range or of compressed bytes is not the one that its
/// sender expects.
pub(super) fn check(head: &Parts, needs_body: bool) -> Result<(), Status> {
    let text = |name| {
        head.headers
            .get(name)
            .map(|value| value.as_bytes().to_ascii_lowercase())
    };
    if text(header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with(b"multipart/form-data")) {
        return Err(Status::invalid_argument(
            "send the file itself as the body, as curl --data-binary or -T does, not a form",
        ));
    }
    if head.headers.contains_key(header::CONTENT_RANGE) {
        return Err(Status::invalid_argument(
            "send the whole message, without a Content-Range; an upload cannot resume here",
        ));
    }
    check_encoding(head)?;
    // HTTP/1 takes such a body to be empty, whatever follows.
    let has_length = [header::CONTENT_LENGTH, header::TRANSFER_ENCODING]
        .iter()
        .any(|name| head.headers.contains_key(name));
    if needs_body && head.version < http::Version::HTTP_2 && !has_length {
        return Err(Status::invalid_argument(
            "send a Content-Length, or a chunked body",
        ));
    }
    Ok(())
}

pub(super) fn check_encoding(head: &Parts) -> Result<(), Status> {
    let is_other_than = |name, plain: &[u8]| {
        head.headers
            .get_all(name)
            .iter()
            .any(|value| !value.as_bytes().eq_ignore_ascii_case(plain))
    };
    if is_other_than(header::CONTENT_ENCODING, b"identity")
        || is_other_than(header::TRANSFER_ENCODING, b"chunked")
    {
        return Err(Status::invalid_argument(
            "send the body without a Content-Encoding, and with no Transfer-Encoding but chunked",
        ));
    }
    Ok(())
}
