//! `Prehash` and `PrehashStream`.

use bytes::{Buf, Bytes};
use hashlane_engine::Hashed;
use hashlane_hashes::Algorithm;
use hashlane_proto::{
    requests::algorithm_or,
    v1::{PrehashRequest, PrehashResponse, PrehashStreamRequest, PrehashStreamResponse},
};
use hashlane_signing::{Prehasher, SignerOptions};
use hashlane_types::{Objects, Request};
use tonic::Status;

use super::{
    hash::{Outcome, hash_upload},
    response::{with_digest, with_receipt},
    source_job::{AdmittedJob, from_object},
    upload::{ClientStream, Ending},
};
use crate::{admission::call::Call, reading::Reader, replying::status::from_engine};

/// Builds the response of either call.
macro_rules! response {
    ($prehasher:expr, $hashed:expr, $request:expr => $response:ident { $($fields:tt)* }) => {{
        let prehash = $prehasher.encode(&$hashed).map_err(from_engine)?;
        with_digest!($hashed => $response {
            signer_input: prehash.signer_input.into(),
            signer_parameters: prehash.signer_parameters,
            scheme: $prehasher.scheme().into(),
            source: $request,
            $($fields)*
        })
    }};
}

pub(super) async fn unary(call: &Call, reader: Reader) -> Result<PrehashResponse, Status> {
    let (request, data): (PrehashRequest, _) = reader.only().await?;
    let algorithm =
        algorithm_or(&request.algorithm, request.usual_algorithm()).map_err(from_engine)?;
    let prehasher = prehasher(call, &request.scheme, algorithm, request.signer_options()).await?;
    let object = request.object().map_err(from_engine)?;
    let for_signer = prehasher.request(&request.backend);
    let hashed = match object {
        Some(_) if data.has_remaining() => return Err(source_and_data()),
        Some(object) => Box::pin(hash_object(call, for_signer, object)).await?,
        None => for_signer
            .hash(&call.engine, data)
            .await
            .map_err(from_engine)?,
    };
    Ok(response!(prehasher, hashed, request.source => PrehashResponse {}))
}

pub(super) async fn stream(call: &Call, reader: Reader) -> Result<PrehashStreamResponse, Status> {
    let mut upload = ClientStream::<PrehashStreamRequest>::begin(reader).await?;
    // The request and the prehasher each keep the key for the stream's life.
    let mut charge = call.charge();
    charge.try_set(2 * upload.options.public_key.len())?;
    let options = &upload.options;
    let algorithm = upload.request.algorithms[0];
    let prehasher = prehasher(call, &options.scheme, algorithm, options.signer_options()).await?;
    let object = options.object().map_err(from_engine)?;
    upload.request = prehasher.request(&upload.options.backend);
    let source = upload.options.source.clone();
    let outcome = match object {
        None => hash_upload(call, upload).await?,
        Some(object) => {
            while let Some(data) = upload.next().await? {
                if data.has_remaining()
                    || upload.ending == Some(Ending::Suspend)
                    || !upload.from.is_start()
                {
                    return Err(source_and_data());
                }
            }
            Outcome::Finished(Box::pin(hash_object(call, upload.request, object)).await?)
        }
    };
    Ok(match outcome {
        Outcome::Finished(hashed) => {
            response!(prehasher, hashed, source => PrehashStreamResponse { checkpoint: Bytes::new() })
        }
        Outcome::Suspended(checkpoint, receipt) => {
            let checkpoint = checkpoint.to_bytes().into();
            with_receipt!(receipt => PrehashStreamResponse { checkpoint, ..Default::default() })
        }
    })
}

async fn prehasher(
    call: &Call,
    scheme: &str,
    algorithm: Algorithm,
    options: SignerOptions,
) -> Result<Prehasher, Status> {
    if options.public_key.is_empty() {
        return Prehasher::new(scheme, algorithm, options).map_err(from_engine);
    }
    // Reading a key can take arithmetic, which must not hold up the thread's other connections.
    let scheme = scheme.to_owned();
    let made = Box::pin(
        call.caller
            .compute(move || Prehasher::new(&scheme, algorithm, options)),
    )
    .await;
    made.map_err(|_| Status::invalid_argument("the public key could not be read"))?
        .map_err(from_engine)
}

fn source_and_data() -> Status {
    Status::invalid_argument("a source goes with no data, checkpoint or suspend")
}

async fn hash_object(call: &Call, request: Request, object: Objects) -> Result<Hashed, Status> {
    let mut job = AdmittedJob::start(call, request, object).await?;
    let object = loop {
        let page = job.next_page().await?;
        if let Some(object) = page.expect("a path gets a result").objects.pop() {
            break object;
        }
    };
    let found = object
        .outcome
        .map_err(|error| from_object(&object.path, &error))?;
    let mut receipt = job.job.receipt();
    receipt.size_bytes = found.size_bytes;
    Ok(Hashed {
        digest: found.digests[0],
        receipt,
    })
}
