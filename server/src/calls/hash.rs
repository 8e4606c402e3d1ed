//! `Hash`, `HashStream` and `HashBatch`.

use bytes::Bytes;
use hashlane_core::Algorithm;
use hashlane_engine::Hashed;
use hashlane_proto::v1::*;
use tonic::Status;

use super::{
    response::{with_digest, with_receipt},
    status::{algorithm_or, from_engine},
    upload::Upload,
    upload_request::UploadRequest,
};
use crate::{
    app::App,
    grpc::{Reader, Rope},
};

pub(super) async fn unary(app: &App, reader: Reader) -> Result<HashResponse, Status> {
    let (request, data): (HashRequest, _) = reader.only().await?;
    let algorithm = algorithm_or(&request.algorithm, Algorithm::default())?;
    Ok(with_digest!(hash_one(app, algorithm, &request.backend, data).await? => HashResponse {}))
}

pub(super) async fn stream(app: &App, reader: Reader) -> Result<HashStreamResponse, Status> {
    let upload = Upload::<HashStreamRequest>::begin(reader).await?;
    let algorithm = algorithm_or(&upload.options.algorithm, Algorithm::default())?;
    Ok(with_digest!(hash_upload(app, algorithm, upload).await? => HashStreamResponse {}))
}

pub(super) async fn hash_one(
    app: &App,
    algorithm: Algorithm,
    backend: &str,
    data: Rope,
) -> Result<Hashed, Status> {
    let stream = app.engine.open(algorithm, backend).map_err(from_engine)?;
    stream.finish_with(data).await.map_err(from_engine)
}

pub(super) async fn hash_upload(
    app: &App,
    algorithm: Algorithm,
    mut upload: Upload<impl UploadRequest>,
) -> Result<Hashed, Status> {
    let mut stream = (app.engine.open(algorithm, upload.options.backend())).map_err(from_engine)?;
    while let Some(data) = upload.next().await? {
        stream.write(data).await.map_err(from_engine)?;
    }
    stream.finish().await.map_err(from_engine)
}

pub(super) async fn batch(app: &App, reader: Reader) -> Result<HashBatchResponse, Status> {
    let (request, items): (HashBatchRequest, _) = reader.only_batch().await?;
    let algorithm = algorithm_or(&request.algorithm, Algorithm::default())?;
    let batch = app.engine.hash_batch(algorithm, &request.backend, items);
    let batch = batch.await.map_err(from_engine)?;
    // One allocation for all the digests.
    let mut joined = Vec::with_capacity(batch.digests.len() * algorithm.digest_bytes());
    (batch.digests.iter()).for_each(|digest| joined.extend_from_slice(digest));
    let mut joined = Bytes::from(joined);
    let digests = (batch.digests.iter()).map(|digest| joined.split_to(digest.len()));
    Ok(with_receipt!(batch.receipt => HashBatchResponse { digests: digests.collect() }))
}
