//! A batch's items and digests between JSON and protobuf, without a value for each.
//!
//! It is only a short cut. What it does not take goes to `transcode`, which also words the errors.

use std::{fmt, mem};

use base64_simd::STANDARD;
use bytes::Bytes;
use hashlane_proto::v1::{HashBatchRequest, HashBatchResponse};
use memchr::memmem;
use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};
use prost_reflect::MessageDescriptor;
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, SeqAccess, Visitor},
};

use super::{decode::PAYLOAD_FIELD, transcode};

/// No string can hold this, since its quotes would be escaped.
const NO_DIGESTS: &[u8] = br#""digests":[]"#;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct UsualRequest {
    algorithm: String,
    backend: String,
    #[serde(alias = "extraAlgorithms")]
    extra_algorithms: Vec<String>,
    items: EncodedItems,
}

/// The field `items` in protobuf.
#[derive(Default)]
struct EncodedItems(Vec<u8>);

/// The encoded request, if the body is a valid one in UTF-8 whose items are in padded base64.
pub(super) fn from_json(json: &[u8]) -> Option<Bytes> {
    // serde would also take the fields' values as a list.
    json.trim_ascii_start().strip_prefix(b"{")?;
    let request: UsualRequest = serde_json::from_slice(json).ok()?;
    let options = HashBatchRequest {
        algorithm: request.algorithm,
        backend: request.backend,
        extra_algorithms: request.extra_algorithms,
        ..Default::default()
    };
    let mut encoded = request.items.0;
    options.encode(&mut encoded).ok()?;
    Some(encoded.into())
}

impl<'de> Deserialize<'de> for EncodedItems {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for EncodedItems {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element_seed(Item(&mut self.0))?.is_some() {}
        Ok(self)
    }
}

/// Appends one item.
struct Item<'a>(&'a mut Vec<u8>);

impl<'de> DeserializeSeed<'de> for Item<'_> {
    type Value = ();

    /// As bytes, since base64's own check makes that of UTF-8 needless.
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_bytes(self)
    }
}

impl Visitor<'_> for Item<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("base64")
    }

    fn visit_bytes<E: de::Error>(self, text: &[u8]) -> Result<(), E> {
        let len = STANDARD.decoded_length(text).map_err(E::custom)?;
        encode_key(PAYLOAD_FIELD, WireType::LengthDelimited, self.0);
        encode_varint(len as u64, self.0);
        STANDARD.decode_append(text, self.0).map_err(E::custom)
    }
}

/// The same as `transcode::to_json`, which writes all but the digests.
pub(crate) fn to_json(kind: &MessageDescriptor, encoded: Bytes) -> Bytes {
    let mut line = Vec::with_capacity(encoded.len() * 3 / 2);
    let mut reply = HashBatchResponse::decode(encoded).expect("the server encoded it");
    let extras = reply.extra_digests.iter_mut().map(|of| &mut of.digests);
    let lists: Vec<_> = [&mut reply.digests]
        .into_iter()
        .chain(extras)
        .map(mem::take)
        .collect();
    let frame = transcode::to_json(kind, reply.encode_to_vec().into());

    let mut copied = 0;
    for (start, digests) in memmem::find_iter(&frame, NO_DIGESTS).zip(lists) {
        let inside = start + NO_DIGESTS.len() - 1;
        line.extend_from_slice(&frame[copied..inside]);
        copied = inside;
        for (index, digest) in digests.iter().enumerate() {
            line.extend_from_slice(if index == 0 { b"\"" } else { b",\"" });
            STANDARD.encode_append(digest, &mut line);
            line.push(b'"');
        }
    }
    line.extend_from_slice(&frame[copied..]);
    line.into()
}

#[cfg(test)]
mod tests {
    use hashlane_proto::v1::ExtraDigests;

    use super::*;

    #[test]
    fn a_request_is_read_as_transcode_reads_it_or_not_at_all() {
        let kind = transcode::method("HashBatch").input();
        let decoded = |encoded: Bytes| HashBatchRequest::decode(encoded).unwrap();
        for usual in [
            r#"{}"#,
            r#" {"items": ["", "YQ==", "YWI=", "\/\/+\u002b"], "algorithm": "md5"} "#,
            r#"{"extraAlgorithms": ["sha1"], "backend": "cpu", "items": []}"#,
        ] {
            let general = transcode::from_any_json(&kind, usual.as_bytes()).unwrap();
            assert_eq!(
                decoded(from_json(usual.as_bytes()).unwrap()),
                decoded(general)
            );
        }
        for other in [
            r#"["md5"]"#,
            r#"{"items": [[97]]}"#,
            r#"{"items": ["YQ"]}"#,
            r#"{"items": ["-_-_"]}"#,
            r#"{"items": ["Y Q=="]}"#,
            r#"{"items": null}"#,
            r#"{"items": [], "items": []}"#,
            r#"{"item": []}"#,
            r#"{} {}"#,
        ] {
            assert_eq!(from_json(other.as_bytes()), None, "{other}");
        }
    }

    #[test]
    fn a_reply_is_written_as_transcode_writes_it() {
        let kind = transcode::method("HashBatch").output();
        for count in 0..3 {
            let digests = |len| vec![Bytes::from(vec![0xfb; len]); count];
            let extra = |len| ExtraDigests {
                digests: digests(len),
                algorithm: r#""digests":[]"#.into(),
                ..Default::default()
            };
            let reply = HashBatchResponse {
                digests: digests(32),
                extra_digests: vec![extra(16), extra(4)],
                ..Default::default()
            };
            let encoded = Bytes::from(reply.encode_to_vec());
            assert_eq!(
                to_json(&kind, encoded.clone()),
                transcode::to_json(&kind, encoded)
            );
        }
    }
}
