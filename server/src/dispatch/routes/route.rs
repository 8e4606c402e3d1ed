//! The routes, and how each turns its request and its replies into those of a gRPC call.

use bytes::Bytes;
use hashlane_engine::ExpectedDigest;
use http::request::Parts;
use prost::Message;
use prost_reflect::{DynamicMessage, Value};
use tonic::Status;

use super::{hash_reply, message, query};
use crate::{
    admission::method::Method,
    reading::{
        Plain,
        digest_fields::{self, StatedDigests},
        transcode,
    },
    replying::{grpc::PREFIX_BYTES, pages::Convert},
};

pub(super) struct Route {
    pub path: &'static str,
    pub method: Method,
    /// The gRPC call whose handler it shares.
    pub call: &'static str,
    input: Input,
}

#[derive(Clone, Copy)]
enum Input {
    /// The body is the message, and the query has the options.
    Message,
    /// The body is the request.
    Json,
    Nothing,
}

const HASH_PATH: &str = "/v1/hash";

#[rustfmt::skip]
pub(super) static ROUTES: [Route; 6] = [
    Route { path: HASH_PATH, method: Method::hashing("HttpHash"), call: "HashStream", input: Input::Message },
    Route { path: "/v1/batch", method: Method::hashing("HttpBatch"), call: "HashBatch", input: Input::Json },
    Route { path: "/v1/prehash", method: Method::hashing("HttpPrehash"), call: "PrehashStream", input: Input::Message },
    Route { path: "/v1/chunk", method: Method::hashing("HttpChunk"), call: "Chunk", input: Input::Message },
    Route { path: "/v1/objects", method: Method::hashing("HttpObjects"), call: "HashObjects", input: Input::Json },
    Route { path: "/v1/describe", method: Method::not_hashing("HttpDescribe"), call: "Describe", input: Input::Nothing },
];

impl Route {
    pub fn at(path: &str) -> Option<&'static Self> {
        ROUTES.iter().find(|route| route.path == path)
    }

    /// As the header `Allow` has them.
    pub fn http_methods(&self) -> &'static str {
        match self.input {
            Input::Message => "POST, PUT",
            Input::Json => "POST",
            Input::Nothing => "GET",
        }
    }

    /// What the request's body stands for, and what its headers state of it.
    pub fn form_of(&self, head: &Parts) -> Result<(Plain, StatedDigests), Status> {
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
            Input::Message => {
                let mut options = query::options(&kind, query)?;
                message::check(head, !options.has_field_by_name("source"))?;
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
            Input::Json => {
                message::check_encoding(head)?;
                Ok((
                    Plain::Json(kind),
                    StatedDigests::of_kept_body(&head.headers)?,
                ))
            }
            Input::Nothing => Ok((Plain::Empty, StatedDigests::of_kept_body(&head.headers)?)),
        }
    }

    /// From a framed reply to a line of JSON.
    pub fn converter(&self) -> Convert {
        if self.path == HASH_PATH {
            return Box::new(|framed: Bytes| hash_reply::to_json(framed.slice(PREFIX_BYTES..)));
        }
        let kind = transcode::method(self.call).output();
        Box::new(move |framed| transcode::to_json(&kind, framed.slice(PREFIX_BYTES..)))
    }
}

fn upload(options: &DynamicMessage) -> Plain {
    Plain::Upload(options.encode_to_vec().into())
}
