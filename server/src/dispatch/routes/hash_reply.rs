//! The reply of `/v1/hash`. It has the schema's own names and plain numbers, unlike protobuf's JSON.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use hashlane_proto::v1::HashStreamResponse;
use prost::Message;
use serde_json::json;

pub(super) fn to_json(encoded: Bytes) -> Bytes {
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
