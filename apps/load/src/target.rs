//! The server under test.

use std::time::Duration;

use anyhow::{Context, Result};
use hashlane_client::{Connection, transport};
use hashlane_proto::v1::{DescribeRequest, DescribeResponse};
use tokio::{
    runtime::{Builder, Runtime},
    time::timeout,
};

pub(crate) use hashlane_client::transport::Stub;

/// Where the load goes.
pub struct TargetServer {
    /// As the client takes it.
    pub address: String,
    /// Its credentials. Its retries are not used.
    pub connection: Connection,
    /// Whether it was started for this run.
    pub is_own: bool,
}

/// A connection, which works only while its runtime does.
pub(crate) struct OpenConnection {
    pub runtime: Runtime,
    pub transport: transport::Transport,
}

impl TargetServer {
    pub(crate) fn is_on_this_machine(&self) -> bool {
        let host = self.address.rsplit("//").next().unwrap_or_default();
        self.address.starts_with("unix:")
            || ["127.", "localhost:", "[::1]"]
                .iter()
                .any(|local| host.starts_with(local))
    }

    pub(crate) fn connect(&self) -> Result<OpenConnection> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let transport = runtime.block_on(transport::connect(&self.address, &self.connection))?;
        Ok(OpenConnection { runtime, transport })
    }
}

impl OpenConnection {
    pub fn stub(&self) -> Stub {
        transport::stub(self.transport.clone())
    }

    pub fn describe(&self, time_limit: Duration) -> Result<DescribeResponse> {
        let mut stub = self.stub();
        let reply = self
            .runtime
            .block_on(async { timeout(time_limit, stub.describe(DescribeRequest {})).await });
        let reply =
            reply.with_context(|| format!("the server did not answer within {time_limit:?}"))?;
        Ok(reply
            .map_err(transport::error)
            .context("cannot ask the server what it has")?
            .into_inner())
    }
}
