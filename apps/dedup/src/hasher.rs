//! The asynchronous client, for threads that also read, write and compress.

use bytes::Bytes;
use hashlane_client::{Client, Digest, Options};
use tokio::runtime::Handle;

use crate::{ChunkId, Error, Naming};

/// What cuts and hashes: a server, or an engine in this process.
#[derive(Clone)]
pub struct BlockingClient {
    pub(crate) client: Client,
    pub(crate) runtime: Handle,
    backend: String,
}

impl BlockingClient {
    /// The runtime must have threads of its own. An empty backend means `auto`.
    pub fn new(client: Client, runtime: Handle, backend: impl Into<String>) -> Self {
        let backend = backend.into();
        Self {
            client,
            runtime,
            backend,
        }
    }

    pub(crate) fn options(&self, naming: Naming) -> Options {
        Options::new(naming.algorithm()).on(&self.backend)
    }

    pub(crate) fn ids(&self, naming: Naming, chunks: Vec<Bytes>) -> Result<Vec<ChunkId>, Error> {
        let options = self.options(naming);
        let hashed = self
            .runtime
            .block_on(self.client.hash_batch(&options, chunks))?;
        hashed.digests.iter().map(chunk_id).collect()
    }
}

pub(crate) fn chunk_id(digest: &Digest) -> Result<ChunkId, Error> {
    (**digest)
        .try_into()
        .map(ChunkId)
        .map_err(|_| Error::Reply("a digest of the wrong length"))
}
