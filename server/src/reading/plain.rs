//! Turns a plain HTTP body into the requests that a gRPC client would have sent.

use std::mem;

use bytes::{Buf, Bytes};
use hashlane_engine::Engine;
use hashlane_types::Objects;
use memchr::memchr_iter;
use prost::encoding::{WireType, encode_key, encode_varint};
use prost_reflect::MessageDescriptor;
use tonic::Status;

use super::{
    decode::{MAX_OTHER_FIELDS, PAYLOAD_FIELD},
    inflow::{Awaited, Inflow},
    rope::Rope,
    transcode,
};
use crate::access::caller::Caller;

/// The field `finish` of every client stream's request, set.
const FINISH: [u8; 2] = [4 << 3, 1];
/// Room in JSON for a list's quotes, commas and indentation, for each of its values.
const VALUE_BYTES: usize = 32;
/// What a parsed string takes beyond its bytes.
const PARSED_VALUE_BYTES: usize = 128;

/// What the rest of a body stands for.
pub(crate) enum PlainBody {
    /// These encoded options, and then the body as the data of a client stream.
    Upload(Bytes),
    /// The same, once the options have been given.
    Data,
    /// One request of this type, in JSON.
    Json(MessageDescriptor),
    /// One request that has no fields.
    Empty,
    Ended,
}

impl PlainBody {
    pub(super) async fn next(
        &mut self,
        inflow: &mut Inflow,
        engine: &Engine,
        caller: &Caller,
    ) -> Result<Option<Rope>, Status> {
        let mut request = Rope::default();
        match self {
            Self::Upload(options) => {
                request.push(mem::take(options));
                *self = Self::Data;
                return Ok(Some(request));
            }
            Self::Data if inflow.fill(1, Awaited::Start).await? => return Ok(Some(data(inflow))),
            Self::Data => request.push(Bytes::from_static(&FINISH)),
            Self::Json(kind) => request.push(from_json(kind, inflow, engine, caller).await?),
            Self::Empty if inflow.fill(1, Awaited::Start).await? => {
                return Err(Status::invalid_argument("this request takes no body"));
            }
            Self::Empty => verify(Bytes::new(), inflow, engine).await?,
            Self::Ended => return Ok(None),
        }
        *self = Self::Ended;
        Ok(Some(request))
    }
}

/// A request that has what has arrived as its `data`.
fn data(inflow: &mut Inflow) -> Rope {
    let len = inflow
        .unread
        .remaining()
        .min(inflow.limits.max_message_bytes);
    let mut header = Vec::new();
    let mut request = Rope::default();
    encode_key(PAYLOAD_FIELD, WireType::LengthDelimited, &mut header);
    encode_varint(len as u64, &mut header);
    request.push(header.into());
    for segment in inflow.unread.split_to(len) {
        request.push(segment);
    }
    request
}

async fn from_json(
    kind: &MessageDescriptor,
    inflow: &mut Inflow,
    engine: &Engine,
    caller: &Caller,
) -> Result<Bytes, Status> {
    let limits = inflow.limits;
    let max_values = (limits.max_batch_items as usize).max(Objects::MAX_PATHS) + MAX_OTHER_FIELDS;
    let max_bytes = limits.max_encoded_bytes().div_ceil(3) * 4 + max_values * VALUE_BYTES;
    if inflow.body.announced_bytes() > max_bytes as u64
        || inflow.fill(max_bytes + 1, Awaited::Rest).await?
    {
        return Err(Status::resource_exhausted(format!(
            "the body has over {max_bytes} bytes, and so more than the server's max_message_bytes of {}; split it",
            limits.max_message_bytes
        )));
    }
    let len = inflow.unread.remaining();
    let mut segments = inflow.unread.split_to(len);
    let join = move || {
        let json = segments.copy_to_bytes(len);
        // Every list is one of strings, so this bounds the parser's memory before it starts.
        let string_count = memchr_iter(b'"', &json).count() / 2;
        (json, string_count)
    };
    let (json, string_count) = caller.convert(len, join).await?;
    if string_count > max_values {
        return Err(Status::resource_exhausted(format!(
            "the body lists over {} items (the server's max_batch_items) or {} paths; split it",
            limits.max_batch_items,
            Objects::MAX_PATHS
        )));
    }
    inflow.in_hand_bytes = 3 * json.len() + string_count * PARSED_VALUE_BYTES;
    inflow.update_charge(false)?;
    verify(json.clone(), inflow, engine).await?;
    let kind = kind.clone();
    let encoded = caller
        .convert(len, move || transcode::from_json(&kind, &json))
        .await?;
    inflow.in_hand_bytes = 0;
    encoded
}

async fn verify(body: Bytes, inflow: &mut Inflow, engine: &Engine) -> Result<(), Status> {
    let stated = mem::take(&mut inflow.stated_digests);
    // Boxed, because each piece of an upload pays for the size of `next`.
    Box::pin(stated.verify(body, engine)).await
}
