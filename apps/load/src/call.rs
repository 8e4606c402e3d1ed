//! Makes one call, and checks its reply. There are no retries, which would hide errors.

use std::iter;

use anyhow::{Result, bail};
use bytes::Bytes;
use futures_util::{Stream, stream};
use hashlane_client::transport;
use hashlane_proto::v1::*;
use tonic::Status;

use crate::{
    algorithms::CallAlgorithms,
    message::{PIECE_BYTES, Payload},
    target::Stub,
    upload::Uploader,
    workload::PreparedCall,
};

const SCHEME: &str = "rsa-pkcs1";

/// What makes the calls of one case.
#[derive(Clone)]
pub(crate) struct Caller<'a> {
    pub stub: Stub,
    /// For `http` calls.
    pub uploader: Option<&'a Uploader>,
    pub algorithms: CallAlgorithms,
    pub backend: &'a str,
}

impl Caller<'_> {
    /// Returns whether the reply was right.
    pub async fn call(&mut self, request: &PreparedCall) -> Result<bool> {
        match (self.uploader, request) {
            (Some(uploader), PreparedCall::Stream { message, digest }) => {
                Ok(uploader.hash(*message).await? == *digest)
            }
            (Some(_), _) => bail!("only a message can be uploaded"),
            (None, _) => {
                let outcome = by_grpc(&mut self.stub, self.algorithms, self.backend, request).await;
                Ok(outcome.map_err(transport::error)?)
            }
        }
    }
}

async fn by_grpc(
    stub: &mut Stub,
    algorithms: CallAlgorithms,
    backend: &str,
    request: &PreparedCall,
) -> Result<bool, Status> {
    let (algorithm, extra_algorithms) = algorithms.names();
    let backend = backend.to_string();
    Ok(match request {
        PreparedCall::Unary { data, digest } => {
            let reply = stub
                .hash(HashRequest {
                    algorithm,
                    backend,
                    data: data.clone(),
                    extra_algorithms,
                    ..Default::default()
                })
                .await?;
            is_joined(
                digest,
                &reply.get_ref().digest,
                &reply.get_ref().extra_digests,
            )
        }
        PreparedCall::Stream { message, digest } => {
            let first = HashStreamRequest {
                algorithm,
                extra_algorithms,
                backend,
                ..Default::default()
            };
            let requests = upload(*message, first, |rest, data, finish| HashStreamRequest {
                data,
                finish,
                ..rest
            });
            let reply = stub.hash_stream(requests).await?.into_inner();
            is_joined(digest, &reply.digest, &reply.extra_digests)
        }
        PreparedCall::Batch { items, digests } => {
            let request = HashBatchRequest {
                algorithm,
                backend,
                items: items.clone(),
                extra_algorithms,
                ..Default::default()
            };
            let reply = stub.hash_batch(request).await?.into_inner();
            let columns = || {
                iter::once(&reply.digests)
                    .chain(reply.extra_digests.iter().map(|extra| &extra.digests))
            };
            columns().all(|column| column.len() == digests.len())
                && digests
                    .iter()
                    .enumerate()
                    .all(|(item, joined)| are_parts(joined, columns().map(|column| &column[item])))
        }
        PreparedCall::Chunk { message, chunks } => {
            let first = ChunkRequest {
                algorithm,
                backend,
                ..Default::default()
            };
            let requests = upload(*message, first, |rest, data, finish| ChunkRequest {
                data,
                finish,
                ..rest
            });
            let mut pages = stub.chunk(requests).await?.into_inner();
            let mut got = Vec::with_capacity(chunks.len());
            let mut summary = None;
            while let Some(page) = pages.message().await? {
                got.extend(page.chunks);
                summary = page.summary;
            }
            got == *chunks
                && summary.is_some_and(|summary| summary.chunk_count == chunks.len() as u64)
        }
        PreparedCall::Prehash {
            message,
            digest,
            signer_input,
        } if message.len <= PIECE_BYTES => {
            let data = message.whole();
            let scheme = SCHEME.into();
            let request = PrehashRequest {
                algorithm,
                backend,
                data,
                scheme,
                ..Default::default()
            };
            let reply = stub.prehash(request).await?.into_inner();
            reply.digest == digest && reply.signer_input == signer_input
        }
        PreparedCall::Prehash {
            message,
            digest,
            signer_input,
        } => {
            let first = PrehashStreamRequest {
                algorithm,
                backend,
                scheme: SCHEME.into(),
                ..Default::default()
            };
            let requests = upload(*message, first, |rest, data, finish| PrehashStreamRequest {
                data,
                finish,
                ..rest
            });
            let reply = stub.prehash_stream(requests).await?.into_inner();
            reply.digest == digest && reply.signer_input == signer_input
        }
        PreparedCall::Objects { source, objects } => {
            let request = HashObjectsRequest {
                algorithm,
                extra_algorithms,
                backend,
                source: source.clone(),
                paths: objects.iter().map(|object| object.path.clone()).collect(),
                ..Default::default()
            };
            let mut pages = stub.hash_objects(request).await?.into_inner();
            let mut expected = objects.iter();
            let mut is_right = true;
            while let Some(page) = pages.message().await? {
                for got in page.objects {
                    if !got.error.is_empty() {
                        return Err(Status::unknown(format!("{}: {}", got.path, got.error)));
                    }
                    is_right &= expected.next().is_some_and(|object| {
                        object.path == got.path
                            && is_joined(&object.digest, &got.digest, &got.extra_digests)
                    });
                }
            }
            is_right && expected.next().is_none()
        }
    })
}

fn is_joined(expected: &[u8], main: &Bytes, extras: &[ExtraDigest]) -> bool {
    are_parts(
        expected,
        iter::once(main).chain(extras.iter().map(|extra| &extra.digest)),
    )
}

fn are_parts<'a>(whole: &[u8], mut parts: impl Iterator<Item = &'a Bytes>) -> bool {
    let rest = parts.try_fold(whole, |rest, part| rest.strip_prefix(&part[..]));
    rest.is_some_and(<[u8]>::is_empty)
}

/// `fill` gives a request its `data` and `finish`.
fn upload<R: Default>(
    mut message: Payload,
    first: R,
    fill: fn(R, Bytes, bool) -> R,
) -> impl Stream<Item = R> {
    let mut next = Some(first);
    stream::iter(iter::from_fn(move || {
        let request = next.take()?;
        let data = message.take_piece(PIECE_BYTES);
        next = (message.len > 0).then(R::default);
        Some(fill(request, data, next.is_none()))
    }))
}
