//! `Hash`, `HashStream` and `HashBatch`.

use bytes::Bytes;
use hashlane_engine::{Affixes, Checkpoint, Hashed, Receipt, Wanted};
use hashlane_hashes::Algorithm;
use hashlane_proto::v1::*;
use tonic::Status;

use super::{
    response::{extra_digests, with_digest, with_receipt},
    upload::{Ending, Upload},
    upload_request::UploadRequest,
};
use crate::{
    admission::{call::Call, limits::EXTRA_DIGEST_BYTES},
    reading::Reader,
    replying::{
        grpc::frame_with_digests,
        status::{algorithm_or, from_engine, from_mismatch},
    },
};

pub(super) async fn unary(call: &Call, reader: Reader) -> Result<HashResponse, Status> {
    let (request, data): (HashRequest, _) = reader.only().await?;
    let algorithm = algorithm_or(&request.algorithm, Algorithm::default())?;
    let wanted =
        Wanted::parse(&request.extra_algorithms, &request.expected_digests).map_err(from_engine)?;
    let start = wanted.start(algorithm).map_err(from_engine)?;
    let hashed = hash_one(call, &start, &request.backend, data).await?;
    wanted.verify(&hashed).map_err(from_mismatch)?;
    let extra_digests = extra_digests(&hashed.receipt);
    let expected_digest_count = wanted.expected_digests.len() as u32;
    Ok(with_digest!(hashed => HashResponse { extra_digests, expected_digest_count }))
}

pub(super) async fn stream(call: &Call, reader: Reader) -> Result<HashStreamResponse, Status> {
    let upload = Upload::<HashStreamRequest>::begin(reader).await?;
    let expected_digest_count = upload.wanted.expected_digests.len() as u32;
    Ok(
        match hash_upload(call, upload, &Affixes::default()).await? {
            Outcome::Finished(hashed) => {
                let (checkpoint, extra_digests) = (Bytes::new(), extra_digests(&hashed.receipt));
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
        },
    )
}

pub(super) async fn hash_one(
    call: &Call,
    start: &Checkpoint,
    backend: &str,
    data: impl IntoIterator<Item = Bytes>,
) -> Result<Hashed, Status> {
    let stream = call.engine.resume(start, backend).map_err(from_engine)?;
    stream.finish_with(data).await.map_err(from_engine)
}

pub(super) enum Outcome {
    Finished(Hashed),
    Suspended(Checkpoint, Receipt),
}

pub(super) async fn hash_upload(
    call: &Call,
    mut upload: Upload<impl UploadRequest>,
    affixes: &Affixes,
) -> Result<Outcome, Status> {
    let (mut stream, prefix) = (affixes.open(&upload.from))
        .and_then(|(from, prefix)| {
            Ok((call.engine.resume(&from, upload.options.backend())?, prefix))
        })
        .map_err(from_engine)?;
    if !prefix.is_empty() {
        stream.write([prefix]).await.map_err(from_engine)?;
    }
    while let Some(data) = upload.next().await? {
        stream.write(data).await.map_err(from_engine)?;
    }
    if upload.ending == Some(Ending::Suspend) {
        let (checkpoint, mut receipt) = stream.suspend().await.map_err(from_engine)?;
        let checkpoint = checkpoint.tied_to(&affixes.prefix());
        receipt.size_bytes = checkpoint.size_bytes();
        return Ok(Outcome::Suspended(checkpoint, receipt));
    }
    let mut hashed = (stream.finish_with([affixes.suffix()]).await).map_err(from_engine)?;
    hashed.receipt.leave_out(affixes, 1);
    upload.wanted.verify(&hashed).map_err(from_mismatch)?;
    Ok(Outcome::Finished(hashed))
}

/// Returns the framed reply.
pub(super) async fn batch(call: &Call, reader: Reader) -> Result<Bytes, Status> {
    let (request, items, _charge): (HashBatchRequest, _, _) = reader.only_batch().await?;
    let algorithm = algorithm_or(&request.algorithm, Algorithm::default())?;
    let wanted = Wanted::parse(&request.extra_algorithms, &[]).map_err(from_engine)?;
    let extras = wanted
        .start(algorithm)
        .map_err(from_engine)?
        .extra_algorithms();
    (call.state.limits).check_batch(items.len(), &[&[algorithm], &extras[..]].concat())?;
    let mut charge_for_extras = call.charge();
    charge_for_extras.try_set(items.len() * extras.len() * EXTRA_DIGEST_BYTES)?;
    let batch = (call.engine).hash_batch_with(algorithm, &extras, &request.backend, items);
    let mut batch = batch.await.map_err(from_engine)?;
    let extra_digests = std::mem::take(&mut batch.receipt.extra_digests);
    let reply = with_receipt!(batch.receipt => HashBatchResponse { ..Default::default() });
    Ok(frame_with_digests(&reply, &batch.digests, &extra_digests))
}
