//! A server as the client knows it.

use std::sync::{Arc, atomic::AtomicUsize};

use antidote::Mutex;
use hashlane_proto::v1::{DescribeRequest, DescribeResponse, Limits};
use hashlane_types::BackendStatus;

use super::{
    attempts::{Attempts, ProgressCounter},
    channel, convert,
    transport::Transport,
};
use crate::{Connection, Error, retry::Retries};

/// Large enough that framing costs nothing, small enough to stay in the server's cache.
pub(super) const MESSAGE_BYTES: usize = 256 * 1024;

#[derive(Clone)]
pub(crate) struct Remote {
    pub(super) stub: channel::Stub,
    /// The connection under `stub`.
    pub(super) transport: Transport,
    pub(super) retries: u32,
    pub(super) progress: ProgressCounter,
    /// The limits in the server's last description.
    pub(super) limits: Arc<Mutex<Option<Limits>>>,
    /// How many are open.
    pub(super) uploads: Arc<AtomicUsize>,
    /// The runtime that drives the connection.
    pub(super) runtime: tokio::runtime::Handle,
}

impl Remote {
    pub async fn connect(address: &str, connection: &Connection) -> Result<Self, Error> {
        let transport = channel::connect(address, connection).await?;
        Ok(Self {
            stub: channel::stub(transport.clone()),
            transport,
            retries: connection.retries,
            progress: ProgressCounter::default(),
            limits: Arc::default(),
            uploads: Arc::default(),
            runtime: tokio::runtime::Handle::current(),
        })
    }

    pub async fn backends_and_sources(&self) -> Result<(Vec<BackendStatus>, Vec<String>), Error> {
        let reply = self.describe().await?;
        let backends = reply.backends.into_iter().map(convert::backend).collect();
        let sources = reply
            .sources
            .into_iter()
            .map(|source| source.name)
            .collect();
        Ok((backends, sources))
    }

    pub(super) fn attempts(&self) -> Attempts {
        Attempts::new(Retries::new(self.retries), &self.progress)
    }

    pub(super) async fn describe(&self) -> Result<DescribeResponse, Error> {
        let attempt = || async { self.stub.clone().describe(DescribeRequest {}).await };
        let reply = self.attempts().run(attempt).await?;
        *self.limits.lock() = reply.limits;
        Ok(reply)
    }
}
