//! Decodes a request, but leaves its payload where it lies.

use bytes::{Buf, Bytes};
use hashlane_proto::{packed::END_BYTES, v1::HashBatchRequest};
use prost::{
    DecodeError, Message,
    encoding::{DecodeContext, WireType, decode_key, decode_varint},
};
use tonic::Status;

use super::rope::Rope;
use crate::Limits;

/// The field number of `data` or `items` in every request.
pub(super) const PAYLOAD_FIELD: u32 = 3;
/// Each of a repeated option's values takes far more memory than it took to send.
pub(super) const MAX_OTHER_FIELDS: usize = 1024;

pub(super) fn with_data<M: Message + Default>(
    encoded: Rope,
    limits: &Limits,
) -> Result<(M, Rope), Status> {
    let mut data = Rope::default();
    // In protobuf, the last value of a field that is not repeated counts.
    let request = decode(encoded, limits, |rest, len| {
        data = rest.split_to(len);
        Ok(len)
    })?;
    Ok((request, data))
}

pub(super) fn with_items(
    encoded: Rope,
    limits: &Limits,
) -> Result<(HashBatchRequest, Vec<Bytes>), Status> {
    let mut items = Vec::new();
    let max_items = limits.max_batch_items as usize;
    let too_many = || {
        Status::resource_exhausted(format!(
            "the batch has more than {max_items} items, which is the server's max_batch_items; split it"
        ))
    };
    let request: HashBatchRequest = decode(encoded, limits, |rest, len| {
        if items.len() == max_items {
            return Err(too_many());
        }
        if items.is_empty() {
            // Items tend to be alike.
            items.reserve((rest.remaining() / (len + 2) + 1).min(max_items));
        }
        items.push(rest.copy_to_bytes(len));
        Ok(len + take_short_items(rest, &mut items, max_items))
    })?;
    if request.is_packed() && !items.is_empty() {
        Err(Status::invalid_argument(
            "set items or packed_items, and not both",
        ))
    } else if request.packed_ends.len() / END_BYTES > max_items {
        Err(too_many())
    } else if request.packed_items.len() > limits.max_message_bytes {
        Err(too_large(request.packed_items.len(), limits))
    } else {
        Ok((request, items))
    }
}

/// Takes the items under 128 bytes that come next in the first segment, and returns their size.
/// Through `Buf`, decoding one takes half as long as hashing it.
fn take_short_items(rest: &mut Rope, items: &mut Vec<Bytes>, max_items: usize) -> usize {
    const KEY: u8 = (PAYLOAD_FIELD as u8) << 3 | WireType::LengthDelimited as u8;
    let Some(segment) = rest.first_segment() else {
        return 0;
    };
    let count_before = items.len();
    let mut at = 0;
    while let [KEY, len @ ..0x80, ref after @ ..] = segment[at..]
        && usize::from(len) <= after.len()
        && items.len() < max_items
    {
        let start = at + 2;
        at = start + usize::from(len);
        items.push(segment.slice(start..at));
    }
    rest.advance(at);
    at - 2 * (items.len() - count_before)
}

/// For a request without a payload, which may have this many values in a list.
pub(super) fn with_list<M: Message + Default>(
    mut encoded: Rope,
    max_values: usize,
) -> Result<M, Status> {
    let mut request = M::default();
    for _ in 0..max_values + MAX_OTHER_FIELDS {
        if !encoded.has_remaining() {
            return Ok(request);
        }
        let (field, wire_type) = decode_key(&mut encoded).map_err(malformed)?;
        request
            .merge_field(field, wire_type, &mut encoded, DecodeContext::default())
            .map_err(malformed)?;
    }
    Err(Status::invalid_argument(format!(
        "the request lists over {max_values} values; split it"
    )))
}

pub(super) fn too_large(len: usize, limits: &Limits) -> Status {
    Status::resource_exhausted(format!(
        "a request of {len} bytes is over the server's max_message_bytes of {}; \
         send the data in smaller requests of a stream",
        limits.max_message_bytes
    ))
}

