//! `Hash`, `HashStream` and `HashBatch`.

use bytes::Bytes;
use hashlane_core::Algorithm;
use hashlane_engine::Hashed;
use hashlane_proto::v1::*;
use tonic::Status;

use super::{
    status::{algorithm_or, from_engine},
    upload::Upload,
};
use crate::{app::App, grpc::Reader};

/// Builds a response that has the fields of a receipt, and those given.
macro_rules! with_receipt {
    ($receipt:expr => $response:ident { $($fields:tt)* }) => {{
        let receipt: hashlane_engine::Receipt = $receipt;
        $response {
            algorithm: receipt.algorithm.to_string(),
            backend: receipt.backend,
            backends_used: receipt.backends_used,
            size_bytes: receipt.size_bytes,
            simulated_cycles: receipt.simulated_cycles,
            $($fields)*
        }
    }};
}

pub(super) async fn unary(app: &App, reader: Reader) -> Result<HashResponse, Status> {
    let (request, data): (HashRequest, _) = reader.only().await?;
    let algorithm = algorithm_or(&request.algorithm, Algorithm::default())?;
    let stream = (app.engine.open(algorithm, &request.backend)).map_err(from_engine)?;
    let Hashed { digest, receipt } = stream.finish_with(data).await.map_err(from_engine)?;
    Ok(with_receipt!(receipt => HashResponse {
        digest: Bytes::copy_from_slice(&digest),
        hex: digest.to_string(),
    }))
}

pub(super) async fn stream(app: &App, reader: Reader) -> Result<HashStreamResponse, Status> {
    let mut upload = Upload::<HashStreamRequest>::begin(reader).await?;
    let algorithm = algorithm_or(&upload.options.algorithm, Algorithm::default())?;
    let mut stream = (app.engine.open(algorithm, &upload.options.backend)).map_err(from_engine)?;
    while let Some(data) = upload.next().await? {
        stream.write(data).await.map_err(from_engine)?;
    }
    let Hashed { digest, receipt } = stream.finish().await.map_err(from_engine)?;
    Ok(with_receipt!(receipt => HashStreamResponse {
        digest: Bytes::copy_from_slice(&digest),
        hex: digest.to_string(),
    }))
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
