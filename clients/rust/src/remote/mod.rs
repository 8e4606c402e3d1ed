//! The calls, over gRPC.

mod call;
mod chunks;
mod convert;
mod retry;
mod upload;

use std::time::Duration;

use bytes::Bytes;
use hashlane_core::Quoted;
use hashlane_engine::{BackendStatus, Hashed, HashedBatch};
use hashlane_proto::v1::{hash_service_client::HashServiceClient, *};
use tonic::transport::{Channel, Endpoint};

use self::retry::Retries;
pub(crate) use self::{chunks::RemoteChunks, upload::RemoteUpload};
use crate::{Connection, Error, ErrorKind, Options, error::root_cause};

/// Large enough that framing costs nothing, small enough to stay in the server's cache.
const MESSAGE_BYTES: usize = 256 * 1024;
/// For a connection, and for the answer to a ping, without which the server counts as lost.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Remote {
    stub: HashServiceClient<Channel>,
    retries: Retries,
    /// The one that drives the connection.
    runtime: tokio::runtime::Handle,
}

impl Remote {
    pub async fn connect(address: &str, connection: &Connection) -> Result<Self, Error> {
        let authority = address.strip_prefix("http://").unwrap_or(address);
        let endpoint = (Endpoint::from_shared(format!("http://{authority}")).ok())
            .filter(|endpoint| endpoint.uri().port().is_some())
            .ok_or_else(|| {
                let message = format!("the server address {} is not HOST:PORT", Quoted(address));
                Error::new(ErrorKind::Invalid, message)
            })?;
        let channel = endpoint
            .connect_timeout(PATIENCE)
            .http2_keep_alive_interval(PATIENCE)
            .keep_alive_timeout(PATIENCE)
            .connect()
            .await;
        let channel = channel.map_err(|error| {
            let message = format!("cannot reach a server at {address}: {}", root_cause(&error));
            Error::new(ErrorKind::Unavailable, message)
        })?;
        let stub = HashServiceClient::new(channel).max_decoding_message_size(usize::MAX);
        Ok(Self {
            stub,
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
