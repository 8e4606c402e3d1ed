//! `Hash` and `HashStream`.

use bytes::Bytes;
use hashlane_engine::{Checkpoint, Hashed, Receipt};
use hashlane_hashes::Algorithm;
use hashlane_proto::{requests::request_of, v1::*};
use tonic::Status;

use super::{
    response::{extra_digests, with_digest, with_receipt},
    upload::{ClientStream, Ending},
    upload_request::UploadRequest,
};
use crate::{admission::call::Call, reading::Reader, replying::status::from_engine};

pub(super) async fn unary(call: &Call, reader: Reader) -> Result<HashResponse, Status> {
    let (fields, data): (HashRequest, _) = reader.only().await?;
    let request = request_of(
        &fields.algorithm,
        &fields.backend,
        &fields.extra_algorithms,
        &fields.expected_digests,
    )
    .map_err(from_engine)?;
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
