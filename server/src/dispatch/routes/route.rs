//! The routes, and how each turns its request and its replies into those of a gRPC call.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use hashlane_engine::ExpectedDigest;
use hashlane_proto::v1::HashStreamResponse;
use http::{header, request::Parts};
use prost::Message;
use prost_reflect::{DynamicMessage, Value};
use serde_json::json;
use tonic::Status;

use super::query;
use crate::{
    admission::call::Method,
    reading::{
        PlainBody, batch_json,
        digest_fields::{self, StatedDigests},
        transcode,
    },
    replying::{grpc::PREFIX_BYTES, pages::ToJson},
};

pub(super) struct Route {
    pub path: &'static str,
    pub method: Method,
    /// The gRPC call whose handler it shares.
    pub call: &'static str,
    input: RouteInput,
}

#[derive(Clone, Copy)]
enum RouteInput {
    /// The body is the message, and the query has the options.
    Message,
    /// The body is the request.
    Json,
    Nothing,
}

const HASH_PATH: &str = "/v1/hash";

#[rustfmt::skip]
pub(super) static ROUTES: [Route; 6] = [
    Route { path: HASH_PATH, method: Method::hashing("HttpHash"), call: "HashStream", input: RouteInput::Message },
    Route { path: "/v1/batch", method: Method::hashing("HttpBatch"), call: "HashBatch", input: RouteInput::Json },
    Route { path: "/v1/prehash", method: Method::hashing("HttpPrehash"), call: "PrehashStream", input: RouteInput::Message },
    Route { path: "/v1/chunk", method: Method::hashing("HttpChunk"), call: "Chunk", input: RouteInput::Message },
    Route { path: "/v1/objects", method: Method::hashing("HttpObjects"), call: "HashObjects", input: RouteInput::Json },
    Route { path: "/v1/describe", method: Method::not_hashing("HttpDescribe"), call: "Describe", input: RouteInput::Nothing },
];

impl Route {
    pub fn at(path: &str) -> Option<&'static Self> {
        ROUTES.iter().find(|route| route.path == path)
    }

    /// As the header `Allow` has them.
    pub fn http_methods(&self) -> &'static str {
        match self.input {
            RouteInput::Message => "POST, PUT",
            RouteInput::Json => "POST",
            RouteInput::Nothing => "GET",
        }
    }

    /// What the request's body stands for, and what its headers state of it.
    pub fn form_of(&self, head: &Parts) -> Result<(PlainBody, StatedDigests), Status> {
        let path = self.path;
        let allowed = self.http_methods();
        if !allowed.split(", ").any(|method| method == head.method) {
            return Err(Status::unimplemented(format!(
                "{path} takes only {allowed}"
            )));
        }
        let kind = transcode::method(self.call).input();
        let query = head.uri.query().unwrap_or_default();
        match self.input {
            RouteInput::Message => {
                let mut options = query::options(&kind, query)?;
                check_body_is_message(head, !options.has_field_by_name("source"))?;
                let Some(Value::List(expected)) = options.get_field_by_name_mut("expected_digests")
                else {
                    let advice = format!("of the uploads, only {HASH_PATH} does");
                    digest_fields::refuse_any(&head.headers, &advice)?;
                    return Ok((upload(&options), StatedDigests::default()));
                };
                let stated = StatedDigests::of_stream(&head.headers)?;
                let as_option = |digest: &ExpectedDigest| Value::String(digest.to_string());
                expected.extend(stated.expected().iter().map(as_option));
                Ok((upload(&options), stated))
            }
            _ if !query.is_empty() => Err(Status::invalid_argument(format!(
                "{path} takes no parameters in its URL"
            ))),
            RouteInput::Json => {
                check_encoding(head)?;
                Ok((
                    PlainBody::Json(kind),
                    StatedDigests::of_kept_body(&head.headers)?,
                ))
            }
            RouteInput::Nothing => Ok((
                PlainBody::Empty,
                StatedDigests::of_kept_body(&head.headers)?,
            )),
        }
    }

    pub fn to_json(&self) -> ToJson {
        if self.path == HASH_PATH {
            return ToJson(Arc::new(|framed| {
                hash_reply_to_json(framed.slice(PREFIX_BYTES..))
            }));
        }
        let kind = transcode::method(self.call).output();
        let to_json = match self.call {
            "HashBatch" => batch_json::to_json,
            _ => transcode::to_json,
        };
        ToJson(Arc::new(move |framed| {
            to_json(&kind, framed.slice(PREFIX_BYTES..))
        }))
    }
}

fn upload(options: &DynamicMessage) -> PlainBody {
    PlainBody::Upload(options.encode_to_vec().into())
}

/// The digest of a form's envelope, of a range or of compressed bytes is not the one that its
/// sender expects.
fn check_body_is_message(head: &Parts, needs_body: bool) -> Result<(), Status> {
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

fn check_encoding(head: &Parts) -> Result<(), Status> {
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

/// The reply of `/v1/hash` has the schema's own names and plain numbers, unlike protobuf's JSON.
fn hash_reply_to_json(encoded: Bytes) -> Bytes {
    let reply = HashStreamResponse::decode(encoded).expect("the server encoded it");
    let mut json = json!({
        "digest": BASE64_STANDARD.encode(reply.digest),
        "hex": reply.hex,
        "algorithm": reply.algorithm,
        "backend": reply.backend,
        "backends_used": reply.backends_used,
        "size_bytes": reply.size_bytes,
        "simulated_cycles": reply.simulated_cycles,
    });
    if !reply.extra_digests.is_empty() || reply.expected_digest_count > 0 {
        let extra_digests = reply.extra_digests.into_iter().map(|extra| {
            json!({"algorithm": extra.algorithm, "digest": BASE64_STANDARD.encode(extra.digest), "hex": extra.hex})
        });
        json["extra_digests"] = extra_digests.collect();
        json["expected_digest_count"] = reply.expected_digest_count.into();
    }
    format!("{json}\n").into()
}
