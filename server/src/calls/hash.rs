//! `Hash`, `HashStream` and `HashBatch`.

use bytes::Bytes;
use hashlane_engine::{Checkpoint, Hashed, Receipt};
use hashlane_hashes::Algorithm;
use hashlane_proto::v1::*;
use hashlane_types::Request;
use tonic::Status;

use super::{
    response::{extra_digests, with_digest, with_receipt},
    upload::{ClientStream, Ending},
    upload_request::UploadRequest,
};
use crate::{
    admission::{call::Call, limits::EXTRA_DIGEST_BYTES},
    reading::Reader,
    replying::{
        grpc::frame_with_digests,
        status::{algorithm_or, from_engine},
    },
};

/// What the usual fields of a call ask for.
pub(super) fn request_of(
    algorithm: &str,
    backend: &str,
    extra_algorithms: &[String],
    expected_digests: &[String],
) -> Result<Request, Status> {
    Request::new([algorithm_or(algorithm, Algorithm::default())?], backend)
        .parse_more(extra_algorithms, expected_digests)
        .map_err(from_engine)
}

pub(super) async fn unary(call: &Call, reader: Reader) -> Result<HashResponse, Status> {
    let (fields, data): (HashRequest, _) = reader.only().await?;
    let request = request_of(
        &fields.algorithm,
        &fields.backend,
        &fields.extra_algorithms,
        &fields.expected_digests,
    )?;
    let hashed = request
        .hash(&call.engine, data)
        .await
        .map_err(from_engine)?;
    let extra_digests = extra_digests(&hashed.receipt);
    let expected_digest_count = request.expected_digests.len() as u32;
    Ok(with_digest!(hashed => HashResponse { extra_digests, expected_digest_count }))
}

pub(super) async fn stream(call: &Call, reader: Reader) -> Result<HashStreamResponse, Status> {
    let upload = ClientStream::<HashStreamRequest>::begin(reader).await?;
    let expected_digest_count = upload.request.expected_digests.len() as u32;
    Ok(match hash_upload(call, upload).await? {
        Outcome::Finished(hashed) => {
            let checkpoint = Bytes::new();
            let extra_digests = extra_digests(&hashed.receipt);
            with_digest!(hashed => HashStreamResponse { checkpoint, extra_digests, expected_digest_count })
        }
        Outcome::Suspended(checkpoint, receipt) => {
            let named = |extra: &Algorithm| ExtraDigest {
                algorithm: extra.to_string(),
                ..Default::default()
            };
            with_receipt!(receipt => HashStreamResponse {
                checkpoint: checkpoint.to_bytes().into(),
                extra_digests: checkpoint.extra_algorithms().iter().map(named).collect(),
                expected_digest_count,
                ..Default::default()
            })
        }
    })
}

pub(super) enum Outcome {
    Finished(Hashed),
    Suspended(Checkpoint, Receipt),
}

pub(super) async fn hash_upload(
    call: &Call,
    mut upload: ClientStream<impl UploadRequest>,
) -> Result<Outcome, Status> {
    let message = upload.request.resume(&call.engine, &upload.from);
    let mut message = message.map_err(from_engine)?;
    while let Some(data) = upload.next().await? {
        message.write(data).await.map_err(from_engine)?;
    }
    if upload.ending == Some(Ending::Suspend) {
        let (checkpoint, receipt) = message.suspend().await.map_err(from_engine)?;
        return Ok(Outcome::Suspended(checkpoint, receipt));
    }
    let hashed = message.finish([]).await.map_err(from_engine)?;
    Ok(Outcome::Finished(hashed))
}

/// Returns the framed reply.
pub(super) async fn batch(call: &Call, reader: Reader) -> Result<Bytes, Status> {
    let (fields, items, _charge): (HashBatchRequest, _, _) = reader.only_batch().await?;
    let request = request_of(
        &fields.algorithm,
        &fields.backend,
        &fields.extra_algorithms,
        &[],
    )?;
    // Too many algorithms are a mistake, which comes before any limit.
    request.start().map_err(from_engine)?;
    call.state
        .limits
        .check_batch(items.len(), &request.algorithms)?;
    let mut charge_for_extras = call.charge();
    charge_for_extras.try_set(items.len() * fields.extra_algorithms.len() * EXTRA_DIGEST_BYTES)?;
    let mut batch = request
        .hash_each(&call.engine, items)
        .await
        .map_err(from_engine)?;
    let extra_digests = std::mem::take(&mut batch.receipt.extra_digests);
    let reply = with_receipt!(batch.receipt => HashBatchResponse { ..Default::default() });
    Ok(frame_with_digests(&reply, &batch.digests, &extra_digests))
}
