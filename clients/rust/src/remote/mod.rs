//! The calls, over gRPC.

mod call;
pub(crate) mod channel;
mod chunks;
mod convert;
mod retry;
mod upload;

use bytes::Bytes;
use hashlane_engine::{BackendStatus, Hashed, HashedBatch};
use hashlane_proto::v1::*;

use self::retry::Retries;
pub(crate) use self::{chunks::RemoteChunks, upload::RemoteUpload};
use crate::{Connection, Error, Options};

/// Large enough that framing costs nothing, small enough to stay in the server's cache.
const MESSAGE_BYTES: usize = 256 * 1024;

#[derive(Clone)]
pub(crate) struct Remote {
    stub: channel::Stub,
    retries: Retries,
    /// The one that drives the connection.
    runtime: tokio::runtime::Handle,
}

impl Remote {
    pub async fn connect(address: &str, connection: &Connection) -> Result<Self, Error> {
        Ok(Self {
            stub: channel::stub(channel::connect(address, connection).await?),
            retries: Retries::new(connection.retries),
            runtime: tokio::runtime::Handle::current(),
        })
    }

    pub async fn hash(&self, options: &Options, data: Bytes) -> Result<Hashed, Error> {
        if data.len() > MESSAGE_BYTES {
            let mut upload = RemoteUpload::new(self, options, None);
            upload.write(data).await?;
            return upload.finish().await;
        }
        let request = HashRequest {
            algorithm: options.algorithm.to_string(),
            backend: options.backend.clone(),
            data,
        };
        let attempt = || async { self.stub.clone().hash(request.clone()).await };
        let reply = self.retries.run(attempt).await?;
        Ok(Hashed {
            digest: convert::digest(&reply.digest)?,
            receipt: convert::receipt!(reply),
        })
    }

    pub async fn hash_batch(
        &self,
        options: &Options,
        items: Vec<Bytes>,
    ) -> Result<HashedBatch, Error> {
        let request = HashBatchRequest {
            algorithm: options.algorithm.to_string(),
            backend: options.backend.clone(),
            items,
        };
        let attempt = || async { self.stub.clone().hash_batch(request.clone()).await };
        let reply = self.retries.run(attempt).await?;
        let digests = reply.digests.iter().map(|digest| convert::digest(digest));
        Ok(HashedBatch {
            digests: digests.collect::<Result<_, _>>()?,
            receipt: convert::receipt!(reply),
        })
    }

    pub async fn backends(&self) -> Result<Vec<BackendStatus>, Error> {
        let attempt = || async { self.stub.clone().describe(DescribeRequest {}).await };
        let backends = self.retries.run(attempt).await?.backends;
        Ok(backends.into_iter().map(convert::backend).collect())
    }
}