/// `take_payload` may take further payload fields too, and returns the bytes in all that it took.
fn decode<M: Message + Default>(
    mut rest: Rope,
    limits: &Limits,
    mut take_payload: impl FnMut(&mut Rope, usize) -> Result<usize, Status>,
) -> Result<M, Status> {
    let mut request = M::default();
    let mut payload_bytes = 0;
    let mut other_fields = 0;
    while rest.has_remaining() {
        let (field, wire_type) = decode_key(&mut rest).map_err(malformed)?;
        if (field, wire_type) != (PAYLOAD_FIELD, WireType::LengthDelimited) {
            other_fields += 1;
            if other_fields > MAX_OTHER_FIELDS {
                return Err(Status::invalid_argument(format!(
                    "the request has over {MAX_OTHER_FIELDS} options"
                )));
            }
            let context = DecodeContext::default();
            request
                .merge_field(field, wire_type, &mut rest, context)
                .map_err(malformed)?;
            continue;
        }
        let len = decode_varint(&mut rest).map_err(malformed)?;
        if len > rest.remaining() as u64 {
            return Err(Status::invalid_argument(
                "the request is not valid protobuf: its data runs past its end",
            ));
        }
        payload_bytes += take_payload(&mut rest, len as usize)?;
    }
    if payload_bytes > limits.max_message_bytes {
        return Err(too_large(payload_bytes, limits));
    }
    Ok(request)
}

fn malformed(error: DecodeError) -> Status {
    Status::invalid_argument(format!("the request is not valid protobuf: {error}"))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use hashlane_proto::v1::HashStreamRequest;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const LIMITS: Limits = Limits {
        max_message_bytes: 1 << 20,
        max_batch_items: 100,
        max_streams: 1,
        max_connections: 1,
        max_buffered_bytes: 0,
        first_message_timeout: Duration::ZERO,
        idle_timeout: Duration::ZERO,
    };

    fn rope(encoded: &[u8], frame_bytes: usize) -> Rope {
        let mut rope = Rope::default();
        for frame in encoded.chunks(frame_bytes) {
            rope.push(Bytes::copy_from_slice(frame));
        }
        rope
    }

    fn data() -> impl Strategy<Value = Bytes> {
        let bytes = |max_len| prop::collection::vec(any::<u8>(), 0..max_len);
        prop_oneof![bytes(140), bytes(3000)].prop_map(Bytes::from)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// Two requests in a row are one valid request, and a changed byte is often none.
        #[test]
        fn it_agrees_with_prost_however_the_bytes_arrive(
            parts in prop::collection::vec((data(), "[a-z]{0,5}", any::<bool>()), 1..3),
            damage in prop::option::of((0..16usize, any::<u8>())),
            frame_bytes in 1..2000usize,
        ) {
            let mut encoded = Vec::new();
            for (data, algorithm, finish) in parts {
                let request = HashStreamRequest { data, algorithm, finish, ..Default::default() };
                request.encode(&mut encoded).unwrap();
            }
            if let Some((at, byte)) = damage && at < encoded.len() {
                encoded[at] = byte;
            }
            let ours = with_data(rope(&encoded, frame_bytes), &LIMITS).map(|(request, mut data)| {
                HashStreamRequest { data: data.copy_to_bytes(data.remaining()), ..request }
            });
            prop_assert_eq!(ours.ok(), HashStreamRequest::decode(&encoded[..]).ok());
        }

        #[test]
        fn items_keep_their_bounds(items in prop::collection::vec(data(), 0..9), frame_bytes in 1..2000usize) {
            let request = HashBatchRequest { items, ..Default::default() };
            let encoded = rope(&request.encode_to_vec(), frame_bytes);
            let (_, items) = with_items(encoded, &LIMITS).unwrap();
            prop_assert_eq!(items, request.items);
        }
    }
}
