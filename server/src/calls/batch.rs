//! `HashBatch`, in both of its forms.

use bytes::Bytes;
use hashlane_proto::{
    packed::END_BYTES,
    requests::request_of,
    v1::{ExtraDigests, HashBatchRequest, HashBatchResponse},
};
use hashlane_types::{PackedBatch, Request};
use tonic::Status;

use super::response::with_receipt;
use crate::{
    admission::{call::Call, limits::EXTRA_DIGEST_BYTES},
    reading::Reader,
    replying::{
        grpc::{frame, frame_with_digests},
        status::from_engine,
    },
};

/// Hashing this much on the spot costs less than going to another thread.
const INLINE_BYTES: usize = 8 * 1024;
/// What the padding of an item costs, at most.
const PADDING_BYTES: usize = 128;

/// Returns the framed reply.
pub(super) async fn batch(call: &Call, reader: Reader) -> Result<Bytes, Status> {
    let (fields, items, _charge) = reader.only_batch().await?;
    let extras = &fields.extra_algorithms;
    let request =
        request_of(&fields.algorithm, &fields.backend, extras, &[]).map_err(from_engine)?;
    // Too many algorithms are a mistake, which comes before any limit.
    request.start().map_err(from_engine)?;
    let count = items.len() + fields.packed_ends.len() / END_BYTES;
    call.state.limits.check_batch(count, &request.algorithms)?;
    let mut charge_for_extras = call.charge();
    charge_for_extras.try_set(count * extras.len() * EXTRA_DIGEST_BYTES)?;
    if fields.is_packed() {
        let batch = Box::pin(hash_packed(call, &request, fields)).await?;
        return Ok(frame(&packed_reply(batch, &request)));
    }
    let batch = request.hash_each(&call.engine, items).await;
    let mut batch = batch.map_err(from_engine)?;
    let extra_digests = std::mem::take(&mut batch.receipt.extra_digests);
    let reply = with_receipt!(batch.receipt => HashBatchResponse { ..Default::default() });
    Ok(frame_with_digests(&reply, &batch.digests, &extra_digests))
}

async fn hash_packed(
    call: &Call,
    request: &Request,
    fields: HashBatchRequest,
) -> Result<PackedBatch, Status> {
    let cost = fields.packed_items.len() + fields.packed_ends.len() / END_BYTES * PADDING_BYTES;
    let as_rows = {
        let engine = call.engine.clone();
        let request = request.clone();
        let fields = fields.clone();
        move || engine.hash_rows(&request, &fields.packed_rows()?)
    };
    let hashed = match cost {
        ..=INLINE_BYTES => as_rows(),
        _ => call.caller.compute(as_rows).await?,
    };
    if let Some(batch) = hashed.map_err(from_engine)? {
        return Ok(batch);
    }
    let rows = fields.packed_rows().map_err(from_engine)?;
    let items = rows.iter().map(|row| fields.packed_items.slice_ref(row));
    let batch = request.hash_each(&call.engine, items.collect()).await;
    Ok(batch.map_err(from_engine)?.into())
}

fn packed_reply(mut batch: PackedBatch, request: &Request) -> HashBatchResponse {
    let packed_digests = batch.digests.remove(0).into();
    let extras = request.algorithms[1..].iter().zip(batch.digests);
    let extra_digests = extras
        .map(|(algorithm, digests)| ExtraDigests {
            algorithm: algorithm.to_string(),
            packed_digests: digests.into(),
            digests: Vec::new(),
        })
        .collect();
    with_receipt!(batch.receipt => HashBatchResponse { packed_digests, extra_digests, digests: Vec::new() })
}
