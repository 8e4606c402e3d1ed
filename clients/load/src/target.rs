//! The server under test.

use anyhow::{Context, Result};
use hashlane_client::{Connection, transport};
use hashlane_proto::v1::{DescribeRequest, DescribeResponse};
use tokio::runtime::{Builder, Runtime};

pub(crate) use hashlane_client::transport::Stub;

/// Where the load goes.
pub struct Target {
    /// As the client takes it.
    pub address: String,
    /// Its credentials. Its retries are not used.
    pub connection: Connection,
    /// Whether it was started for this run, and so shares this machine.
    pub is_own: bool,
}

/// A connection, which works only while its runtime does.
pub(crate) struct Line {
    pub runtime: Runtime,
    pub transport: transport::Transport,
}

impl Target {
    pub(crate) fn connect(&self) -> Result<Line> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let transport = runtime.block_on(transport::connect(&self.address, &self.connection))?;
        Ok(Line { runtime, transport })
    }
}

impl Line {
    pub fn stub(&self) -> Stub {
        transport::stub(self.transport.clone())
    }

    pub fn describe(&self) -> Result<DescribeResponse> {
        let reply = self
            .runtime
            .block_on(self.stub().describe(DescribeRequest {}));
        Ok(reply
            .map_err(transport::error)
            .context("cannot ask the server what it has")?
            .into_inner())
    }
}
