//! The calls, over gRPC.

mod call;
mod chunks;
mod convert;
mod upload;

use std::time::Duration;

use bytes::Bytes;
use hashlane_core::Quoted;
use hashlane_engine::{BackendStatus, Hashed, HashedBatch};
use hashlane_proto::v1::{hash_service_client::HashServiceClient, *};
use tonic::transport::{Channel, Endpoint};

pub(crate) use self::{chunks::RemoteChunks, upload::RemoteUpload};
use crate::{
    Error, ErrorKind, Options,
    error::{from_status, root_cause},
};

/// Large enough that framing costs nothing, small enough to stay in the server's cache.
const MESSAGE_BYTES: usize = 256 * 1024;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Remote {
    stub: HashServiceClient<Channel>,
    /// The one that drives the connection.
    runtime: tokio::runtime::Handle,
}

impl Remote {
    pub async fn connect(address: &str) -> Result<Self, Error> {
        let authority = address.strip_prefix("http://").unwrap_or(address);
        let endpoint = (Endpoint::from_shared(format!("http://{authority}")).ok())
            .filter(|endpoint| endpoint.uri().port().is_some())
            .ok_or_else(|| {
                let message = format!("the server address {} is not HOST:PORT", Quoted(address));
                Error::new(ErrorKind::Invalid, message)
            })?;
        let channel = endpoint.connect_timeout(CONNECT_TIMEOUT).connect().await;
        let channel = channel.map_err(|error| {
            let message = format!("cannot reach a server at {address}: {}", root_cause(&error));
            Error::new(ErrorKind::Unavailable, message)
        })?;
        let stub = HashServiceClient::new(channel).max_decoding_message_size(usize::MAX);
        Ok(Self {
            stub,
            runtime: tokio::runtime::Handle::current(),
        })
    }

    pub async fn hash(&self, options: &Options, data: Bytes) -> Result<Hashed, Error> {
        let request = HashRequest {
            algorithm: options.algorithm.to_string(),
            backend: options.backend.clone(),
            data,
        };
        let reply = self.stub.clone().hash(request).await.map_err(from_status)?;
        convert::hashed!(reply.into_inner())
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
        let reply = self.stub.clone().hash_batch(request).await;
        let reply = reply.map_err(from_status)?.into_inner();
        let digests = reply.digests.iter().map(|digest| convert::digest(digest));
        Ok(HashedBatch {
            digests: digests.collect::<Result<_, _>>()?,
            receipt: convert::receipt!(reply),
        })
    }

    pub fn upload(&self, options: &Options) -> RemoteUpload {
        RemoteUpload::new(self.clone(), options.clone())
    }

    pub async fn backends(&self) -> Result<Vec<BackendStatus>, Error> {
        let reply = self.stub.clone().describe(DescribeRequest {}).await;
        let backends = reply.map_err(from_status)?.into_inner().backends;
        Ok(backends.into_iter().map(convert::backend).collect())
    }
}
